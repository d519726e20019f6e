"""An article's words, as small sparse vectors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from math import log

import numpy as np
from numpy.typing import NDArray

from agents.developments.records import Terms
from agents.text.vectors import term_ids

SLOTS = 2**16
MAX_TERMS = 400
Floats = NDArray[np.float32]


def weighted(sentences: Sequence[Sequence[str]], idf: Mapping[str, float]) -> dict[str, float]:
    """TF-IDF of the terms, and the mean IDF of each two in a row, which catches shared quotations."""
    counts = Counter(chain.from_iterable(sentences))
    rarity = {term: idf.get(term, 1) for term in counts}
    weights = rarity | {term: (1 + log(count)) * rarity[term] for term, count in counts.items() if count > 1}
    weights |= {f"{a} {b}": (rarity[a] + rarity[b]) / 2 for terms in sentences for a, b in pairwise(terms)}
    return weights


def hashed(weights: Mapping[str, float]) -> tuple[NDArray[np.uint16], Floats]:
    """The heaviest terms' slots, each once, and their weights."""
    values = np.fromiter(weights.values(), np.float64, len(weights))
    heaviest = (-values).argsort(kind="stable")[:MAX_TERMS]
    slots, first = np.unique((term_ids(weights, "")[heaviest] % SLOTS).astype("<u2"), return_index=True)
    return slots, values[heaviest[first]].astype(np.float32)


def stored(slots: NDArray[np.uint16], weights: Floats) -> Terms:
    return Terms(slots.tobytes(), weights.astype("<f2").tobytes())


def present(terms: Iterable[str]) -> Terms:
    return stored(*hashed(dict.fromkeys(terms, 1.0)))


def slots_of(terms: Terms) -> NDArray[np.uint16]:
    return np.frombuffer(terms.slots, "<u2")


def holders(slots: NDArray[np.uint16], others: Sequence[Terms]) -> NDArray[np.int64]:
    """How many of the others have each slot."""
    table = np.zeros(SLOTS, np.uint8)
    for other in others:
        table[slots_of(other)] += 1
    return table[slots].astype(np.int64)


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
