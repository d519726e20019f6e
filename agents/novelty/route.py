from collections.abc import Iterator

from msgspec import structs

from agents.novelty.tables import story_thread, watch_thread
from agents.records.documents import Document, Readings
from agents.records.events import (
    Deleted,
    Event,
    Expired,
    FeedbackGiven,
    Filed,
    Merged,
    Removed,
    Route,
    WatchSet,
)
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | list[str] | None, Event]]:
    match event:
        case Filed(document=document) if document.readings.novelty and document.sentences:
            watched = document.kind == "article" and not event.duplicate_of and not event.refiled
            idf = event.idf if watched and event.watches else {}
            filed = structs.replace(event, document=_cut(document), idf=idf, for_watches=watched)
            yield list(threads_of(filed)), filed
        case Filed(edit=True):  # it has no reading now, so the judgement of its earlier version must go
            yield story_thread(event.story.id), Removed(event.document.ref, event.story.id)
        case Removed() | Merged() | Expired():
            yield story_thread(event.story), event
        case Deleted():
            yield None, event
        case WatchSet():
            yield watch_thread(event.id), event
        case FeedbackGiven(feedback=feedback, document=Document() as document) if (
            feedback.label != "sentiment"
        ):
            yield feedback_thread(event), structs.replace(event, document=_cut(document))


def threads_of(event: Filed) -> dict[str, Filed]:
    """The threads that a record is for, each with the event as it sees it: a watch is its own `topic`."""
    if event.topic and event.topic.id != event.story.id:  # 0.1.0 sent such a copy for each watch
        return {watch_thread(event.topic.id): event}
    threads = {story_thread(event.story.id): event}
    for watch in event.watches if event.for_watches else ():
        threads[watch_thread(watch.id)] = structs.replace(event, topic=watch, watches=[])
    return threads


def feedback_thread(event: FeedbackGiven) -> str:
    watch = event.feedback.watch
    return story_thread(event.story) if watch in (None, event.story) else watch_thread(str(watch))


def _cut(document: Document) -> Document:
    return document.carrying(Readings(novelty=document.readings.novelty))


ROUTE = Route(Topic("novelty", Event, weight=4), select)
