"""Reads the ways in which times are written. A time with no zone is UTC."""

import re
from datetime import UTC, datetime

from agents.core.identity import DAY
from stream.errors import Rejection

DATE_ORDERS = ("dmy", "mdy")
_YEAR_1901 = -2_177_452_800  # before it lie the zero dates of Go, .NET, SQL Server and spreadsheets
_LONGEST = 80
_NUMBER = re.compile(r"\d{1,20}(\.\d+)?", re.ASCII)
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_JAPANESE = re.compile(r"(\d{4})年(\d\d?)月(\d\d?)日")
# dateutil reads GMT+3 as POSIX does, three hours west. People mean east.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)")
_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10,
    "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "TRT": 3, "IST": 5.5,
    "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
_ZONE_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}


def believable(seconds: int, arrived: int) -> bool:
    """Not a zero date, and not in the future by more than a wrong time zone explains."""
    return _YEAR_1901 <= seconds <= arrived + DAY and not -DAY <= seconds < 365 * DAY


def parse_time(value: object, order: str | None = None) -> int | None:
    """Unix seconds, or None if it is unreadable. Raises `Rejection` if it may be either of two days."""
    if not isinstance(value, str | int | float) or len(text := str(value).strip()) > _LONGEST:
        return None
    try:
        if _NUMBER.fullmatch(text):
            if len(text) not in (8, 12, 14) or not text.isdigit():
                return _epoch(float(text))
            if not text.startswith(("19", "20")):
                return _epoch(float(text))
            text = f"{text[:8]}T{text[8:] or '00'}"
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = _spelled_out(text, order)
        return int(moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).timestamp())
    except (ValueError, ArithmeticError):
        return None


def _epoch(number: float) -> int:
    """Seconds, or their thousandths, millionths or billionths."""
    while number > 1e11:
        number /= 1000
    return int(number)


def _spelled_out(text: str, order: str | None) -> datetime:
    from dateutil import parser

    text = _JAPANESE.sub(r"\1-\2-\3 ", _ZONE_WORDS.sub(" ", text))
    text = _YEAR_LAST.sub(lambda date: _year_first(date, order), text)
    # dateutil fills what is missing from a default, so only a whole date is the same under two.
    defaults = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
    one, other = (parser.parse(text, default=default, tzinfos=_zone) for default in defaults)
    if one != other:
        raise ValueError(text)
    moment: datetime = one
    return moment


def _zone(name: str | None, offset: int | None) -> object:
    from dateutil import tz

    if offset is None and name in _ZONE_PLACES:
        return tz.gettz(_ZONE_PLACES[name])
    return int(_ZONE_HOURS.get(name or "", 0) * 3600) if offset is None else offset


def _year_first(date: re.Match[str], order: str | None) -> str:
    first, second, year = int(date[1]), int(date[3]), int(date[4])
    if order is None and first != second and 1 <= first <= 12 and 1 <= second <= 12:
        raise Rejection(
            f"the date {date[0]} may be day first or month first; write it as YYYY-MM-DD, or set "
            "`date_order` (the option --dates) to dmy or mdy"
        )
    day_first = first > 12 or (order == "dmy" and second <= 12)
    day, month = (first, second) if day_first else (second, first)
    century = 0 if len(date[4]) == 4 else 2000 if year < 69 else 1900
    return f"{century + year:04}-{month:02}-{day:02}"
