from dataclasses import dataclass
from pathlib import Path

from agents.core.settings import CommonConfig, setting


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
