"""An article's words, as small sparse vectors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise
from math import log
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from agents.developments.records import Terms

SLOTS = 2**16
MAX_TERMS = 400
Floats = NDArray[np.float32]


def weighted(sentences: Sequence[Sequence[str]], idf: Mapping[str, float]) -> dict[str, float]:
    """TF-IDF of the terms, and the mean IDF of each two in a row, which catches shared quotations."""
    counts = Counter(term for terms in sentences for term in terms)
    weights = {term: (1 + log(count)) * idf.get(term, 1) for term, count in counts.items()}
    for terms in sentences:
        weights |= {f"{a} {b}": (idf.get(a, 1) + idf.get(b, 1)) / 2 for a, b in pairwise(terms)}
    return weights


def hashed(weights: Mapping[str, float]) -> tuple[NDArray[np.uint16], Floats]:
    """The heaviest terms' slots, each once, and their weights."""
    heaviest = nlargest(MAX_TERMS, weights, key=weights.__getitem__)
    slots, first = np.unique(
        np.array([crc32(t.encode()) % SLOTS for t in heaviest], "<u2"), return_index=True
    )
    return slots, np.array([weights[term] for term in heaviest], np.float32)[first]


def stored(slots: NDArray[np.uint16], weights: Floats) -> Terms:
    return Terms(slots.tobytes(), weights.astype("<f2").tobytes())


def present(terms: Iterable[str]) -> Terms:
    return stored(*hashed(dict.fromkeys(terms, 1.0)))


def slots_of(terms: Terms) -> NDArray[np.uint16]:
    return np.frombuffer(terms.slots, "<u2")


def dots(ours: Terms, others: Sequence[Terms]) -> NDArray[np.float64]:
    """The dot product with each of the others."""
    table = np.zeros(SLOTS, np.float16)
    table[slots_of(ours)] = np.frombuffer(ours.weights, "<f2")
    found = table.take(np.frombuffer(b"".join(other.slots for other in others), "<u2"))
    shared = np.flatnonzero(found.view(np.uint16) != 0)
    theirs = np.frombuffer(b"".join(other.weights for other in others), "<f2")[shared]
    owners = np.cumsum([len(other.slots) // 2 for other in others]).searchsorted(shared, "right")
    return np.bincount(owners, found[shared].astype(float) * theirs, len(others)).astype(float)


def sketch(slots: NDArray[np.uint16], weights: Floats, size: int) -> NDArray[np.float64]:
    """A short unit vector whose cosines are roughly those of the terms (the hashing trick)."""
    signed = np.where(slots < SLOTS // 2, weights, -weights)
    vector: NDArray[np.float64] = np.bincount(slots % size, signed, size).astype(float)
    vector /= np.linalg.norm(vector) or 1
    return vector
