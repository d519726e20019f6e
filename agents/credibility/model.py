"""The trained `opinion` and `bias` scores of a sentence (see training/cards/style.md)."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from operator import mul
from pathlib import Path

from agents.credibility.wording import Wording
from agents.text.linear import sigmoid

WEIGHTS = Path(__file__).parent / "data" / "style.npz"
# Words count for less in "she said that ...", where most of them are not the writer's.
ATTRIBUTED_WEIGHT = 0.6


def words_of(wording: Wording) -> list[str]:
    """A sentence's symbols, and whole hyphenated compounds, since "far-right" says more than its parts."""
    symbols = wording.symbols
    hyphens = [i for i in range(1, len(symbols) - 1) if symbols[i] == "-"] if "-" in symbols else []
    return symbols + ["".join(symbols[i - 1 : i + 2]) for i in hyphens]


def grammar_of(wording: Wording) -> list[str]:
    """A sentence's tags, and each pair of neighbouring tokens with content words reduced to their tags."""
    return [*wording.tags, *map(" ".join, pairwise(["^", *wording.shapes]))]


def scale_of(wording: Wording) -> float:
    """The value of each of a sentence's word and grammar features."""
    return (ATTRIBUTED_WEIGHT if wording.attributed else 1) / math.sqrt(len(wording.symbols) + 3)


def form_of(wording: Wording) -> tuple[float, float, float]:
    """The features of the sentence as a whole."""
    return 1.0, float(wording.attributed), math.log(len(wording.symbols) + 1) / 2


@dataclass(frozen=True)
class StyleModel:
    """Two linear models. A weight is `opinion + bias * 1j`, so that one sum serves both."""

    weights: dict[str, complex]
    form: list[complex]
    loaded: frozenset[str]  # words that take a side wherever they stand

    def score(self, wording: Wording) -> tuple[float, float]:
        features = dict.fromkeys(words_of(wording) + grammar_of(wording))
        total: complex = sum(filter(None, map(self.weights.get, features))) * scale_of(wording)
        total += sum(map(mul, self.form, form_of(wording)))
        return round(sigmoid(total.real), 4), round(sigmoid(total.imag), 4)


@cache
def style_model() -> StyleModel:
    import numpy as np

    with np.load(WEIGHTS) as stored:
        features, loaded = (stored[name].tobytes().decode().split("\n") for name in ("features", "loaded"))
        weights, form = ((stored[name] @ np.array([1, 1j])).tolist() for name in ("weights", "form"))
    return StyleModel(dict(zip(features, weights, strict=True)), form, frozenset(loaded))
