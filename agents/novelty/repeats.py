"""Tells whether two lines of a summary say the same thing."""

from collections.abc import Callable
from functools import lru_cache

from agents.novelty.tables import Line
from agents.text.likeness import cosine, overlap

SAME_WORDS = 0.7  # the share of the shorter line's stems
# With this share, vectors decide. Sentences of one article share words without repeating each other.
SOME_WORDS, SOME_WORDS_OF_ONE_ARTICLE = 0.3, 0.55
SAME_MEANING = 0.7  # a cosine
# Lines whose rough cosine and weighted share of words add up to less seldom have the same meaning.
WORTH_ENCODING, WORDS_WEIGHT = 0.95, 0.6


def may_repeat(line: Line, other: Line) -> bool:
    """Whether the lines share enough words for their vectors to matter."""
    least = SOME_WORDS_OF_ONE_ARTICLE if line.document == other.document else SOME_WORDS
    return _shared(line, other) >= least and bool(line.denied) == bool(other.denied)


def worth_encoding(line: Line, other: Line, rough_similarity: Callable[[str, str], float]) -> bool:
    """Whether the lines are so alike that the encoder should compare them."""
    if not may_repeat(line, other):
        return False
    return rough_similarity(line.text, other.text) + WORDS_WEIGHT * _shared(line, other) >= WORTH_ENCODING


def repeats(line: Line, other: Line) -> bool:
    """Entailment cannot tell this, since each of two reports of one event adds details of its own."""
    if _tells_a_turn(line, other) or _tells_a_turn(other, line):
        return False
    if _shared(line, other) >= SAME_WORDS:
        return True
    comparable = bool(line.vector and other.vector) and may_repeat(line, other)
    return comparable and cosine(line.vector, other.vector) >= SAME_MEANING


def _tells_a_turn(line: Line, earlier: Line) -> bool:
    """By words and by vectors, "the strike ended" is all but the same as "the strike began"."""
    return line.change == "turn" and line.time > earlier.time and line.text != earlier.text


def _shared(line: Line, other: Line) -> float:
    return overlap(_stems(line.stems), _stems(other.stems))


@lru_cache(256)  # each candidate is compared with the same few lines
def _stems(joined: str) -> frozenset[str]:
    return frozenset(joined.split())
