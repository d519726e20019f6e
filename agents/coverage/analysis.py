"""Declares the analysis of each watch's coverage and tone, and that of surges in volume."""

from msgspec.structs import replace

from agents.core.analysis import Analysis, Keys, by_story, single_partition
from agents.core.documents import Sentence
from agents.core.events import DocumentAdded, Event, StoryExpired, StoryMerged, WatchSet
from agents.coverage import tables

OPENING = 3  # sentences


def select(event: Event) -> Event | None:
    """A document travels with only its opening and the sentences that name a watch's subject."""
    if not isinstance(event, DocumentAdded):
        return event if isinstance(event, StoryMerged | StoryExpired | WatchSet) else None
    mentioned = (mention.sentence for watch in event.matches for mention in watch.mentions)
    return _cut(event, {*range(OPENING), *mentioned})


def by_watch_and_story(event: Event) -> Keys:
    """The tone model runs in each watch's partition, and for an article in its story's too."""
    if not isinstance(event, DocumentAdded):
        return event.id if isinstance(event, WatchSet) else by_story(event)
    if event.edit or event.copy_changed:  # any watch may have matched it before
        return None
    return [watch.id for watch in event.matches] + [event.story.id] * (event.document.kind == "article")


def select_counted(event: Event) -> Event | None:
    """A document travels with only what an alert quotes of it."""
    if not isinstance(event, DocumentAdded):
        return select(event)
    if event.duplicate_of or event.edit:
        return None
    return _cut(replace(event, watches=[replace(watch, mentions=[]) for watch in event.watches]), {0})


def _cut(event: DocumentAdded, wanted: set[int]) -> DocumentAdded:
    sentences = [
        replace(sentence, terms=[]) if i in wanted else Sentence("")
        for i, sentence in enumerate(event.document.sentences[: max(wanted) + 1])
    ]
    return replace(event, document=replace(event.document, sentences=sentences, links=[], vector=b""), idf={})


COVERAGE = Analysis(
    name="coverage",
    agent="agents.coverage.agent:CoverageAgent",
    select=select,
    key=by_watch_and_story,
    placements="agents.coverage.placement:placements",
    tables=tables.OF_COVERAGE,
    uses=["polarization"],
    rematch=True,
    cost=2,
)
SURGES = Analysis(
    name="surges",
    agent="agents.coverage.volume:VolumeAgent",
    select=select_counted,
    key=single_partition,  # since a volume is judged against the whole stream's
    tables=tables.OF_SURGES,
    alert_kinds=["surge"],
    rematch=True,
    cost=0.3,
)
