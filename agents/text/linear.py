"""Linear models over named features, and the conversions between logits and probabilities."""

import math
from collections.abc import Sequence


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30.0)))


def softmax(logits: Sequence[float]) -> list[float]:
    top = max(logits)
    powers = [math.exp(logit - top) for logit in logits]
    total = sum(powers)
    return [power / total for power in powers]
