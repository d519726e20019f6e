"""Compares sentences in three steps, each dearer than the last: words, vectors and the entailment model."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from agents.text.encoder import encoder, packed
from agents.text.entailment import Verdict, entailment_model
from agents.text.likeness import cosine
from agents.text.word_vectors import Vector, word_vectors

MAX_CHARACTERS = 400  # of a sentence that is encoded


class Cascade:
    """The models' work for one record. Its budgets count calls and not time, so results are repeatable."""

    def __init__(self, cache_folder: Path, *, vectors: int, verdicts: int) -> None:
        self._folder, self._most_vectors, self.verdicts_left = cache_folder, vectors, verdicts
        self._vectors: dict[str, bytes] = {}

    def vector(self, text: str) -> bytes:
        """The sentence's packed vector, which is empty if the budget is spent."""
        if text not in self._vectors and len(self._vectors) < self._most_vectors:
            self._vectors[text] = _vector(self._folder, text)
        return self._vectors.get(text, b"")

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two sentences, or 0 if the budget is spent."""
        return cosine(self.vector(first), self.vector(second))

    def rough_similarity(self, first: str, second: str) -> float:
        """An estimate of the `similarity` from word vectors, which is so cheap that it has no budget."""
        return float(_rough_vector(self._folder, first) @ _rough_vector(self._folder, second))

    def nearest(self, text: str, candidates: Sequence[str]) -> int:
        """The index of the candidate that is nearest in meaning. A lone candidate costs nothing."""
        if len(candidates) == 1:
            return 0
        return max(range(len(candidates)), key=lambda i: self.rough_similarity(text, candidates[i]))

    def judge(self, premises: Collection[str], hypothesis: str) -> Verdict | None:
        """What the premises together say of the hypothesis, or None if the budget is spent."""
        if not self.verdicts_left:
            return None
        self.verdicts_left -= 1
        return entailment_model(self._folder).judge(" ".join(premises), hypothesis)


@lru_cache(1024)  # an article's story and all its watches ask about the same sentences
def _vector(cache_folder: Path, text: str) -> bytes:
    return packed(encoder(cache_folder).encode(text[:MAX_CHARACTERS]))


@lru_cache(1024)
def _rough_vector(cache_folder: Path, text: str) -> Vector:
    return word_vectors(cache_folder).encode(text)
