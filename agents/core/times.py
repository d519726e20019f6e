"""Times and spans of time as people type them."""

import re
import time
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo

from agents.core.errors import InvalidArgument
from agents.core.identity import DAY
from agents.core.query import Arg

Time = Annotated[str | float | date | None, Arg("A date, a time, or an age such as 24h.", parsed=True)]

_SECONDS = {"m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_SPAN = re.compile(r"(\d{1,5}(?:\.\d+)?)\s*(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)", re.IGNORECASE)
_LATEST = int(datetime(9999, 1, 1, tzinfo=UTC).timestamp())


def parse_span(text: str) -> int:
    """Seconds, from such as 90m, 24h, 7d or 2 weeks."""
    if match := _SPAN.fullmatch(text.strip()):
        return round(float(match[1]) * _SECONDS[match[2][0].lower()])
    raise InvalidArgument(f"{text!r} is not a span of time such as 90m, 24h or 7d.")


def parse_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidArgument(
            f"`timezone` is {name!r}, but must be a name such as Europe/Paris or UTC."
        ) from None


def parse_time(given: Time, *, whole_day: bool = False, zone: tzinfo = UTC) -> int | None:
    """Unix seconds, or None if no time is given. A time with no offset is in `zone`.

    `whole_day` gives a date's end.
    """
    if given is None or given == "":
        return None
    text = str(given).strip()
    try:
        if isinstance(given, int | float):
            seconds = int(given)
        elif _SPAN.fullmatch(text):
            seconds = int(time.time()) - parse_span(text)
        else:
            moment = datetime.fromisoformat(text.upper().replace("/", "-"))
            if whole_day and re.fullmatch(r"\d{4}\W?\d\d\W?\d\d", text) and moment.date() < date.max:
                moment += timedelta(days=1)  # by the zone's clocks, since a day may have 23 or 25 hours
            seconds = int(moment.replace(tzinfo=moment.tzinfo or zone).timestamp())
    except (ValueError, OverflowError):
        raise InvalidArgument(
            f"{given!r} is not a time. Give an age such as 24h, a date such as 2024-05-01, "
            "or a time such as 2024-05-01T08:00:00Z."
        ) from None
    return min(max(seconds, 0), _LATEST)
