"""The settings of webhook endpoints."""

import base64
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from agents.core.settings import setting
from agents.registry import AlertKind
from stream.errors import UserError

MIN_KEY_BYTES = 24


class Webhook(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str  # stands for it in logs and in its cursor, since a URL may be a secret
    url: str
    secret: str = ""  # whsec_ and Base64; needed unless the format is Slack's
    format: Literal["json", "slack"] = "json"
    digest: Literal["hourly", "daily"] | None = None
    kinds: tuple[AlertKind, ...] = ()
    story: str | None = None
    watch: str | None = None
    min_score: Annotated[float, Meta(ge=0, le=1)] = 0

    def __post_init__(self) -> None:
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError("`url` must start with http:// or https://")
        if (self.secret or self.format == "json") and len(self.key) < MIN_KEY_BYTES:
            raise ValueError(
                "`secret` must be whsec_ and a Base64 key, such as `openssl rand -base64 32` gives"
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
    webhooks: tuple[Webhook, ...] = setting((), "Endpoints that are sent alerts: see docs/guides/webhooks.md")

    def __post_init__(self) -> None:
        names = [hook.name for hook in self.webhooks]
        if repeated := {name for name in names if names.count(name) > 1}:
            # They would share one cursor, and each would miss what the other was sent.
            raise UserError(f"Two webhooks are named {min(repeated)}. Give each a name of its own.")
