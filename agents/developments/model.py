"""The shipped weights, which `training/developments.py` learns."""

from collections.abc import Mapping
from functools import cache
from operator import mul
from pathlib import Path

import msgspec
from msgspec import Struct, field

from agents.text.encoder import SCALE, unpacked
from stream.errors import UserError

MODEL_FILE = Path(__file__).with_name("model.json")
Signals = Mapping[str, float]


class Linear(Struct, omit_defaults=True):
    """A logistic regression over named signals and, optionally, a sentence vector."""

    bias: float
    weights: dict[str, float]
    direction: list[float] = field(default_factory=list)  # weights for the sentence vector

    def logit(self, signals: Signals, vector: bytes = b"") -> float:
        total = self.bias + sum(map(mul, self.weights.values(), map(signals.__getitem__, self.weights)))
        return total + float(unpacked(vector) @ self.direction) / SCALE if self.direction else total


class Model(Struct, kw_only=True):
    report: dict[str, Linear]  # by the article's form: see `signals.form_of`
    major: Linear
    same: Linear  # whether two articles report one development
    same_by_words: Linear  # likewise, without vectors
    importance: Linear


@cache
def load(path: Path | None = None) -> Model:
    try:
        return msgspec.json.decode((path or MODEL_FILE).read_bytes(), type=Model)
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(f"NEWSLOOM_DEVELOPMENTS_MODEL is not a file of weights: {error}") from None
