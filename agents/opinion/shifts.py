"""Tells when a story's latest voices differ from those before them."""

import math
from collections.abc import Mapping

from agents.opinion.records import SENTIMENTS
from agents.opinion.tables import Shift, Tally, no_counts

# The test is repeated for every voice, so its level is strict.
SIGNIFICANCE = 1e-4
REMEMBERED_WINDOWS = 10  # older voices fade, so that a long history does not hide the present
KEPT_SHIFTS = 10


def shares(counts: Mapping[str, float]) -> dict[str, float]:
    total = sum(counts.values())
    return {sentiment: round(counts.get(sentiment, 0) / total, 3) for sentiment in SENTIMENTS}


def distance(before: Mapping[str, float], after: Mapping[str, float]) -> float:
    """The share of voices that would have to change sides."""
    return sum(abs(after[sentiment] - before[sentiment]) for sentiment in SENTIMENTS) / 2


def chance_of_no_change(*samples: Mapping[str, float]) -> float:
    """The p-value of a G-test on two samples of three sentiments, which has two degrees of freedom."""
    total = sum(sum(sample.values()) for sample in samples)
    half_g = sum(
        count * math.log(count * total / (sum(sample.values()) * sum(s.get(sentiment, 0) for s in samples)))
        for sample in samples
        for sentiment, count in sample.items()
        if count > 0
    )
    return math.exp(-half_g)


def recent_counts(tally: Tally) -> dict[str, int]:
    counts = no_counts()
    for sentiment in tally.recent.values():
        counts[sentiment] += 1
    return counts


def hear(tally: Tally, voice: str, sentiment: str, window: int) -> None:
    """A voice holds one place among the recent, however often it speaks."""
    tally.recent.pop(voice, None)
    tally.recent[voice] = sentiment
    while len(tally.recent) > window:
        leaving = tally.recent.pop(next(iter(tally.recent)))
        fade = min(1.0, REMEMBERED_WINDOWS * window / (sum(tally.before.values()) + 1))
        tally.before = {s: round((tally.before.get(s, 0) + (s == leaving)) * fade, 3) for s in SENTIMENTS}


def find_shift(tally: Tally, window: int, least: float) -> Shift | None:
    if len(tally.recent) < window or 2 * sum(tally.before.values()) < window:
        return None
    recent = recent_counts(tally)
    before, after = shares(tally.before), shares(recent)
    if distance(before, after) < least or chance_of_no_change(tally.before, recent) > SIGNIFICANCE:
        return None
    towards = max(SENTIMENTS, key=lambda sentiment: after[sentiment] - before[sentiment])
    return Shift(at=tally.latest, towards=towards, before=before, after=after)


def start_anew(tally: Tally, shift: Shift) -> None:
    """The window straddles the change, so the next comparison uses only voices that come after it."""
    tally.shifts = [*tally.shifts, shift][-KEPT_SHIFTS:]
    tally.recent, tally.before = {}, {}
