"""The settings of endpoints: webhooks, and email and chat addresses."""

import base64
from dataclasses import dataclass
from datetime import time
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct
from tzlocal import get_localzone_name

from agents.core.settings import setting
from agents.registry import AlertKind
from stream.errors import UserError

MIN_KEY_BYTES = 24
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DayOfMonth = Annotated[int, Meta(ge=1, le=28)]  # every month has these
# For each key that is not for every endpoint, the values of `send` that use it.
_KEYS = {
    **dict.fromkeys(("digest", "kinds", "story", "entity", "min_score"), ("alerts",)),
    **dict.fromkeys(("at", "days", "timezone"), ("briefing", "report")),
    "watch": ("alerts", "briefing"),
    "watches": ("report",),
}


class Webhook(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str  # stands for it in logs and in its cursor, since a URL may be a secret
    url: str  # http(s) is a webhook, and any other scheme is one of Apprise's
    secret: str = ""  # whsec_ and Base64; a webhook needs it unless the format is Slack's
    format: Literal["json", "slack"] = "json"
    send: Literal["alerts", "briefing", "report"] = "alerts"
    digest: Literal["hourly", "daily"] | None = None
    kinds: tuple[AlertKind, ...] = ()
    story: str | None = None
    watch: str | None = None
    entity: str | None = None
    min_score: Annotated[float, Meta(ge=0, le=1)] = 0
    watches: tuple[str, ...] = ()  # those that a report compares
    at: str = ""  # the time of day of a briefing or report
    days: tuple[Weekday | DayOfMonth, ...] = ()  # by default, every day
    timezone: str = ""  # by default, this machine's

    def __post_init__(self) -> None:
        if "://" not in self.url or (self.is_http and not urlsplit(self.url).hostname):
            raise ValueError(
                "`url` must start with http://, https:// or a scheme of Apprise's, as in mailtos://"
            )
        if self.is_http and (self.secret or self.format == "json") and len(self.key) < MIN_KEY_BYTES:
            raise ValueError(
                "`secret` must be whsec_ and a Base64 key, such as `openssl rand -base64 32` gives"
            )
        if not self.is_http and (self.secret or self.format != "json"):
            raise ValueError(
                "`secret` and `format` are only for a `url` that starts with http:// or https://"
            )
        for key, kinds in _KEYS.items():
            if getattr(self, key) and self.send not in kinds:
                raise ValueError(f'`{key}` does nothing with `send = "{self.send}"`; it needs "{kinds[0]}"')
        if self.send == "report" and not self.watches:
            raise ValueError("a report needs `watches`, the ids of the watches that it covers")
        if self.send != "alerts":
            _ = self.time_of_day, self.zone  # they raise if they are wrong

    @property
    def is_http(self) -> bool:
        return self.url.lower().startswith(("http://", "https://"))

    @property
    def time_of_day(self) -> time:
        try:
            return time(*map(int, self.at.split(":")))  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise ValueError('`at` must be a time of day on the 24-hour clock, such as "07:30"') from None

    @property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.timezone or get_localzone_name() or "UTC")
        except (KeyError, ValueError, OSError):
            raise ValueError("`timezone` must be a name such as Europe/Paris or UTC") from None

    def describe(self) -> str:
        """What it is sent, such as "a briefing at 07:30 (Europe/Paris) on Mon, Fri"."""
        if self.send == "alerts":
            return f"{self.digest} digests of alerts" if self.digest else "alerts"
        days = ", ".join(f"day {day}" if isinstance(day, int) else day.capitalize() for day in self.days)
        return (
            f"a {self.send} at {self.time_of_day:%H:%M} ({self.zone.key}) {f'on {days}' if days else 'daily'}"
        )

    def __repr__(self) -> str:
        return f"Webhook({self.name!r})"

    @property
    def key(self) -> bytes:
        try:
            return base64.b64decode(self.secret.removeprefix("whsec_"), validate=True)
        except ValueError:
            return b""


@dataclass(frozen=True, kw_only=True)
class WebhooksConfig:
    webhooks: tuple[Webhook, ...] = setting(
        (), "Where alerts, briefings and reports go: see docs/guides/webhooks.md", secret=True
    )

    def __post_init__(self) -> None:
        names = [hook.name for hook in self.webhooks]
        if repeated := {name for name in names if names.count(name) > 1}:
            # They would share one cursor, and each would miss what the other was sent.
            raise UserError(f"Two webhooks are named {min(repeated)}. Give each a name of its own.")
