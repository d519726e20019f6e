"""Detects when documents come much faster than is usual for them.

There are two tests. A Poisson CUSUM (Page, 1954), tuned to a fivefold rise, catches sharp bursts and long
ones. A scan of just the latest ten documents is the surest way to catch such a rise by its tenth, so it gets
most of the false alarms that are allowed. The usual rate comes from the series' own past weeks, by weekday
and hour, and is raised while the rest of the stream is busy.
"""

from bisect import insort
from collections.abc import Iterable
from itertools import accumulate
from math import exp, factorial, log, sqrt
from statistics import median_low
from typing import NamedTuple

from msgspec import Struct, field

from agents.core.identity import DAY

RISE = 5
HOUR = 3600
HISTORY_DAYS = 56
RECENT = 30  # the documents whose times are kept
MIN_DOCUMENTS = 5  # in a surge
SCANNED = 10  # documents
LONGEST_WINDOW = 14 * DAY
PAUSE = 36 * HOUR  # a rise that lets up for less than this is the same surge
# Until a series has about this many documents on a weekday, or in all its hours, the stream's pattern counts
# for more than its own.
WEEKDAY_PRIOR, HOURS_PRIOR = 10, 100
MAX_HOUR_COUNT = 2_000  # past this the counts are halved, so that the pattern can change


class Arrival(Struct, array_like=True, order=True, gc=False):
    time: int
    others: int  # how many other documents the stream had had by then
    document: int  # a fingerprint


class Series(Struct, omit_defaults=True):
    """The counts of some documents: a whole stream's, or those of one watch or story."""

    since: int  # the day from which they have been counted
    total: int = 0
    days: dict[int, int] = field(default_factory=dict)  # the latest that have any
    hours: dict[int, int] = field(default_factory=dict)  # by hour of the day, in UTC
    recent: list[Arrival] = field(default_factory=list)  # by time
    high: bool = False  # whether the last document was part of a surge
    high_at: int = 0  # the time of the last that was


class Sensitivity(NamedTuple):
    min_days: int  # of history
    strictness: float  # of the CUSUM; each 0.7 more about halves its false alarms
    chance: float  # the scans in a month that may look high by luck; they come in runs, and a run alerts once

    def shared(self, kinds: Iterable[Series]) -> "Sensitivity":
        """A subject's articles and its tweets divide its false alarms between them."""
        parts = max(sum(series.total >= SCANNED for series in kinds), 1)
        return Sensitivity(self.min_days, self.strictness + log(parts), self.chance / parts)


# Together, these give a watch less than one false alarm a month.
WATCH_VOLUME, WATCH_TONE = Sensitivity(7, 1.2, 0.8), Sensitivity(7, 2, 0.15)
# There are far more stories than watches, and nobody has asked to follow most of them.
STORY = Sensitivity(2, 2, 0)


class Surge(NamedTuple):
    since: int
    documents: int
    usual: float  # how many were to be expected in that time
    score: float  # from 0.5 to 1


