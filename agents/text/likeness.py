"""The cheap measures of how alike two sentences are. Queries use them, so they import no model or NumPy."""

from collections.abc import Collection, Hashable, Set
from math import sqrt
from operator import mul


def overlap(ours: Set[Hashable], theirs: Collection[Hashable]) -> float:
    """The share of the shorter sentence's distinct words that the other has."""
    return len(ours & frozenset(theirs)) / max(1, min(len(ours), len(theirs)))


def cosine(first: bytes, second: bytes) -> float:
    """The cosine of two packed vectors, or 0 if one is empty."""
    a, b = (memoryview(vector).cast("b").tolist() for vector in (first, second))
    product: int = sum(map(mul, a, b))
    return product and product / sqrt(sum(map(mul, a, a)) * sum(map(mul, b, b)))
