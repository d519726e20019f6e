"""A briefing's period, and its times as a reader in one time zone would write them."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from agents.core.errors import InvalidArgument
from agents.core.times import Time, parse_time, parse_zone
from newsloom.wording import is_date

ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    """It includes `start` and excludes `end`, so periods that meet have nothing in common."""

    start: int
    end: int | None  # None takes in all the news so far
    zone: ZoneInfo

    @classmethod
    def of(cls, since: Time, until: Time, timezone: str) -> "Period":
        """Dates and times are read in the zone. With no `since`, the period is one day long."""
        zone = parse_zone(timezone)
        start, end = parse_time(since, zone=zone), parse_time(until, zone=zone)
        if start is None:  # by the zone's clocks, since a day on which they change has 23 or 25 hours
            last = datetime.fromtimestamp(time.time() if end is None else end, zone)
            if _begins_day(last):
                last = last.replace(hour=0, minute=0)
            start = int((last - ONE_DAY).timestamp())
        if end is not None and end <= start:
            raise InvalidArgument("`until` must be later than `since`, since the period stops short of it.")
        return cls(start, end, zone)

    def __contains__(self, at: str) -> bool:
        """A bare date counts at the end of that day in the zone, by when all its news has been published."""
        moment = datetime.fromisoformat(at)
        if is_date(at):
            seconds = (moment.replace(tzinfo=self.zone) + ONE_DAY).timestamp() - 1
        else:
            seconds = moment.timestamp()
        return self.start <= seconds and (self.end is None or seconds < self.end)

    def when(self, at: str) -> str:
        """Such as "Thu 9 May, 14:30", or only the day if no time is known."""
        local = datetime.fromisoformat(at).astimezone(UTC if is_date(at) else self.zone)
        year = "" if local.year == self._local(self.start).year else f" {local.year}"
        return f"{local:%a} {local.day} {local:%b}{year}" + ("" if is_date(at) else f", {local:%H:%M}")

    def describe(self) -> str:
        """Such as "for Thursday 9 May 2024". Whole days are named by the first and the last."""
        if self.end is None:
            return f"since {self._bound(self.start)}"
        if not (_begins_day(self._local(self.start)) and _begins_day(self._local(self.end))):
            return f"from {self._bound(self.start, timed=True)} to {self._bound(self.end, timed=True)}"
        days = dict.fromkeys(_day(self._local(seconds)) for seconds in (self.start, self.end - 1))
        return f"for {' to '.join(days)}"

    def _bound(self, seconds: int, *, timed: bool = False) -> str:
        local = self._local(seconds)
        return f"{_day(local)}, {local:%H:%M}" if timed or not _begins_day(local) else _day(local)

    def _local(self, seconds: int) -> datetime:
        return datetime.fromtimestamp(seconds, self.zone)


def _begins_day(local: datetime) -> bool:
    """Where the clocks change at midnight, a day may begin at 01:00."""
    return datetime.fromtimestamp(local.timestamp() - 1, local.tzinfo).day != local.day


def _day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"
