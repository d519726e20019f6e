"""A report's period, and the one before it."""

import time
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from agents.core.errors import InvalidArgument
from agents.core.identity import DAY
from agents.core.times import Time
from newsloom.digest.period import Period

DEFAULT_DAYS = 30
ARCHIVE_AFTER = 7 * DAY  # a stream that has been silent for longer is taken to have ended


class Periods(NamedTuple):
    """The period includes `start` and excludes `end`. The one before it ends at `start`."""

    previous: int
    start: int
    end: int
    zone: ZoneInfo
    open_ended: bool  # it runs until now, so all of today's news is in it

    @classmethod
    def of(cls, since: Time, until: Time, timezone: str, latest_day: int | None) -> "Periods":
        """By default, the last 30 days: until now, or until the last day of an archive."""
        given, now = Period.of(since, until, timezone), int(time.time())
        if since and given.start > now:
            raise InvalidArgument("`since` is in the future, so the period has no news yet.")
        zone, end = given.zone, given.end
        if end is None and latest_day is not None and latest_day * DAY < now - ARCHIVE_AFTER:
            end = _midnight(date(1970, 1, 2) + timedelta(latest_day), zone)
            end = end if not since or given.start < end else None
        open_ended, end = given.end is None, end or max(now, given.start + 1)
        last_day = datetime.fromtimestamp(end - 1, zone).date()
        start = given.start if since else _midnight(last_day - timedelta(DEFAULT_DAYS - 1), zone)
        return cls(_start_before(start, end, zone), start, end, zone, open_ended)

    def which(self, seconds: int) -> str | None:
        """ "current", "previous" or None. A bare date counts at the end of that day, as in a briefing."""
        if not seconds % DAY:
            seconds = _midnight(self.day(seconds) + timedelta(1), self.zone) - 1
        if seconds >= self.start:
            return "current" if seconds < self.end or self.open_ended else None
        return "previous" if seconds >= self.previous else None

    def day(self, seconds: int) -> date:
        """A bare date is the same day everywhere."""
        return datetime.fromtimestamp(seconds, self.zone if seconds % DAY else UTC).date()

    @property
    def first_day(self) -> date:
        return datetime.fromtimestamp(self.start, self.zone).date()

    @property
    def last_day(self) -> date:
        return datetime.fromtimestamp(self.end - 1, self.zone).date()

    def describe(self, start: int, end: int) -> str:
        """Such as "1 May 2024 to 31 May 2024", with the hours if it is not of whole days."""
        first, last = (datetime.fromtimestamp(seconds, self.zone) for seconds in (start, end))
        if all(moment.timestamp() == _midnight(moment.date(), self.zone) for moment in (first, last)):
            return " to ".join(dict.fromkeys(map(long_date, (first, last - timedelta(1)))))
        return " to ".join(f"{long_date(moment)}, {moment:%H:%M}" for moment in (first, last))


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _midnight(day: date, zone: ZoneInfo) -> int:
    return int(datetime(day.year, day.month, day.day, tzinfo=zone).timestamp())


def _start_before(start: int, end: int, zone: ZoneInfo) -> int:
    """As long by the zone's clocks. Whole months are compared with as many whole months."""
    first, last = (datetime.fromtimestamp(seconds, zone) for seconds in (start, end))
    if last - first > timedelta(seconds=start):
        return 0
    whole_months = all(m.timestamp() == _midnight(m.date().replace(day=1), zone) for m in (first, last))
    return int((first - (relativedelta(last, first) if whole_months else last - first)).timestamp())
