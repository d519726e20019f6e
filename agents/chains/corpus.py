"""Articles' word counts, for building and scoring chains across stories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from agents.chains.coherence import Bags
from agents.chains.minedge import Matrix
from agents.chains.profiles import MAX_WORDS, MIN_IDF, UNSEEN_ARTICLES, Profile
from agents.core.identity import DocRef
from agents.text.vectors import damped


@dataclass(frozen=True, slots=True)
class Entry:
    ref: DocRef
    time: int
    story: str
    headline: str
    url: str | None
    duplicate: bool
    words: np.typing.NDArray[np.int32]  # places in the vocabulary
    counts: np.typing.NDArray[np.int32]


class Vocabulary:
    """Numbers the words. It only grows, so a `Corpus` that was made earlier can go on using it."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.numbers: dict[str, int] = {}

    def encode(self, counts: Mapping[str, int]) -> tuple[np.typing.NDArray[np.int32], ...]:
        for word in counts:
            if word not in self.numbers:
                self.numbers[word] = len(self.words)
                self.words.append(word)
        numbers = np.fromiter(map(self.numbers.__getitem__, counts), np.int32, len(counts))
        return numbers, np.fromiter(counts.values(), np.int32, len(counts))


class Corpus:
    """A fixed set of articles, in event time. An article is identified by its index in `entries`."""

    def __init__(self, entries: Sequence[Entry], vocabulary: Vocabulary) -> None:
        self.entries = sorted(entries, key=lambda entry: entry.time)
        self.vocabulary = vocabulary
        self.times = np.array([entry.time for entry in self.entries], dtype=np.int64)
        self.originals = np.flatnonzero([not entry.duplicate for entry in self.entries])
        none = np.zeros(0, np.int32)
        self.counts = sparse.csr_array(
            (
                np.concatenate([none, *(entry.counts for entry in self.entries)]),
                np.concatenate([none, *(entry.words for entry in self.entries)]),
                np.cumsum([0, *(len(entry.words) for entry in self.entries)], dtype=np.int32),
            ),
            shape=(len(self.entries), len(vocabulary.words)),
        )
        articles_with = np.bincount(self.counts[self.originals].indices, minlength=self.counts.shape[1])
        idf = np.log((len(self.originals) + UNSEEN_ARTICLES) / np.maximum(articles_with, 1))
        self._idf = np.maximum(idf, MIN_IDF)

    @cached_property
    def weights(self) -> sparse.csr_array:
        """Articles × words, by (1 + log tf) · idf, in rows of length 1."""
        weights = self.counts.astype(np.float32)
        weights.data = (damped(weights.data) * self._idf[weights.indices]).astype(np.float32)
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return weights

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, entry in enumerate(self.entries):
            places.setdefault(entry.ref.id, []).append(place)
        return places

    def find(self, name: str | DocRef) -> list[int]:
        """The articles that a user may mean by a reference, an id, `SOURCE:ID` or a URL."""
        if isinstance(name, DocRef):
            return [at for at in self._places.get(name.id, ()) if self.entries[at].ref == name]
        if name in self._places:
            return self._places[name]
        colons = (at for at, character in enumerate(name) if character == ":")
        found = [place for at in colons for place in self.find(DocRef(name[:at], name[at + 1 :]))]
        return found or [at for at, entry in enumerate(self.entries) if entry.url == name]

    def similarity_to(self, articles: Sequence[int]) -> Matrix:
        """Every article's mean cosine with these."""
        return np.asarray(self.weights @ self.weights[list(articles)].mean(axis=0), dtype=float)

    def profile(self, article: int) -> Profile:
        entry = self.entries[article]
        weights = damped(entry.counts.astype(float)) * self._idf[entry.words]
        top = np.argsort(-weights, kind="stable")[:MAX_WORDS]
        words = [self.vocabulary.words[number] for number in entry.words[top].tolist()]
        return Profile(words, entry.counts[top].tolist(), np.rint(10 * weights[top]).astype(int).tolist())

    def bags(self, articles: Sequence[int]) -> Bags:
        return Bags.of([self.profile(article) for article in articles])
