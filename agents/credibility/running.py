"""Running statistics. river does the arithmetic, on objects restored from the numbers that tables hold."""

import math
from bisect import insort
from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

from river.stats import Cov, Var

from agents.credibility.factors import FACTORS, Factor, ScoredSentence, class_counts, tag
from agents.credibility.inference import NO_VARIANCE
from agents.credibility.quantiles import bucket_of
from agents.credibility.tables import (
    ArticleScores,
    JointMoments,
    Moments,
    RecentArticle,
    RunningStats,
    Source,
)

_PAIRS = list(combinations_with_replacement(range(len(FACTORS)), 2))
CORRELATION_ARTICLES = 3


def add_article(source: Source, scored: ArticleScores, sentences: list[ScoredSentence], window: int) -> None:
    """Count an article in its source's statistics, of which the recent ones cover `window` articles."""
    styles = [sentence.style for sentence in sentences]
    source.measured += 1
    source.sentences += len(styles)
    source.tagged += sum(tag(style) is not None for style in styles)
    source.opinions += scored.balance.opinions
    source.words += sum(style.words for style in styles)
    source.classes = {name: source.classes.get(name, 0) + n for name, n in class_counts(styles).items()}
    for factor, value in scored.factors.items():
        if value is not None:
            add(source.running.setdefault(factor, RunningStats()), value, factor)
    # A count is made a float, as it would be after a restart.
    values = [None if (v := scored.factors[factor]) is None else float(v) for factor in FACTORS]
    source.joint = with_article(source.joint, values)
    # By event time, so that old news sent late falls out of a full window at once.
    insort(source.recent, RecentArticle(scored.time, source.measured, values), key=lambda entry: entry.time)
    del source.recent[:-window]


def add(running: RunningStats, value: float, factor: Factor) -> None:
    variance = _variance(running.moments)
    variance.update(value)
    running.moments = _moments(variance)
    bucket = bucket_of(value, factor)
    running.buckets[bucket] = running.buckets.get(bucket, 0) + 1


def pooled(parts: Iterable[Moments]) -> Moments:
    """The moments of all the parts' values together."""
    return _moments(sum((_variance(part) for part in parts if part.count), Var()))


def with_article(joint: JointMoments, values: Sequence[float | None]) -> JointMoments:
    """Add an article's `values`, in the order of `FACTORS`. An article that lacks one is left out."""
    known = [value for value in values if value is not None]
    if len(known) < len(FACTORS):
        return joint
    covariances = _covariances(joint)
    for covariance, (i, j) in zip(covariances, _PAIRS, strict=True):
        covariance.update(known[i], known[j])
    return _joint(covariances)


def pooled_joint(parts: Iterable[JointMoments]) -> JointMoments:
    totals = _covariances(JointMoments())
    for part in parts:
        if part.count:
            for total, covariance in zip(totals, _covariances(part), strict=True):
                total += covariance
    return _joint(totals)


def correlations(joint: JointMoments) -> dict[Factor, dict[Factor, float | None]]:
    """Pearson's r between factors. None if one never varied, or for too few articles."""
    result: dict[Factor, dict[Factor, float | None]] = {factor: dict.fromkeys(FACTORS) for factor in FACTORS}
    if joint.count >= CORRELATION_ARTICLES:
        matrix = dict(zip(_PAIRS, joint.covariances, strict=True))
        for (i, j), covariance in matrix.items():
            if min(matrix[i, i], matrix[j, j]) > NO_VARIANCE:
                r = max(-1.0, min(covariance / math.sqrt(matrix[i, i] * matrix[j, j]), 1.0))
                result[FACTORS[i]][FACTORS[j]] = result[FACTORS[j]][FACTORS[i]] = r
    return result


def _variance(moments: Moments) -> Var:
    return Var._from_state(moments.count, moments.mean, moments.variance)


def _moments(variance: Var) -> Moments:
    return Moments(int(variance.n), variance.mean.get(), max(variance.get(), 0.0))


def _covariances(joint: JointMoments) -> list[Cov]:
    if not joint.count:
        return [Cov() for _ in _PAIRS]
    pairs = zip(_PAIRS, joint.covariances, strict=True)
    return [Cov._from_state(joint.count, joint.means[i], joint.means[j], value) for (i, j), value in pairs]


def _joint(covariances: list[Cov]) -> JointMoments:
    means = [covariance.mean_y.get() for covariance in covariances[: len(FACTORS)]]
    return JointMoments(int(covariances[0].n), means, [covariance.get() for covariance in covariances])
