"""What every analysis builds on. It names no analysis. Other packages import these names from here."""

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.alerts import Alert, Evidence
from agents.core.analysis import Analysis, by_source, by_story, single_partition
from agents.core.documents import Document, FeatureKey
from agents.core.errors import InvalidArgument, NotFound
from agents.core.events import DocumentAdded, Event
from agents.core.identity import DocRef, TweetIds, iso_time, stable_id
from agents.core.inputs import ParsedPost
from agents.core.query import Arg
from agents.core.settings import CommonConfig, setting
from agents.core.state import State
from agents.core.tables import Table
from stream.agent import Context
from stream.changelog import Changelog
from stream.placement import Placement

__all__ = [
    "Alert", "Analysis", "AnalysisAgent", "Arg", "Changelog", "CommonConfig", "Context", "DocRef",
    "Document", "DocumentAdded", "Event", "Evidence", "FeatureKey", "InvalidArgument", "NotFound",
    "ParsedPost", "Placement", "State", "Table", "TweetIds", "by_source", "by_story", "iso_time", "labels",
    "setting", "single_partition", "stable_id",
]  # fmt: skip
