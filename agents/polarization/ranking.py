"""Compares a ranking with the true one. Both list distinct items, the first ranked highest."""

from collections.abc import Sequence
from statistics import correlation


def recall_at(truth: Sequence[str], ranking: Sequence[str], k: int) -> float:
    """The share of the true top k that is in the ranking's top k."""
    return len(set(truth[:k]) & set(ranking[:k])) / len(truth[:k])


def rank_correlation(truth: Sequence[str], ranking: Sequence[str]) -> float | None:
    """Spearman's, which is Pearson's on ranks, over the items in both. None if there are fewer than two."""
    known = set(truth)
    ranks = {item: rank for rank, item in enumerate(item for item in ranking if item in known)}
    given = [ranks[item] for item in truth if item in ranks]
    return correlation(range(len(given)), given) if len(given) > 1 else None


def rank_biased_overlap(a: Sequence[str], b: Sequence[str], p: float = 0.9) -> float:
    """Extrapolated RBO (Webber, Moffat and Zobel, 2010), for lists of equal or unequal length.

    >>> round(rank_biased_overlap("abc", "abc"), 9), rank_biased_overlap("abc", "xyz")
    (1.0, 0.0)
    """
    short, long = (a, b) if len(a) <= len(b) else (b, a)
    in_short: set[str] = set()
    in_long: set[str] = set()
    overlap, total, agreement = 0, 0.0, 0.0
    at_short_end = 0
    for depth, item in enumerate(long, 1):
        in_long.add(item)
        overlap += item in in_short
        if depth <= len(short):
            in_short.add(short[depth - 1])
            overlap += short[depth - 1] in in_long
            at_short_end = overlap
        # The short list's unseen items are taken to agree as often as its seen ones did.
        agreement = (overlap + at_short_end * max(0, depth - len(short)) / len(short)) / depth
        total += (1 - p) * p ** (depth - 1) * agreement
    return total + agreement * p ** len(long)
