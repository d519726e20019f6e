"""Chains: how well a story's latest articles hang together, and the days that they mention."""

from dataclasses import dataclass

from msgspec import structs

from agents.chains.tables import ARTICLES, CALENDARS, COUNTED, HISTORIES, KEY_SENTENCES, WINDOWS
from agents.core.analysis import Analysis
from agents.core.events import DocumentAdded, DocumentRemoved, Event, StoryExpired, StoryMerged
from agents.core.settings import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class ChainsConfig(CommonConfig):
    chain_window: int = setting(8, "A story's latest articles that its coherence covers", least=4, most=30)
    chain_history: int = setting(50, "Past values of coherence kept for each story", least=1, most=500)
    chain_break: float = setting(
        0.5, "The link strength below which a story has broken or drifted; 0 for no alerts", least=0, most=1
    )


def select(event: Event) -> Event | None:
    match event:
        case DocumentAdded(duplicate_of=None):
            return structs.replace(event, topic=None, watches=[])
        case DocumentAdded(edit=True):  # it may have been an original until now
            return DocumentRemoved(event.document.ref, event.story.id)
        case DocumentRemoved() | StoryMerged() | StoryExpired():
            return event
    return None


CHAINS = Analysis(
    name="chains",
    agent="agents.chains.agent:ChainsAgent",
    extract="agents.chains.features:extract",
    select=select,
    kinds=("article",),
    alert_kinds=["coherence"],
    cost=2,
    placements="agents.chains.placement:placements",
    tables=[WINDOWS, ARTICLES, HISTORIES, CALENDARS, COUNTED, KEY_SENTENCES],
    config=ChainsConfig,
)
