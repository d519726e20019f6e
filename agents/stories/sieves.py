"""An article's terms as a small bit set, so that most comparisons need not read the article."""

from collections.abc import Iterable

import numpy as np

from agents.records.documents import Sentence
from agents.stories.fingerprints import Ids, term_ids

BITS = 4096


def places_of(sentences: Iterable[Sentence]) -> Ids:
    """The bit of each distinct term."""
    return term_ids(set[str]().union(*(sentence.terms for sentence in sentences)), "") % BITS


def sieve_of(sentences: Iterable[Sentence]) -> bytes:
    bits = np.zeros(BITS, np.bool_)
    bits[places_of(sentences)] = True
    return np.packbits(bits).tobytes()


def surely_absent(places: Ids, sieve: bytes) -> int:
    """At least this many of the terms are not in the sieve's article."""
    return len(places) - int(np.unpackbits(np.frombuffer(sieve, np.uint8))[places].sum())
