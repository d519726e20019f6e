"""Quantiles of a stream, from counts in buckets that widen away from zero.

river's estimators promise no error bound. Here a quantile `q` is off by at most about
1% of `hypot(q, unit)`, whatever the order of the values, and the buckets number a few hundred at most.
"""

import math
from bisect import bisect_right
from itertools import accumulate

from agents.credibility.factors import SUMS, Factor

STEP = 0.02


def unit_of(factor: Factor) -> float:
    return 10 if factor in SUMS else 0.1


def bucket_of(value: float, factor: Factor) -> int:
    return round(math.asinh(value / unit_of(factor)) / STEP)


def quartiles(buckets: dict[int, int], factor: Factor) -> list[float]:
    """The three quartiles, interpolated as NumPy's are. There must be at least one value."""
    ordered = sorted(buckets)
    ends = list(accumulate(buckets[bucket] for bucket in ordered))

    def ranked(rank: int) -> float:
        value = math.sinh(ordered[bisect_right(ends, rank)] * STEP) * unit_of(factor)
        return value if factor in SUMS else min(value, 1.0)

    places = [share * (ends[-1] - 1) for share in (0.25, 0.5, 0.75)]
    return [ranked(math.floor(at)) * (1 - at % 1) + ranked(math.ceil(at)) * (at % 1) for at in places]
