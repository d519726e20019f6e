"""A Bloom filter of an article's pairs of terms, so that most comparisons need not read the article."""

from collections.abc import Iterable

import numpy as np

from agents.core.documents import Sentence
from agents.text.vectors import Ids, term_ids

BITS = 4093  # a prime, so that every bit of a pair counts
_MIXER = 1_000_003


def bits_of(sentences: Iterable[Sentence]) -> Ids:
    """The bit of each distinct pair."""
    pairs = np.sort(_pairs(sentences))  # `np.unique` takes several times as long
    places: Ids = pairs[np.diff(pairs, prepend=-1) != 0] % BITS
    return places


def bloom_filter_of(sentences: Iterable[Sentence]) -> bytes:
    bits = np.zeros(BITS, np.bool_)
    bits[_pairs(sentences) % BITS] = True
    return np.packbits(bits).tobytes()


def surely_absent(places: Ids, bloom_filter: bytes) -> int:
    """A lower bound on how many of the pairs are missing from the filter's article."""
    return len(places) - int(np.unpackbits(np.frombuffer(bloom_filter, np.uint8))[places].sum())


def _pairs(sentences: Iterable[Sentence]) -> Ids:
    """A hash of each two terms in a row. A sentence's first term pairs with nothing."""
    terms: list[str] = []
    for sentence in sentences:
        terms.append("")
        terms += sentence.terms
    ids = term_ids(terms, "")
    pairs: Ids = (ids[:-1] * _MIXER + ids[1:])[ids[1:] != 0]
    return pairs
