"""The arithmetic of term vectors, held as a matrix with a row for each text."""

from collections.abc import Collection, Mapping, Sequence
from itertools import repeat
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float64]


def term_ids(terms: Collection[str], lang: str) -> Ids:
    """A hash of each term with its language, since one spelling is not equally rare in two languages."""
    return np.fromiter(map(crc32, map(str.encode, terms), repeat(crc32(lang.encode()))), np.int64, len(terms))


def damped(counts: Floats) -> Floats:
    """Sublinear term frequency: 1 + log tf, and 0 for an absent term."""
    return np.asarray((counts > 0) + np.log(np.maximum(counts, 1)))


def unit_rows(weights: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt((weights * weights).sum(axis=1, keepdims=True))
    return np.asarray(weights / np.where(lengths > 0, lengths, 1))


def cosines(texts: Sequence[Sequence[str]], weights: Mapping[str, float]) -> Floats:
    """The cosine of each pair of texts, given as lists of distinct terms. A term weighs 1 by default."""
    columns: dict[str, int] = {}
    places = [columns.setdefault(term, len(columns)) for terms in texts for term in terms]
    present = np.zeros((len(texts), len(columns)))
    present[np.repeat(np.arange(len(texts)), [len(terms) for terms in texts]), places] = 1
    vectors = unit_rows(present * [weights.get(term, 1.0) for term in columns])
    # Rounded, so that ties fall the same way whichever routine multiplied the matrices.
    return (vectors @ vectors.T).round(9)
