"""Declares the analysis of current facts."""

from agents.core.analysis import Analysis
from agents.core.conflicts import FIGURE_CONFLICTS
from agents.core.events import DocumentAdded, DocumentRemoved, Event, StoryExpired, StoryMerged
from agents.facts.queries import facts
from agents.facts.records import CLAIMS, REPORTS


def select(event: Event) -> Event | None:
    """Most articles give no figure, and are not sent. An edit is, since it may have taken one out."""
    if isinstance(event, DocumentAdded):
        return event if event.edit or CLAIMS.analysis in event.document.features else None
    return event if isinstance(event, DocumentRemoved | StoryMerged | StoryExpired) else None


FACTS = Analysis(
    name="facts",
    agent="agents.facts.agent:FactsAgent",
    extract="agents.facts.features:extract",
    select=select,
    kinds=("article",),
    tables=[REPORTS, FIGURE_CONFLICTS],
    queries=[facts],
    cost=0.1,
)
