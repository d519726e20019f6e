"""Articles' word counts, for building and scoring chains across stories."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from agents.chains.coherence import Bags
from agents.chains.entry import Entry
from agents.chains.minedge import Matrix
from agents.chains.profiles import MAX_WORDS, MIN_IDF, UNSEEN_ARTICLES, Profile
from agents.core.identity import DocRef
from agents.text.vectors import damped


class Corpus:
    """A fixed set of articles, in event time. An article is identified by its index in `entries`."""

    def __init__(self, entries: Sequence[Entry], spell: Callable[[Iterable[int]], Mapping[int, str]]) -> None:
        """`spell` gives the words that have some numbers."""
        self.entries = sorted(entries, key=lambda entry: entry.time)
        self._spell, self._profiles = spell, dict[int, Profile]()
        self.times = np.array([entry.time for entry in self.entries], dtype=np.int64)
        is_original = np.array([not entry.duplicate for entry in self.entries], np.float32)
        self.originals = np.flatnonzero(is_original)
        words = np.frombuffer(b"".join([entry.words for entry in self.entries]), np.int32)
        self.counts = sparse.csr_array(
            (
                np.frombuffer(b"".join([entry.counts for entry in self.entries]), np.int16),
                words,
                np.cumsum(
                    [0, *(len(entry.words) // words.itemsize for entry in self.entries)], dtype=np.int32
                ),
            ),
            shape=(len(self.entries), words.max(initial=0) + 1),
        )
        articles_with = (is_original @ self._filled(np.ones(len(words), np.float32))).astype(int)
        idf = np.log((len(self.originals) + UNSEEN_ARTICLES) / np.maximum(articles_with, 1))
        self._idf = np.maximum(idf, MIN_IDF)

    def weights(self, articles: Sequence[int]) -> sparse.csr_array:
        """These articles × words, by (1 + log tf) · idf, in rows of length 1."""
        frequencies, lengths = self._damped
        weights = frequencies[list(articles)]
        weights.data *= self._idf[weights.indices] / np.repeat(
            lengths[list(articles)], np.diff(weights.indptr)
        )
        return weights

    @cached_property
    def _damped(self) -> tuple[sparse.csr_array, Matrix]:
        """1 + log tf, and each row's length once it is weighted. Weighting every row would take longer."""
        values = np.log(self.counts.data, dtype=np.float32)
        values += 1
        lengths = np.sqrt(self._filled(values * values) @ (self._idf**2).astype(np.float32))
        return self._filled(values), np.maximum(lengths, 1e-9)

    def _filled(self, values: np.typing.NDArray[np.float32]) -> sparse.csr_array:
        """`counts`, with other values."""
        return sparse.csr_array((values, self.counts.indices, self.counts.indptr), self.counts.shape)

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
        frequencies, lengths = self._damped
        mean = self.weights(articles).mean(axis=0) * self._idf
        return np.asarray(frequencies @ mean.astype(np.float32) / lengths, dtype=float)

    def bags(self, articles: Sequence[int]) -> Bags:
        new = {at: self._heaviest(self.entries[at]) for at in articles if at not in self._profiles}
        spelt = self._spell({number for numbers, _, _ in new.values() for number in numbers}) if new else {}
        for at, (numbers, counts, weights) in new.items():
            self._profiles[at] = Profile([spelt.get(number, "") for number in numbers], counts, weights)
        return Bags.of([self._profiles[at] for at in articles])

    def _heaviest(self, entry: Entry) -> tuple[list[int], list[int], list[int]]:
        """An article's `Profile`, with numbers for its words."""
        words, counts = np.frombuffer(entry.words, np.int32), np.frombuffer(entry.counts, np.int16)
        weights = damped(counts.astype(float)) * self._idf[words]
        top = np.argsort(-weights, kind="stable")[:MAX_WORDS]
        tenths = np.rint(10 * weights[top]).astype(int)
        return words[top].tolist(), counts[top].tolist(), tenths.tolist()
