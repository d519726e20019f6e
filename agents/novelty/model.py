"""The shipped weights, which `training/novelty.py` learns."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import exp, log
from operator import mul
from pathlib import Path

from msgspec import Struct

from stream.codec import decode

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
THRESHOLD = 0.5  # each model's bias is set so that its best threshold falls here


class Linear(Struct, dict=True):
    bias: float
    weights: dict[str, float]  # in the order of the features' fields

    @cached_property
    def _vector(self) -> tuple[float, ...]:
        return tuple(self.weights.values())

    def logit(self, features: Sequence[float]) -> float:
        return self.bias + float(sum(map(mul, self._vector, features)))


class Models(Struct):
    relevance: Linear
    novelty: Linear


@cache
def shipped() -> Models:
    models: Models = decode(WEIGHTS_FILE.read_bytes(), Models)
    return models


def sigmoid(value: float) -> float:
    return 1 / (1 + exp(-max(value, -30.0)))


def logit(probability: float) -> float:
    bounded = min(max(probability, 0.01), 0.99)
    return log(bounded / (1 - bounded))
