"""A document or a story as weighted terms in several views, a sentence vector and a place in time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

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
    _length: float | None = field(init=False, default=None)

    @property
    def length(self) -> float:
        """The mean number of terms in one of its documents."""
        if self._length is None:
            self._length = float(np.add.reduce(self.weights[HOLDERS])) / self.size
        return self._length

    def find(self, terms: Ids) -> tuple[Ids, Ids]:
        """For the terms that it shares with `terms`: their indexes in `terms`, and in its own."""
        if not len(self.terms):
            return self.terms, self.terms
        places = self.terms.searchsorted(terms)
        shared = (self.terms.take(places, mode="clip") == terms).nonzero()[0]
        return shared, places[shared]

    def plus(self, other: "Profile", frequencies: Frequencies) -> "Profile":
        both = np.sort(np.concatenate((self.terms, other.terms)))
        terms = np.concatenate((both[:1], both[1:][both[1:] != both[:-1]]))
        weights = np.zeros((len(self.weights), len(terms)))
        weights[:, terms.searchsorted(self.terms)] = self.weights
        weights[:, terms.searchsorted(other.terms)] += other.weights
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
        ranked = (-salience * frequencies.idf(self.terms, self.lang)).argsort(kind="stable")
        terms, weights, keys = self.terms, self.weights, self.terms[ranked[:KEYS]].tolist()
        if len(terms) > MAX_TERMS:
            kept = np.sort(ranked[:MAX_TERMS])
            terms, weights = terms[kept], weights.take(kept, axis=1)
        times = self.first, self.last, self.centre
        return Profile(self.lang, terms, weights, self.size, *times, self.dated, self.vector, keys)

    def _mean_vector(self, other: "Profile") -> bytes:
        if not (self.vector and other.vector):
            return b""
        total = unpacked(self.vector) * self.size + unpacked(other.vector) * other.size
        return packed(total / (SCALE * (self.size + other.size)))


def without(items: Sequence[T], indexes: Sequence[int]) -> list[T]:
    skipped = set(indexes)
    return [item for i, item in enumerate(items) if i not in skipped] if skipped else list(items)


def headline_terms(document: Document) -> list[str]:
    return document.title.terms if document.title else []


class PackedProfile(NamedTuple):
    """One document's profile, with all its terms, in a quarter of the memory."""

    lang: str
    entries: bytes  # see `vectors.py`
    time: int
    dated: bool
    vector: bytes

    @classmethod
    def of(cls, document: Document, boilerplate: Sequence[int]) -> "PackedProfile":
        features = features_of(document)
        entries = features.vector
        if boilerplate or (not entries and document.kind == "article"):
            text = [term for sentence in without(document.sentences, boilerplate) for term in sentence.terms]
            entries = vector_of(headline_terms(document), text, features.name_terms, document.lang)
        return cls(document.lang, entries, document.time, document.dated, document.vector)

    def unpacked(self) -> Profile:
        entries, time = np.frombuffer(self.entries, ENTRY), self.time
        terms, weights = entries["term"].astype(np.int64), np.empty((4, len(entries)))
        weights[:HOLDERS], weights[HOLDERS] = entries["weights"].T, 1
        return Profile(self.lang, terms, weights, 1, time, time, time, self.dated, self.vector)


def profile_of(document: Document, boilerplate: Sequence[int]) -> Profile:
    return PackedProfile.of(document, boilerplate).unpacked()
