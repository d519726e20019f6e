"""Times and spans of time as people type them."""

import re
import time
from datetime import UTC, datetime

import typer

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SPAN = re.compile(r"(\d{1,5}(?:\.\d+)?)\s*(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)", re.IGNORECASE)


def parse_span(text: str) -> int:
    """Seconds, from such as 90m, 24h, 7d or 2 weeks."""
    if match := _SPAN.fullmatch(text.strip()):
        return round(float(match[1]) * _SECONDS[match[2][0].lower()])
    raise typer.BadParameter(f"{text!r} is not a span of time such as 90m, 24h or 7d.")


def parse_time(text: str) -> int:
    """Unix seconds, from an age such as 24h or an ISO 8601 date or time. With no zone, it is UTC."""
    if _SPAN.fullmatch(text.strip()):
        return max(0, int(time.time()) - parse_span(text))
    try:
        moment = datetime.fromisoformat(text.strip().upper().replace("/", "-"))
    except ValueError:
        raise typer.BadParameter(
            f"{text!r} is not a time. Give an age such as 24h, a date such as 2024-05-01, "
            "or a time such as 2024-05-01T08:00:00Z."
        ) from None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
