"""The tokens of several texts in one row of numbers, as the networks take them."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from agents.intake.fast.graph import Ints
from agents.intake.fast.lexicon import Lexicon
from agents.intake.languages.language import Word
from agents.intake.layout import blocks
from agents.intake.sentences import capped, punctuated, runs_on


class Tokenized(NamedTuple):
    text: str
    numbers: list[int]
    words: list[str]
    starts: list[int]
    gaps: dict[int, int]  # the number of the line break that follows a token
    firsts: list[int]  # the tokens known to start a sentence
    joined: list[bool]  # whether each token's sentence must go on, unless one of `firsts` follows


def tokenized(text: str, lexicon: Lexicon, *, for_parser: bool) -> Tokenized:
    numbers: list[int] = []
    gaps, firsts = {}, []
    for block in blocks(text):
        firsts.append(len(numbers))
        numbers += lexicon.tokenize(text[block.start : block.end])
        if block.gap:
            gaps[len(numbers) - 1] = lexicon.number(Word(block.gap, ""))
    words = list(map(lexicon.texts.__getitem__, numbers))
    starts, end, find = [], 0, text.index
    for word in words:
        starts.append(start := find(word, end))
        end = start + len(word)
    firsts += punctuated(words, starts, only_sure=for_parser)
    joined = list(map(runs_on, words)) if for_parser else [True] * len(words)
    return Tokenized(text, numbers, words, starts, gaps, capped(firsts, len(words)), joined)


class Batch:
    """A row holds a token, a line break (the models expect to see those) or padding between texts.

    Tokens are counted through all the texts, and `rows` has each one's row.
    """

    def __init__(self, texts: list[Tokenized], padding: int) -> None:
        lengths = [len(text.words) for text in texts]
        self.offsets: list[int] = np.cumsum([0, *lengths]).tolist()
        placed = list(zip(texts, self.offsets, strict=False))
        broken = np.array([offset + token for text, offset in placed for token in text.gaps], np.int64)
        steps = np.ones(self.offsets[-1], np.int64)
        steps[broken + 1] += 1
        steps[self.offsets[1:-1]] += padding
        self.rows = steps.cumsum()

        self.words, self.spaced = np.zeros((2, self.rows[-1] + 2), np.int64)
        self.words[self.rows] = _concatenated(text.numbers for text in texts)
        self.words[self.rows[broken] + 1] = [number for text in texts for number in text.gaps.values()]
        starts = _concatenated(text.starts for text in texts)
        sizes = _concatenated(map(len, text.words) for text in texts)
        self.spaced[self.rows[:-1]] = (starts[1:] > (starts + sizes)[:-1]) & (steps[1:] == 1)

        # The stretches that are parsed side by side.
        self.firsts = self.rows[[offset + first for text, offset in placed for first in text.firsts]]
        stops = np.union1d(self.firsts, np.flatnonzero(self.words == 0))
        self.ends = stops[stops.searchsorted(self.firsts, "right")]
        # The rows at which the parser may not start a sentence.
        self.joined = np.zeros(len(self.words), bool)
        self.joined[self.rows + 1] = _concatenated(text.joined for text in texts)
        self.joined[stops] = False

    def places(self) -> Ints:
        """Each row's place among the tokens of its own text, or -1 if it holds no token."""
        places = np.full(len(self.words), -1)
        places[self.rows] = np.arange(len(self.rows)) - np.repeat(self.offsets[:-1], np.diff(self.offsets))
        return places


def _concatenated(parts: Iterable[Iterable[int]]) -> Ints:
    return np.fromiter(chain.from_iterable(parts), np.int64)
