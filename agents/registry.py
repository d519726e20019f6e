"""The one list of analyses: the built-in ones, and those that other packages add through an entry point."""

from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Literal

from agents.chains.analysis import CHAINS
from agents.core.analysis import Analysis, Extractor
from agents.core.settings import CommonConfig
from agents.credibility.analysis import CREDIBILITY
from agents.depth.analysis import DEPTH
from agents.feeds.analysis import FEEDS_ANALYSIS
from agents.intake.config import IntakeConfig
from agents.novelty.analysis import NOVELTY
from agents.opinion.analysis import OPINION
from agents.polarization.analysis import POLARIZATION

ENTRY_POINT_GROUP = "newsloom.analyses"
BUILT_IN = (NOVELTY, CHAINS, CREDIBILITY, POLARIZATION, OPINION, DEPTH, FEEDS_ANALYSIS)
ANALYSES: tuple[Analysis, ...] = (
    *BUILT_IN,
    *(entry.load() for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)),
)
# A document without the features of stories could get no story, and so would reach no analysis.
EXTRACTORS = (Extractor(name="stories", extract="agents.stories.features:extract", essential=True), *ANALYSES)

if TYPE_CHECKING:
    AlertKind = str

    class _AnalysesConfig: ...
else:
    AlertKind = Literal[tuple(kind for analysis in ANALYSES for kind in analysis.alert_kinds)]
    _AnalysesConfig = type("_AnalysesConfig", (*(a.config for a in ANALYSES if a.config), CommonConfig), {})
    _AnalysesConfig = dataclass(frozen=True, kw_only=True)(_AnalysesConfig)


@dataclass(frozen=True, kw_only=True)
class Config(_AnalysesConfig, IntakeConfig):
    """The settings of every agent together."""
