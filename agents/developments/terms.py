"""An article's words, as small sparse vectors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from math import log

import numpy as np
from numpy.typing import NDArray

from agents.developments.records import Terms
from agents.text.vectors import term_ids

SLOTS = 2**16
MAX_TERMS = 400
Floats = NDArray[np.float32]
_ONE = np.array(1, "<f2").tobytes()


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
    slots = term_ids(weights, "")[heaviest].astype("<u2")  # the cast keeps the remainder by `SLOTS`
    order = slots.argsort(kind="stable")
    order = order[_starts_run(slots[order])]
    return slots[order], values[heaviest[order]].astype(np.float32)


def _starts_run(slots: NDArray[np.uint16]) -> NDArray[np.bool_]:
    """Whether each differs from the one before. `np.unique` takes several times as long."""
    starts = np.ones(len(slots), np.bool_)
    starts[1:] = slots[1:] != slots[:-1]
    return starts


def stored(slots: NDArray[np.uint16], weights: Floats) -> Terms:
    return Terms(slots.tobytes(), weights.astype("<f2").tobytes())


def present(terms: Iterable[str]) -> Terms:
    slots = term_ids(list(dict.fromkeys(terms))[:MAX_TERMS], "").astype("<u2")
    slots.sort()
    slots = slots[_starts_run(slots)]
    return Terms(slots.tobytes(), _ONE * len(slots))


def slots_of(terms: Terms) -> NDArray[np.uint16]:
    return np.frombuffer(terms.slots, "<u2")


def holders(slots: NDArray[np.uint16], others: Sequence[Terms]) -> NDArray[np.int64]:
    """How many of the others have each slot."""
    theirs = np.sort(np.frombuffer(b"".join([other.slots for other in others]), "<u2"))
    return theirs.searchsorted(slots, "right") - theirs.searchsorted(slots)


def dots(ours: Terms, others: Sequence[Terms]) -> NDArray[np.float64]:
    """The dot product with each of the others."""
    table = np.zeros(SLOTS, np.float16)
    table.put(slots_of(ours), np.frombuffer(ours.weights, "<f2"))
    slots = [other.slots for other in others]
    found = table.take(np.frombuffer(b"".join(slots), "<u2"))
    shared = (found.view(np.uint16) != 0).nonzero()[0]
    theirs = np.frombuffer(b"".join([other.weights for other in others]), "<f2")[shared]
    ends = np.fromiter(accumulate(map(len, slots)), np.intp, len(slots))  # in bytes, two for each slot
    products = np.multiply(found[shared], theirs, dtype=float)
    return np.bincount(ends.searchsorted(2 * shared, "right"), products, len(others)).astype(float)


def sketch(slots: NDArray[np.uint16], weights: Floats, size: int) -> NDArray[np.float64]:
    """A short unit vector whose cosines are roughly those of the terms (the hashing trick)."""
    signed = np.where(slots < SLOTS // 2, weights, -weights)
    vector: NDArray[np.float64] = np.bincount(slots % size, signed, size).astype(float)
    vector /= np.linalg.norm(vector) or 1
    return vector
