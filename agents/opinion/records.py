"""The settings of the opinion analysis, and the features that intake extracts for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from agents.core.documents import FeatureKey
from agents.core.settings import CommonConfig, setting

SENTIMENTS = ("negative", "neutral", "positive")


class OpinionFeatures(Struct):
    logits: list[float]  # the model's, in the order of `SENTIMENTS`, before any feedback


def strongest(logits: Sequence[float]) -> str:
    return SENTIMENTS[logits.index(max(logits))]


FEATURES = FeatureKey("opinion", OpinionFeatures)


@dataclass(frozen=True, kw_only=True)
class OpinionConfig(CommonConfig):
    opinion_models: tuple[Path, ...] = setting(
        (), "Files from `opinion train`, each of which replaces the shipped model of its language"
    )
    opinion_window: int = setting(
        30, "A story's latest voices, which are compared with those before them", least=5, most=500
    )
    opinion_min_shift: float = setting(
        0.3, "The share of voices that must change sentiment for an alert", least=0, most=1
    )
