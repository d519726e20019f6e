"""The one object that declares an analysis."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

from msgspec import Raw

from agents.core.agent import AnalysisAgent
from agents.core.documents import Document
from agents.core.events import DocumentAdded, DocumentRemoved, Event, StoryExpired, StoryMerged, WatchSet
from agents.core.inputs import ParsedPost
from agents.core.settings import CommonConfig
from agents.core.stories import Kind
from agents.core.tables import Table
from stream.agent import Context
from stream.changelog import Changelog
from stream.errors import UserError
from stream.placement import Keys as Keys
from stream.placement import Placement
from stream.topics import Topic
from stream.view import View

Extract = Callable[[ParsedPost, Any], Any]


def by_story(event: Event) -> Keys:
    """All the events of a story go to one partition."""
    if isinstance(event, DocumentAdded):
        return event.story.id
    return getattr(event, "story", None) or None


def by_source(event: Event) -> Keys:
    """All the documents of a source go to one partition."""
    return event.document.ref.source if isinstance(event, DocumentAdded) else None


def single_partition(event: Event) -> Keys:
    """One agent sees every event, in order."""
    return ""


def story_events(event: Event) -> Event | None:
    """Selects the documents, and the events that end a story's or a watch's rows."""
    wanted = DocumentAdded | DocumentRemoved | StoryMerged | StoryExpired | WatchSet
    return event if isinstance(event, wanted) else None


@dataclass(frozen=True, kw_only=True, eq=False)
class Extractor:
    """The part of an analysis that runs in intake, where the parse is. Stories has this part alone."""

    name: str  # of its features, its agent and its topic; it is stored, so it must not change
    # Runs in intake on each parse, with the settings. The agent reads its result with a `FeatureKey`.
    extract: Extract | str | None = None
    reads_references: bool = False  # whether `extract` runs on references too
    # Whether `extract` reads nothing of the post but its kind and text. Copies then share one result.
    text_only: bool = False
    # Runs in intake after `extract`, and copies scores onto the sentences for other analyses to read.
    annotate: Callable[[Document], None] | None = None
    essential: bool = False  # whether a failure in `extract` rejects the whole document

    def function(self) -> Extract:
        extract: Extract = resolved(self.extract)
        return extract


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis(Extractor):
    """All that the service needs to know of an analysis.

    `agent`, `extract` and `placements` may be given as "module:name", so that a process which only reads
    state does not import them and their libraries.
    """

    agent: Callable[[Context, Any], AnalysisAgent] | str
    key: Callable[[Event], Keys] = by_story
    # Gives the event to send, cut down to what the agent needs, or None. It runs in the stories agent on
    # every event, so it must be cheap. Removals are always sent, and to every partition.
    select: Callable[[Event], Event | None] = story_events
    kinds: tuple[Kind, ...] = ("article", "tweet")  # the documents that it is sent
    tables: Sequence[Table[Any]] = ()
    # Where rows go when the partitions are raised, for the tables whose declarations do not tell.
    placements: Callable[[View], Sequence[Placement]] | str | None = None
    queries: Sequence[Callable[..., Any]] = ()  # see `agents.core.query`
    config: type[CommonConfig] | None = None  # a dataclass whose fields become settings
    alert_kinds: Sequence[str] = ()
    changelogs: Sequence[Changelog] = ()  # public topics, each of which follows one of its tables
    catch_up: bool = True  # whether it is sent the retained documents when it is added to a service
    rematch: bool = False  # whether it is sent those that a watch matches when that starts from the archive
    # Gives an article's features, packed, without the parts that only its arrival needs. Those are stored.
    trim: Callable[[Document], dict[str, Raw]] | None = None
    uses: Sequence[str] = ()  # the analyses whose scores on the sentences it reads
    cost: float = 0  # roughly its agent's milliseconds for an article, to share out the partitions

    @cached_property
    def topic(self) -> Topic[Event]:
        return Topic(self.name, Event, partitioned=self.key is not single_partition, weight=self.cost)

    def build(self, context: Context, config: CommonConfig) -> AnalysisAgent:
        agent: AnalysisAgent = resolved(self.agent)(context, config)
        # A table that was never opened would keep its rows when their story or document went.
        for table in self.tables:
            agent.table(table)
        if undeclared := agent.storage.opened.keys() - {table.name for table in self.tables}:
            raise UserError(f"The analysis {self.name} opens {min(undeclared)}. List it in its `tables`.")
        return agent


def resolved(target: Any) -> Any:
    if not isinstance(target, str):
        return target
    # `resolve_name` is slow for a call on every document, so it is left the modules not yet imported.
    module, _, name = target.partition(":")
    return getattr(sys.modules.get(module), name, None) or resolve_name(target)
