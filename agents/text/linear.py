"""Linear models over named features, and the conversions between logits and probabilities."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import mul
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:  # importing NumPy would slow the start of every command
    from agents.text.vectors import Floats


class Linear(Struct, dict=True):
    """A logistic regression model. Features are passed in the order of `weights`."""

    bias: float
    weights: dict[str, float]

    @cached_property
    def _vector(self) -> tuple[float, ...]:
        return tuple(self.weights.values())

    def logit(self, features: Iterable[float]) -> float:
        return self.bias + float(sum(map(mul, self._vector, features)))

    def logits(self, features: "Floats") -> "Floats":
        """The logits of many examples, whose features run along the last axis."""
        return features @ self._vector + self.bias


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30.0)))


def logit(probability: float) -> float:
    bounded = min(max(probability, 0.01), 0.99)
    return math.log(bounded / (1 - bounded))


def softmax(logits: Sequence[float]) -> list[float]:
    top = max(logits)
    powers = [math.exp(logit - top) for logit in logits]
    total = sum(powers)
    return [power / total for power in powers]
