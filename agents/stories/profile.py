"""A document or a story as weighted terms in several views, a sentence vector and a place in time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from agents.core.documents import Document
from agents.stories.corpus import Frequencies
from agents.stories.records import features_of
from agents.stories.vectors import ENTRY, vector_of
from agents.text.encoder import SCALE, packed, unpacked
from agents.text.vectors import Floats, Ids

T = TypeVar("T")

BODY, LEAD, NAMES, HOLDERS = range(4)  # the rows of `Profile.weights`
MAX_TERMS, KEYS = 160, 48
FILTER_BITS = 2**12


@dataclass(slots=True)
class Profile:
    lang: str
    terms: Ids  # ascending
    # For each term: its weight in the whole text, in the title and lead, and as a name, each summed
    # over the documents; and how many of them hold it.
    weights: Floats
    size: int  # documents
    first: int
    last: int
    centre: int  # their mean time
    dated: bool
    vector: bytes  # the mean of their sentence vectors; empty unless they all have one
    keys: list[int] = field(default_factory=list)  # set by `trimmed`: its key terms, the best first

    @property
    def length(self) -> float:
        """The mean number of terms in one of its documents."""
        return float(self.weights[HOLDERS].sum()) / self.size

    def find(self, terms: Ids) -> tuple[Ids, Ids]:
        """For the terms that it shares with `terms`: their indexes in `terms`, and in its own."""
        # Most are ruled out by a look at their last bits, which is far quicker than a search.
        bloom_filter = np.zeros(FILTER_BITS, np.bool_)
        bloom_filter[self.terms & (FILTER_BITS - 1)] = True
        likely = bloom_filter[terms & (FILTER_BITS - 1)].nonzero()[0]
        places = np.minimum(self.terms.searchsorted(terms[likely]), len(self.terms) - 1)
        found = self.terms[places] == terms[likely]
        return likely[found], places[found]

    def plus(self, other: "Profile", frequencies: Frequencies) -> "Profile":
        terms, places = np.unique(np.concatenate((self.terms, other.terms)), return_inverse=True)
        weights = np.zeros((len(self.weights), len(terms)))
        weights[:, places[: len(self.terms)]] = self.weights
        weights[:, places[len(self.terms) :]] += other.weights
        # A time of arrival says nothing beside a real date.
        timed = [profile for profile in (self, other) if profile.dated] or [self, other]
        return Profile(
            self.lang,
            terms,
            weights,
            self.size + other.size,
            min(profile.first for profile in timed),
            max(profile.last for profile in timed),
            sum(profile.centre * profile.size for profile in timed) // sum(profile.size for profile in timed),
            timed[0].dated,
            self._mean_vector(other),
        ).trimmed(frequencies)

    def trimmed(self, frequencies: Frequencies) -> "Profile":
        salience = self.weights[BODY] + 0.3 * self.weights[LEAD] + 0.2 * self.weights[NAMES]
        ranked = np.argsort(-salience * frequencies.idf(self.terms, self.lang), kind="stable")
        kept, keys = np.sort(ranked[:MAX_TERMS]), self.terms[ranked[:KEYS]].tolist()
        return replace(self, terms=self.terms[kept], weights=self.weights[:, kept], keys=keys)

    def _mean_vector(self, other: "Profile") -> bytes:
        if not (self.vector and other.vector):
            return b""
        total = unpacked(self.vector) * self.size + unpacked(other.vector) * other.size
        return packed(total / (SCALE * (self.size + other.size)))


def without(items: Sequence[T], indexes: Sequence[int]) -> list[T]:
    skipped = set(indexes)
    return [item for i, item in enumerate(items) if i not in skipped]


def headline_terms(document: Document) -> list[str]:
    return document.title.terms if document.title else []


def profile_of(document: Document, boilerplate: Sequence[int]) -> Profile:
    """A document's profile, with all its terms."""
    features = features_of(document)
    vector = features.vector
    if boilerplate:
        text = [term for sentence in without(document.sentences, boilerplate) for term in sentence.terms]
        vector = vector_of(headline_terms(document), text, features.name_terms, document.lang)
    entries = np.frombuffer(vector, ENTRY)
    terms, weights = entries["term"].astype(np.int64), np.ones((4, len(entries)))
    weights[:HOLDERS] = entries["weights"].T
    time = document.time
    return Profile(document.lang, terms, weights, 1, time, time, time, document.dated, document.vector)
