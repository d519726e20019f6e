"""Detects when a story's latest voices differ from those before them, by a G-test (Dunning, 1993)."""

import math
from collections.abc import Mapping

from agents.opinion.records import SENTIMENTS
from agents.opinion.tables import Shift, StoryOpinion, no_counts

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


def g_test(*samples: Mapping[str, float]) -> float:
    """The p-value of a G-test on two samples of three sentiments, which has two degrees of freedom."""
    total = sum(sum(sample.values()) for sample in samples)
    half_g = sum(
        count * math.log(count * total / (sum(sample.values()) * sum(s.get(sentiment, 0) for s in samples)))
        for sample in samples
        for sentiment, count in sample.items()
        if count > 0
    )
    return math.exp(-half_g)


def recent_counts(opinion: StoryOpinion) -> dict[str, int]:
    counts = no_counts()
    for sentiment in opinion.recent.values():
        counts[sentiment] += 1
    return counts


def add_voice(opinion: StoryOpinion, voice: str, sentiment: str, window: int) -> None:
    """Put a voice last in the window of recent ones. It has one place there, however often it tweets."""
    opinion.recent.pop(voice, None)
    opinion.recent[voice] = sentiment
    while len(opinion.recent) > window:
        leaving = opinion.recent.pop(next(iter(opinion.recent)))
        fade = min(1.0, REMEMBERED_WINDOWS * window / (sum(opinion.before.values()) + 1))
        opinion.before = {s: round((opinion.before.get(s, 0) + (s == leaving)) * fade, 3) for s in SENTIMENTS}


def find_shift(opinion: StoryOpinion, window: int, least: float) -> Shift | None:
    if len(opinion.recent) < window or 2 * sum(opinion.before.values()) < window:
        return None
    recent = recent_counts(opinion)
    before, after = shares(opinion.before), shares(recent)
    if distance(before, after) < least or g_test(opinion.before, recent) > SIGNIFICANCE:
        return None
    towards = max(SENTIMENTS, key=lambda sentiment: after[sentiment] - before[sentiment])
    return Shift(at=opinion.latest, towards=towards, before=before, after=after)


def record_shift(opinion: StoryOpinion, shift: Shift) -> None:
    """Keep the shift, and empty the windows, which mix voices from before and after it."""
    opinion.shifts = [*opinion.shifts, shift][-KEPT_SHIFTS:]
    opinion.recent, opinion.before = {}, {}
