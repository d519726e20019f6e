"""Compares a ranking with the true one. Both list distinct items, the first ranked highest."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from statistics import correlation


def recall_at(truth: Sequence[str], ranking: Sequence[str], k: int) -> float:
    """The share of the true top k that is in the ranking's top k."""
    return len(set(truth[:k]) & set(ranking[:k])) / len(truth[:k])


def rank_correlation(truth: Sequence[str], ranking: Sequence[str]) -> float | None:
    """Spearman's correlation over the items in both lists, or None if there are fewer than two."""
    known = set(truth)
    ranks = {item: rank for rank, item in enumerate(item for item in ranking if item in known)}
    given = [ranks[item] for item in truth if item in ranks]
    return correlation(range(len(given)), given) if len(given) > 1 else None


def rank_biased_overlap(a: Sequence[str], b: Sequence[str], p: float = 0.9) -> float:
    """Extrapolated RBO (Webber, Moffat and Zobel, 2010), for lists of equal or unequal length.

    >>> round(rank_biased_overlap("abc", "abc"), 9), rank_biased_overlap("abc", "xyz")
    (1.0, 0.0)
    """
    short, long = sorted((len(a), len(b)))
    depths = {item: depth for depth, item in enumerate(a, 1)}
    # An item joins the overlap at the depth by which both lists have it.
    joining = Counter(max(depth, depths[item]) for depth, item in enumerate(b, 1) if item in depths)
    overlap = list(accumulate(joining[depth] for depth in range(long + 1)))
    # The short list's unseen items are taken to agree as often as its seen ones did.
    agreement = [(overlap[d] + overlap[short] * max(0, d - short) / short) / d for d in range(1, long + 1)]
    return sum((1 - p) * p**i * share for i, share in enumerate(agreement)) + agreement[-1] * p**long
