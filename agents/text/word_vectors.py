"""Embeds a short English text from its words alone, at a small part of the encoder's cost.

It sums MiniLM's input embeddings, and a linear map takes the sum to where the encoder would put the text
(see training/cards/word_vectors.md). So the result can be compared with an article's sentence vector.
"""

import html
import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agents.text.encoder import input_embeddings, word_splitter

PROJECTION = Path(__file__).with_name("word_vectors.npy")
MAX_WORDS, MAX_LETTERS = 100, 40
_MARKUP = re.compile(r"https?:\S*|www\.\S+|@\w+|\bRT\b")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")  # splits #SkarvikFerry too

Vector = NDArray[np.float32]


def words_in(text: str) -> list[str]:
    """In lower case, without links and handles."""
    words = _WORD.findall(_MARKUP.sub(" ", html.unescape(text)))
    return [word[:MAX_LETTERS].lower() for word in words[:MAX_WORDS]]


class WordVectors:
    def __init__(self, cache_folder: Path) -> None:
        self._pieces = word_splitter(cache_folder)
        self._table, _, self._zero = input_embeddings(cache_folder)

    def summed(self, text: str) -> Vector:
        """The sum of the input embeddings, at unit length. All zeros for a text without words."""
        ids = [piece for word in words_in(text) for piece in self._pieces(word)]
        return _unit(self._table[ids].sum(axis=0, dtype=np.float32) - self._zero * len(ids))

    def encode(self, text: str) -> Vector:
        """An estimate of the encoder's unit vector."""
        return _unit(self.summed(text) @ _projection())


@cache
def word_vectors(cache_folder: Path) -> WordVectors:
    return WordVectors(cache_folder)


@cache
def _projection() -> Vector:
    matrix: Vector = np.load(PROJECTION).astype(np.float32)
    return matrix


def _unit(vector: Vector) -> Vector:
    return vector / np.float32(np.sqrt(vector @ vector) or 1)
