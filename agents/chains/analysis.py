"""Chains: how well a story's latest articles hang together, and its timeline."""

from msgspec import structs

from agents.chains.config import ChainsConfig
from agents.core.analysis import Analysis
from agents.core.events import DocumentAdded, DocumentRemoved, Event, StoryExpired, StoryMerged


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
    tables=[],
    queries=[],
    config=ChainsConfig,
)
