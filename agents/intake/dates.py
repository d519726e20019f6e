"""Reads the ways in which times are written. A time with no zone is UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from agents.core.identity import DAY
from stream.errors import Rejection

DATE_ORDERS = ("dmy", "mdy")
_YEAR_1901 = -2_177_452_800  # before it lie the zero dates of Go, .NET, SQL Server and spreadsheets
_LONGEST = 80
_NUMBER = re.compile(r"\d{1,20}([.,]\d+)?|\d\.\d{9,}E\+\d\d", re.ASCII)
_SERIAL_DAYS = range(
    20_000, 80_000
)  # 1954 to 2119, as spreadsheets count. As Unix time they would be zero dates.
_SERIAL_ZERO = datetime.fromisoformat("1899-12-30")
_CLOCK = re.compile(
    r"(?:[\d-]{10}[T ])?(\d\d?)[:h.](\d\d)(?:[:.](\d\d)[.\d]*)? ?(?:([ap])\.?m\b\.?)?(?: ?uhr)?(.*)", re.I
)
_SHARE_OF_DAY = re.compile(r"0[.,](\d|\d{3,})")
_OFFSET = re.compile(r"(?:GMT|UTC)? ?([+-]?)(\d\d?):?(\d\d)?")
_WORDS_AND_YEAR = re.compile(r"(?=.*[^\W\d_]).*(?<!\d)(?:19|20)\d\d(?!\d)")
# Where two languages share a month's name, the first wins.
_LANGUAGES = "fr de es it pt nl ru uk tr el pl cs sv da nb fi ro hu id ar ja zh ko".split()
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_JAPANESE = re.compile(r"(\d{4})年(\d\d?)月(\d\d?)日")
# dateutil reads GMT+3 as POSIX does, three hours west. People mean east.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)")
_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10,
    "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2,
    "EET": 2, "EEST": 3, "MSK": 3, "TRT": 3, "IST": 5.5,
    "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
_ZONE_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}


def believable(seconds: int, arrived: int) -> bool:
    """Not a zero date, and not in the future by more than a wrong time zone explains."""
    return _YEAR_1901 <= seconds <= arrived + DAY and not -DAY <= seconds < 365 * DAY


def parse_time(
    value: object, order: str | None = None, clock: object = None, zone: object = None
) -> int | None:
    """Unix seconds, or None if it is unreadable. Raises `Rejection` if it may be either of two days.

    `clock` and `zone` are from columns of their own, and count where `value` gives no time of day or zone.
    """
    if not isinstance(value, str | int | float) or len(text := str(value).strip()) > _LONGEST:
        return None
    try:
        if not _NUMBER.fullmatch(text):
            moment = _written(text, order)
        elif len(text) in (8, 12, 14) and text.isdigit() and text.startswith(("19", "20")):
            moment = _written(f"{text[:8]}T{text[8:] or '00'}", order)
        elif int(number := float(text.replace(",", "."))) in _SERIAL_DAYS:
            moment = _SERIAL_ZERO + timedelta(seconds=round(number * DAY))
        else:
            return _epoch(number)
        if clock is not None and moment.time() == time():
            moment = _at_clock(moment, str(clock).strip()[:_LONGEST])
        return int(
            moment.replace(tzinfo=moment.tzinfo or _named_zone(zone) or UTC, microsecond=0).timestamp()
        )
    except (ValueError, ArithmeticError):
        return None


def _written(text: str, order: str | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _JAPANESE.sub(r"\1-\2-\3 ", _ZONE_WORDS.sub(" ", text))
    text = _YEAR_LAST.sub(lambda date: _year_first(date, order), text)
    try:
        return _in_english(text)
    except ValueError:
        return _in_another_language(text)


def _at_clock(day: datetime, clock: str) -> datetime:
    if _SHARE_OF_DAY.fullmatch(clock):  # as spreadsheets store a time
        return day + timedelta(seconds=round(float(clock.replace(",", ".")) * DAY))
    if not (found := _CLOCK.fullmatch(clock)):
        return day
    hours, minutes, seconds = (int(part or 0) for part in found.groups()[:3])
    hours = hours % 12 + 12 * (found[4].lower() == "p") if found[4] else hours
    moment = day + timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return moment.replace(tzinfo=_named_zone(found[5]) or day.tzinfo)


def _named_zone(zone: object) -> tzinfo | None:
    """The zone of a name such as +0100, CET or Europe/Oslo. A spreadsheet makes 100 of +0100."""
    if not (name := str(zone or "").strip()[:_LONGEST]):
        return None
    with suppress(ValueError, LookupError, OSError):
        if offset := _OFFSET.fullmatch(name):
            return timezone(
                int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            )
        if name in _ZONE_HOURS:
            return timezone(timedelta(hours=_ZONE_HOURS[name]))
        return UTC if name == "Z" else ZoneInfo(_ZONE_PLACES.get(name, name))
    return None


def _epoch(number: float) -> int:
    """Seconds, or their thousandths, millionths or billionths."""
    while number > 1e11:
        number /= 1000
    return int(number)


def _in_english(text: str) -> datetime:
    from dateutil import parser

    # dateutil fills what is missing from a default, so only a whole date is the same under two.
    defaults = map(datetime.fromisoformat, ("2000-01-01", "2004-03-03"))
    one, other = (parser.parse(text, default=default, tzinfos=_zone) for default in defaults)
    if one != other:
        raise ValueError(text)
    moment: datetime = one
    return moment


def _zone(name: str | None, offset: int | None) -> object:
    return _named_zone(name) if offset is None else offset


def _in_another_language(text: str) -> datetime:
    words, _, last = text.rpartition(" ")
    zone = _named_zone(last) if last in _ZONE_HOURS or last in _ZONE_PLACES else None
    if _WORDS_AND_YEAR.match(text):
        parser = _date_parser(year_first=bool(re.search(r"\d{4}[-./] ?\d", text)))
        moment: datetime | None = parser.get_date_data(words if zone else text).date_obj
        if moment:
            return moment.replace(tzinfo=zone or moment.tzinfo)
    raise ValueError(text)


@cache
def _date_parser(year_first: bool) -> Any:
    """It takes only whole dates, and none such as "yesterday", so the result never depends on the day."""
    from dateparser.date import DateDataParser

    settings = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True} | (
        {"DATE_ORDER": "YMD"} if year_first else {}
    )
    return DateDataParser(_LANGUAGES, use_given_order=True, try_previous_locales=False, settings=settings)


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