def count(series: Series, time: int) -> None:
    day = time // DAY
    series.total += 1
    series.days[day] = series.days.get(day, 0) + 1
    if len(series.days) > HISTORY_DAYS + 1:
        del series.days[min(series.days)]
    if time % DAY:  # a bare date says nothing of the hour
        hour = time % DAY // HOUR
        series.hours[hour] = series.hours.get(hour, 0) + 1
        if series.hours[hour] > MAX_HOUR_COUNT:
            series.hours = {hour: n // 2 for hour, n in series.hours.items()}


def add(series: Series, stream: Series, time: int, document: int) -> bool:
    """Count a document that `stream` has counted already. False if it is too old to matter, or a repeat."""
    if any(arrival.document == document for arrival in series.recent):
        return False
    count(series, time)
    insort(series.recent, Arrival(time, stream.total - series.total, document))
    return len(series.recent) <= RECENT or series.recent.pop(0).document != document


def detect(series: Series, stream: Series, sensitivity: Sensitivity) -> Surge | None:
    """Gives a surge once, as it begins."""
    min_days, strictness, chance = sensitivity
    if len(series.recent) < MIN_DOCUMENTS or not (usual := Usual.of(series, stream, min_days)):
        return None
    now = series.recent[-1].time
    end = now if now % DAY else now + DAY  # all of a bare date's news may have come already
    today, others_now = now // DAY, stream.total - series.total
    count_today = series.days[today]
    windows = [(today * DAY, count_today, count_today, stream.days.get(today, 0) - count_today)]
    others_then = others_now
    for documents, first in enumerate(reversed(series.recent), 1):
        others_then = min(first.others, others_then)
        if now - first.time <= LONGEST_WINDOW:
            # The first document only marks the window's start, so it is no evidence of the rate.
            windows.append((first.time, documents, documents - 1, others_now - others_then))
    # A busy series has more chances in a month to look high by luck, so it needs more evidence.
    trials = 1 + 30 * usual.daily_mean
    needed, best, surge = log(trials) + strictness, 0.0, None
    for start, documents, counted, others in windows:
        is_scan = documents == SCANNED > counted
        if is_scan or (documents >= MIN_DOCUMENTS and counted * log(RISE) > needed):
            expected = usual.expected(start, end, others)
            likely = expected * usual.margin
            evidence = counted * log(RISE) - (RISE - 1) * likely
            is_rare = is_scan and RISE * likely <= 2 * documents and trials * _tail(counted, likely) < chance
            if (evidence > needed or is_rare) and (not surge or evidence > best):
                score = 1 - min(RISE * expected / documents, 2) / 4
                best, surge = evidence, Surge(start, documents, expected, round(score, 3))
    begins = not series.high and now - series.high_at > PAUSE
    series.high, series.high_at = bool(surge), now if surge else series.high_at
    return surge if begins else None


class Usual(NamedTuple):
    """What a series and the rest of its stream normally get."""

    own: list[float]  # documents a day, by the day's number modulo 7
    others: list[float]
    by_hour: list[float]  # the share of a day's documents that have come at the start of each hour
    margin: float  # allows for a short history, and for days that differ by more than chance

    @classmethod
    def of(cls, series: Series, stream: Series, min_days: int) -> "Usual | None":
        """From the whole days on which the stream ran. None if there are too few."""
        today = series.recent[-1].time // DAY
        days = [day for day in stream.days if max(series.since, today - HISTORY_DAYS) < day < today]
        if len(days) < min_days:
            return None
        # In a quiet series a surge takes days, and those must not pass for the usual.
        surge_from = max(series.recent[-2 * MIN_DOCUMENTS :][0].time // DAY, today - 7)
        if len(earlier := [day for day in days if day < surge_from]) >= 2 * min_days:
            days = earlier
        totals, counts = [stream.days[day] for day in days], [series.days.get(day, 0) for day in days]
        counts = _without_surges(days, counts)
        share, mean_total = (sum(counts) + 0.5) / sum(totals), sum(totals) / len(days)
        own_sums, total_sums, numbers = [0] * 7, [0] * 7, [0] * 7
        for day, n, total in zip(days, counts, totals, strict=True):
            own_sums[day % 7] += n
            total_sums[day % 7] += total
            numbers[day % 7] += 1
        weekday_totals = [
            total / n if n else mean_total for total, n in zip(total_sums, numbers, strict=True)
        ]
        shares = [
            share * (n + WEEKDAY_PRIOR) / (share * total + WEEKDAY_PRIOR)
            for n, total in zip(own_sums, total_sums, strict=True)
        ]
        fitted = [shares[day % 7] * total for day, total in zip(days, totals, strict=True)]
        dispersion = sum((n - fit) ** 2 for n, fit in zip(counts, fitted, strict=True)) / sum(fitted)
        # Chance alone gives a dispersion of 1, give or take the root of 2 over the number of days.
        excess = max(dispersion - 1 - 2 * sqrt(2 / len(days)), 0)
        return cls(
            own=[share * total for share, total in zip(shares, weekday_totals, strict=True)],
            others=[max(1 - share, 0) * total for share, total in zip(shares, weekday_totals, strict=True)],
            by_hour=_by_hour(series, stream),
            margin=1 + 1 / (sum(counts) + 1) + sqrt(excess * len(days) / sum(fitted)),
        )

    @property
    def daily_mean(self) -> float:
        return sum(self.own) / 7

    def expected(self, start: int, end: int, others: int) -> float:
        """The series' usual number in a span of time during which the stream had so many other documents."""
        first, last = start // DAY, end // DAY
        own, rest = (
            sum(rates[day % 7] for day in range(first, last))
            + rates[last % 7] * self._elapsed(end)
            - rates[first % 7] * self._elapsed(start)
            for rates in (self.own, self.others)
        )
        # A few more documents than expected do not make the stream busy.
        if others <= rest + 2 * sqrt(rest) + 1:
            return own
        return own * (others + sqrt(others) + 1) / (rest + 1)  # it may be busier than this small count shows

    def _elapsed(self, time: int) -> float:
        hour, seconds = divmod(time % DAY, HOUR)
        return self.by_hour[hour] + (self.by_hour[hour + 1] - self.by_hour[hour]) * seconds / HOUR


def _tail(least: int, mean: float) -> float:
    """The chance that a Poisson count is at least so high."""
    return max(1 - exp(-mean) * sum(mean**n / factorial(n) for n in range(least)), 0)


def _without_surges(days: list[int], counts: list[int]) -> list[int]:
    """Cuts down the counts that are far above most days', unless their weekday is always so."""
    by_weekday: dict[int, list[int]] = {}
    for day, n in zip(days, counts, strict=True):
        by_weekday.setdefault(day % 7, []).append(n)
    high = sorted(counts)[len(counts) * 3 // 4]
    caps = {day: 2 * max(high, median_low(ns) if ns[1:] else 0) + 3 for day, ns in by_weekday.items()}
    return [min(n, caps[day % 7]) for day, n in zip(days, counts, strict=True)]


def _by_hour(series: Series, stream: Series) -> list[float]:
    weight = HOURS_PRIOR / (sum(stream.hours.values()) + 24)
    counts = (series.hours.get(hour, 0) + weight * (stream.hours.get(hour, 0) + 1) for hour in range(24))
    sums = list(accumulate(counts, initial=0.0))
    return [part / sums[-1] for part in sums]
