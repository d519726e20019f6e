"""Declares the analysis of disputes."""

from msgspec import structs

from agents.core.analysis import Analysis
from agents.core.conflicts import DENIAL_CONFLICTS
from agents.core.events import DocumentAdded, DocumentRemoved, Event, StoryExpired, StoryMerged
from agents.disputes.queries import disputes
from agents.disputes.records import FEATURES, SAID, SENTENCES


def select(event: Event) -> Event | None:
    if isinstance(event, DocumentAdded):
        if not (event.edit or FEATURES.analysis in event.document.features):
            return None
        opening = structs.replace(event.document, sentences=event.document.sentences[:SENTENCES], vector=b"")
        return structs.replace(event, document=opening, idf={})
    return event if isinstance(event, DocumentRemoved | StoryMerged | StoryExpired) else None


DISPUTES = Analysis(
    name="disputes",
    agent="agents.disputes.agent:DisputesAgent",
    extract="agents.disputes.features:extract",
    select=select,
    kinds=("article",),
    tables=[SAID, DENIAL_CONFLICTS],
    queries=[disputes],
    alert_kinds=["contradiction"],
    cost=1,
)
