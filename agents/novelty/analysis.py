"""Novelty: what each article adds to its story or watch, and their summaries."""

from dataclasses import dataclass

from msgspec import structs

from agents.core.analysis import Analysis, Keys
from agents.core.conflicts import SENTENCE_CONFLICTS
from agents.core.documents import Document
from agents.core.events import (
    DocumentAdded,
    DocumentRemoved,
    Event,
    FeedbackGiven,
    StoryExpired,
    StoryMerged,
    WatchSet,
)
from agents.core.settings import CommonConfig, setting
from agents.novelty import tables
from agents.novelty.queries import sentences
from agents.novelty.records import FEATURES
from agents.novelty.tables import story_scope, watch_scope


@dataclass(frozen=True, kw_only=True)
class NoveltyConfig(CommonConfig):
    summary_sentences: int = setting(10, "Sentences in a story's or watch's summary", least=1, most=50)
    novelty_evidence: int = setting(3, "New sentences of one article that `--since` lists", least=1, most=10)
    novelty_min_importance: float = setting(
        0.74, "How important a new sentence must be for `--since` to list it", least=0, most=1
    )


def select(event: Event) -> Event | None:
    match event:
        case DocumentAdded(document=document) if (
            FEATURES.analysis in document.features and document.sentences
        ):
            watched = document.kind == "article" and not event.duplicate_of and not event.moved
            return structs.replace(
                event, idf=event.idf if watched and event.watches else {}, for_watches=watched
            )
        case DocumentAdded(edit=True):  # it has no features now, so the scores of its earlier version must go
            return DocumentRemoved(event.document.ref, event.story.id)
        case DocumentRemoved() | StoryMerged() | StoryExpired() | WatchSet():
            return event
        case FeedbackGiven(document=Document()) if event.feedback.label != "sentiment":
            return event
    return None


def key(event: Event) -> Keys:
    match event:
        case DocumentAdded():
            return list(scopes_of(event))
        case DocumentRemoved() | StoryMerged() | StoryExpired():
            return story_scope(event.story)
        case WatchSet():
            return watch_scope(event.id)
    assert isinstance(event, FeedbackGiven)
    return feedback_scope(event)


def scopes_of(event: DocumentAdded) -> dict[str, DocumentAdded]:
    """The scopes that an event is for, each with its own copy. In a watch's copy, `topic` is that watch."""
    if event.topic and event.topic.id != event.story.id:  # 0.1.0 sent such a copy for each watch
        return {watch_scope(event.topic.id): event}
    scopes = {} if event.rematched else {story_scope(event.story.id): event}
    for watch in event.watches if event.for_watches else ():
        scopes[watch_scope(watch.id)] = structs.replace(event, topic=watch, watches=[])
    return scopes


def feedback_scope(event: FeedbackGiven) -> str:
    watch = event.feedback.watch
    return story_scope(event.story) if watch in (None, event.story) else watch_scope(str(watch))


NOVELTY = Analysis(
    name="novelty",
    agent="agents.novelty.agent:NoveltyAgent",
    extract="agents.novelty.features:extract",
    select=select,
    key=key,
    rematch=True,
    uses=["credibility"],
    cost=4,
    placements="agents.novelty.placement:placements",
    tables=(*tables.ALL, SENTENCE_CONFLICTS),
    queries=[sentences],
    config=NoveltyConfig,
)
