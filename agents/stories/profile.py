"""A document or a story as weighted terms in several views, with its place in time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from agents.records.documents import Document
from agents.stories.corpus import Frequencies
from agents.stories.fingerprints import Floats, Ids, term_ids
from agents.stories.records import StoriesReading

T = TypeVar("T")

BODY, LEAD, NAMES, HOLDERS = range(4)  # the rows of `Profile.weights`
MAX_TERMS, KEYS = 160, 48
LEAD_TERMS = 40
SCALE = 1000  # weights are whole numbers, so that a stored profile is exactly the one in memory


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
    keys: list[int] = field(
        default_factory=list
    )  # once it is trimmed: its most telling terms, the best first

    @property
    def length(self) -> float:
        """The terms in one of its documents."""
        return float(self.weights[HOLDERS].sum()) / self.size

    def places(self, terms: Ids) -> Ids:
        """The index of each of these terms; of some other term, for one that it lacks."""
        return np.minimum(np.searchsorted(self.terms, terms), len(self.terms) - 1)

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
        ).trimmed(frequencies)

    def trimmed(self, frequencies: Frequencies) -> "Profile":
        salience = self.weights[BODY] + 0.3 * self.weights[LEAD] + 0.2 * self.weights[NAMES]
        ranked = np.argsort(-salience * frequencies.idf(self.terms, self.lang), kind="stable")
        kept, keys = np.sort(ranked[:MAX_TERMS]), self.terms[ranked[:KEYS]].tolist()
        return replace(self, terms=self.terms[kept], weights=self.weights[:, kept], keys=keys)


def reading_of(document: Document) -> StoriesReading:
    assert document.readings.stories is not None
    return document.readings.stories


def without(items: Sequence[T], indexes: Sequence[int]) -> list[T]:
    skipped = set(indexes)
    return [item for i, item in enumerate(items) if i not in skipped]


def headline_terms(document: Document) -> list[str]:
    return document.title.terms if document.title else []


def profile_of(document: Document, boilerplate: Sequence[int]) -> Profile:
    """Untrimmed."""
    reading, title = reading_of(document), headline_terms(document)
    text = list(chain.from_iterable(sentence.terms for sentence in without(document.sentences, boilerplate)))
    if document.kind == "tweet":
        text = [term.lstrip("#") for term in text if term != "rt" and not term.startswith(("@", "http"))]
    elif document.title and [s.text for s in document.sentences] == [document.title.text]:
        text = []
    counts = Counter(chain(title, text))
    lead = Counter(chain(title, title, islice(text, LEAD_TERMS)))  # its terms are the first of `counts`
    named = set(reading.name_terms)
    weights = np.zeros((4, len(counts)))
    weights[BODY] = 1 + np.log(np.fromiter(counts.values(), np.float64, len(counts)))
    weights[LEAD, : len(lead)] = 1 + np.log(np.fromiter(lead.values(), np.float64, len(lead)))
    weights[NAMES] = weights[BODY] * np.fromiter(map(named.__contains__, counts), np.bool_, len(counts))
    weights = np.rint(weights * (SCALE / np.sqrt((weights * weights).sum(axis=1, keepdims=True) + 1e-9)))
    weights[HOLDERS] = 1
    terms, places = np.unique(term_ids(counts, document.lang), return_index=True)
    time = document.time
    return Profile(document.lang, terms, weights[:, places], 1, time, time, time, document.dated)
