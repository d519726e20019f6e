from collections.abc import Sequence

from msgspec import Struct

from agents.core.documents import FeatureKey

SENTIMENTS = ("negative", "neutral", "positive")


class OpinionFeatures(Struct):
    logits: list[float]  # the model's, in the order of `SENTIMENTS`, before any feedback


def strongest(logits: Sequence[float]) -> str:
    return SENTIMENTS[logits.index(max(logits))]


FEATURES = FeatureKey("opinion", OpinionFeatures)
