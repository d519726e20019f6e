"""The one list of analyses: the built-in ones, and those that other packages add through an entry point."""

from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Literal

from agents.chains.analysis import CHAINS
from agents.core import plugins
from agents.core.analysis import Extractor
from agents.coverage.analysis import COVERAGE, SURGES
from agents.credibility.analysis import CREDIBILITY
from agents.depth.analysis import DEPTH
from agents.developments.analysis import DEVELOPMENTS
from agents.disputes.analysis import DISPUTES
from agents.facts.analysis import FACTS
from agents.feeds.analysis import FEEDS_ANALYSIS
from agents.intake.config import IntakeConfig
from agents.novelty.analysis import NOVELTY
from agents.opinion.analysis import OPINION
from agents.polarization.analysis import POLARIZATION

ENTRY_POINT_GROUP = "newsloom.analyses"
BUILT_IN = (
    NOVELTY,
    CHAINS,
    CREDIBILITY,
    DEVELOPMENTS,
    FACTS,
    DISPUTES,
    POLARIZATION,
    OPINION,
    DEPTH,
    COVERAGE,
    SURGES,
    FEEDS_ANALYSIS,
)
ADDED = plugins.load(entry_points(group=ENTRY_POINT_GROUP), BUILT_IN)  # with each one's package
ANALYSES = (*BUILT_IN, *ADDED)
# A document without the features of stories could get no story, and so would reach no analysis.
STORY_FEATURES = Extractor(name="stories", extract="agents.stories.features:extract", essential=True)
ACTORS = Extractor(name="actors", extract="agents.text.query.actors:extract", text_only=True)
EXTRACTORS = (STORY_FEATURES, ACTORS, *ANALYSES)
ALERT_KINDS = tuple(kind for analysis in ANALYSES for kind in analysis.alert_kinds)

# These two depend on what is installed, which a type checker cannot know.
if TYPE_CHECKING:
    AlertKind = str

    class _AnalysesConfig: ...
else:
    AlertKind = Literal[ALERT_KINDS]
    _AnalysesConfig = plugins.combined_config(ANALYSES)


@dataclass(frozen=True, kw_only=True)
class Config(IntakeConfig, _AnalysesConfig):
    """The settings of every agent together."""
