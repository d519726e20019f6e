"""Confidence intervals, ANOVA and Scheffé's test, from counts, means and variances alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from statistics import NormalDist

from agents.credibility.tables import Moments

CONFIDENCE = 0.95
NO_VARIANCE = 1e-20  # what rounding can leave where every value is the same


@dataclass(frozen=True)
class Anova:
    f: float
    p: float
    df_between: int
    df_within: int
    variance_within: float
    eta_squared: float  # the share of the variance that lies between groups
    omega_squared: float  # the same, less what chance alone would put there


@dataclass(frozen=True)
class Contrast:
    a: str
    b: str
    difference: float  # a's mean less b's
    low: float  # these intervals hold for all pairs at once
    high: float
    f: float
    p: float
    d: float  # Cohen's, by the standard deviation within all groups


def moments_of(values: Sequence[float]) -> Moments:
    if not values:
        return Moments()
    mean = math.fsum(values) / len(values)
    return Moments(len(values), mean, math.fsum((v - mean) ** 2 for v in values) / max(len(values) - 1, 1))


def interval(moments: Moments) -> tuple[float, float] | None:
    """Student's confidence interval for the mean. It needs two values."""
    if moments.count < 2:
        return None
    half = critical_t(moments.count - 1) * math.sqrt(moments.variance / moments.count)
    return moments.mean - half, moments.mean + half


def anova(groups: dict[str, Moments]) -> Anova | None:
    """One-way ANOVA of the groups that have values. It needs two such groups, and variance within them."""
    filled = [group for group in groups.values() if group.count]
    count = sum(group.count for group in filled)
    df_between, df_within = len(filled) - 1, count - len(filled)
    within = sum((group.count - 1) * group.variance for group in filled)
    if df_between < 1 or within <= NO_VARIANCE * df_within:
        return None
    mean = sum(group.count * group.mean for group in filled) / count
    between = sum(group.count * (group.mean - mean) ** 2 for group in filled)
    variance = within / df_within
    f = between / df_between / variance
    omega = max((between - df_between * variance) / (between + within + variance), 0.0)
    p = f_tail(df_between, df_within, f)
    return Anova(f, p, df_between, df_within, variance, between / (between + within), omega)


def scheffe(groups: dict[str, Moments]) -> list[Contrast]:
    """Scheffé's test (1953) of every pair of the groups that have values."""
    if (whole := anova(groups)) is None:
        return []
    from scipy.special import fdtrc, fdtri

    degrees, contrasts = (whole.df_between, whole.df_within), []
    reach = math.sqrt(whole.df_between * fdtri(*degrees, CONFIDENCE))
    for a, b in combinations([name for name, group in groups.items() if group.count], 2):
        difference = groups[a].mean - groups[b].mean
        error = math.sqrt(whole.variance_within * (1 / groups[a].count + 1 / groups[b].count))
        f, d = (difference / error) ** 2 / whole.df_between, difference / math.sqrt(whole.variance_within)
        low, high = difference - reach * error, difference + reach * error
        contrasts.append(Contrast(a, b, difference, low, high, f, float(fdtrc(*degrees, f)), d))
    return contrasts


@lru_cache(10_000)
def critical_t(degrees: int) -> float:
    """Student's two-sided value for `CONFIDENCE`, by Newton's method. The square of t is an F."""
    peak = math.exp(math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2)) / math.sqrt(degrees * math.pi)
    t, step = NormalDist().inv_cdf((1 + CONFIDENCE) / 2), 1.0
    while step > 1e-6:
        density = peak * (1 + t * t / degrees) ** (-(degrees + 1) / 2)
        step = (f_tail(1, degrees, t * t) - (1 - CONFIDENCE)) / (2 * density)
        t += step
    return t


def f_tail(df_between: int, df_within: int, f: float) -> float:
    """The chance of a greater F. SciPy has it too, but takes longer to import than most queries do."""
    return _incomplete_beta(df_within / 2, df_between / 2, df_within / (df_within + df_between * f))


def _incomplete_beta(a: float, b: float, x: float) -> float:
    """The regularized function, by its continued fraction, which converges quickly below the mean."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(b, a, 1 - x)
    if x <= 0:
        return 0.0
    fraction = 1.0
    for m in reversed(range(30 + 2 * math.isqrt(int(a + b)))):
        fraction = 1 + (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)) / fraction
        fraction = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / fraction
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
