"""The settings of the signed graph."""

from dataclasses import dataclass

from agents.core.settings import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class PolarizationConfig(CommonConfig):
    graph_half_life_days: float = setting(
        30.0, "Days in which an observation loses half its weight", least=0.01
    )
    graph_min_observations: int = setting(2, "Sentences that it takes to make an edge", least=1)
    graph_min_voices: int = setting(
        2, "Independent publishers that it takes to make an edge", least=1, most=10
    )
    graph_resolution: float = setting(
        0.005, "The Potts model's resolution: a higher one gives smaller fellowships", least=0, most=1
    )
    graph_path_score: bool = setting(
        False, "Score attitudes by POLAR's lexicon method, not the trained model"
    )
