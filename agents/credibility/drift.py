"""Detects a shift in a source's writing, by the Page-Hinkley test (Page, 1954; Hinkley, 1971)."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from agents.credibility.inference import moments_of
from agents.credibility.tables import Moments

LEAST_VALUES, LEAST_SIDE = 30, 10  # articles in all, and on each side of a shift
# In standard deviations of the ranks: the deviation that is ignored, and the sum of the rest that alarms.
TOLERANCE, THRESHOLD = 0.5, 11.0


class Shift(NamedTuple):
    at: int  # the index of the first value after it
    before: Moments
    after: Moments


def find_shift(values: Sequence[float], least_change: float) -> Shift | None:
    """A lasting change of the values' mean, if there is one.

    The test runs afresh over the values' ranks. So it has no state to save, a few odd articles cannot
    set it off, and its rate of false alarms is the same for a varied source as for a uniform one.
    """
    if len(values) < LEAST_VALUES or not alarms(_standard_ranks(values)):
        return None
    at = _turning_point(values)
    before, after = moments_of(values[:at]), moments_of(values[at:])
    lasting = after.count >= LEAST_SIDE and abs(after.mean - before.mean) >= least_change
    return Shift(at, before, after) if lasting else None


def alarms(values: Iterable[float]) -> bool:
    """Whether the deviations from the running mean ever add up past the threshold, upwards or downwards.

    River has this test too, but importing it would hold up a worker's alerts for most of a second.
    """
    mean = rise = fall = 0.0
    for count, value in enumerate(values, 1):
        mean += (value - mean) / count
        rise, fall = max(0.0, rise + value - mean - TOLERANCE), max(0.0, fall + mean - value - TOLERANCE)
        if count >= LEAST_VALUES and max(rise, fall) > THRESHOLD:
            return True
    return False


def _standard_ranks(values: Sequence[float]) -> list[float]:
    """The values' ranks, scaled to mean 0 and, if there are no ties, variance 1."""
    ordered = sorted(values)
    shares = ((bisect_left(ordered, v) + bisect_right(ordered, v)) / (2 * len(values)) for v in values)
    return [(share - 0.5) * math.sqrt(12) for share in shares]


def _turning_point(values: Sequence[float]) -> int:
    """The split that explains the most variance."""
    count, mean = len(values), math.fsum(values) / len(values)
    sums = [0.0, *accumulate(value - mean for value in values)]
    return max(range(LEAST_SIDE, count), key=lambda at: sums[at] ** 2 / (at * (count - at)))
