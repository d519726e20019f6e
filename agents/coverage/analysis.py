"""Declares the analysis of coverage and surges."""

from msgspec.structs import replace

from agents.core.analysis import Analysis, single_partition
from agents.core.documents import Sentence
from agents.core.events import DocumentAdded, Event, StoryExpired, StoryMerged, WatchSet
from agents.coverage import tables

OPENING = 3  # sentences


def select(event: Event) -> Event | None:
    """A document travels with only its opening and the sentences that name a watch's subject."""
    if not isinstance(event, DocumentAdded):
        return event if isinstance(event, StoryMerged | StoryExpired | WatchSet) else None
    document = event.document
    wanted = {*range(OPENING), *(mention.sentence for watch in event.matches for mention in watch.mentions)}
    sentences = [
        replace(sentence, terms=[]) if i in wanted else Sentence("")
        for i, sentence in enumerate(document.sentences[: max(wanted) + 1])
    ]
    return replace(event, document=replace(document, sentences=sentences, links=[], vector=b""), idf={})


COVERAGE = Analysis(
    name="coverage",
    agent="agents.coverage.agent:CoverageAgent",
    select=select,
    key=single_partition,  # since a surge is judged against the whole stream
    tables=tables.ALL,
    alert_kinds=["surge"],
    uses=["polarization"],
    rematch=True,
    cost=2,
)
