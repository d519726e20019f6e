"""Every agent's settings together."""

from dataclasses import dataclass

from agents.chains.config import ChainsConfig
from agents.credibility.config import CredibilityConfig
from agents.depth.config import DepthConfig
from agents.intake.config import IntakeConfig
from agents.novelty.config import NoveltyConfig
from agents.opinion.config import OpinionConfig
from agents.polarization.config import PolarizationConfig
from agents.stories.config import StoriesConfig


@dataclass(frozen=True, kw_only=True)
class Config(
    IntakeConfig,
    StoriesConfig,
    NoveltyConfig,
    ChainsConfig,
    CredibilityConfig,
    PolarizationConfig,
    OpinionConfig,
    DepthConfig,
):
    pass
