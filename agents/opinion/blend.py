"""The English sentiment model: its n-grams, and word vectors, which carry over better to later years."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from agents.text.classifier import Classifier, Model
from agents.text.word_vectors import word_vectors

# A row for each sentiment: the weights of the summed word vectors, and then the bias.
VECTOR_WEIGHTS = Path(__file__).parent / "models" / "en_vectors.npy"
VECTOR_SHARE = 0.35


class BlendedClassifier(Classifier):
    def __init__(self, model: Model, cache_folder: Path) -> None:
        super().__init__(model)
        self._vectors, self._weights = word_vectors(cache_folder), np.load(VECTOR_WEIGHTS)

    def logits(self, text: str, extra: Iterable[str] = ()) -> list[float]:
        by_vectors = (self._weights[:, :-1] @ self._vectors.summed(text) + self._weights[:, -1]).tolist()
        pairs = zip(super().logits(text, extra), by_vectors, strict=True)
        return [(1 - VECTOR_SHARE) * by_ngrams + VECTOR_SHARE * other for by_ngrams, other in pairs]
