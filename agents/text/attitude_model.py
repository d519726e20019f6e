"""A pruned MiniLM that reads a clause, and says who is for or against whom. It is for English."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agents.text.clauses import Clause
from agents.text.encoder import input_embeddings, word_splitter
from agents.text.inference import load_model

MODEL_FILE = Path(__file__).with_name("attitudes.onnx")
START = 101  # the token that opens each input, and stands for the writer
MAX_PIECES = 4  # of one word
CACHED_CLAUSES = 2_000
SHARPNESS = 1.3  # a distilled model hedges, which would make too many tones neutral


class WordPieces:
    """The sentence encoder's tokens and their vectors. The model shares them, which halves its size."""

    def __init__(self, cache_folder: Path) -> None:
        self._of = word_splitter(cache_folder)
        self._table, self._scale, self._zero = input_embeddings(cache_folder)

    def encode(self, clause: Clause) -> tuple[list[int], tuple[int, int]]:
        """The clause's tokens, and the places of its two mentions among them."""
        tokens, starts = [START], []
        for word in clause.words:
            starts.append(len(tokens))
            tokens += self._of(word)[:MAX_PIECES]
        return tokens, (0 if clause.first is None else starts[clause.first], starts[clause.second])

    def vectors(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        found: NDArray[np.float32] = (self._table[tokens].astype(np.float32) - self._zero) * self._scale
        return found


class AttitudeModel:
    def __init__(self, cache_folder: Path) -> None:
        self._pieces = WordPieces(cache_folder)
        self._session = load_model(MODEL_FILE)
        self._read = lru_cache(CACHED_CLAUSES)(self._run)  # reprints and watches on one name repeat clauses

    def log_odds(self, clauses: Sequence[Clause]) -> NDArray[np.float32]:
        """For each clause, against no attitude: the first is for the second, against it, and the reverse."""
        found = [self._read(tuple(tokens), places) for tokens, places in map(self._pieces.encode, clauses)]
        return np.array(found, np.float32).reshape(-1, 4)

    def scores(self, clauses: Sequence[Clause]) -> NDArray[np.float32]:
        """From -1 to 1, in two columns: the first's attitude (or the tone) to the second, and the reverse."""
        odds = np.exp(SHARPNESS * self.log_odds(clauses))
        odds[[clause.first is None for clause in clauses], 2:] = 0
        found: NDArray[np.float32] = (odds[:, ::2] - odds[:, 1::2]) / (1 + odds.sum(axis=1, keepdims=True))
        return found

    def _run(self, tokens: tuple[int, ...], places: tuple[int, int]) -> NDArray[np.float32]:
        """A clause is read alone, so its result does not depend on what else is read."""
        inputs = {"vectors": self._pieces.vectors(np.array([tokens])), "places": np.array(places)}
        found: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return found


@cache
def attitude_model(cache_folder: Path) -> AttitudeModel:
    return AttitudeModel(cache_folder)
