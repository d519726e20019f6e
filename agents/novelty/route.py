from collections.abc import Iterator

from msgspec import structs

from agents.novelty.tables import story_thread, watch_thread
from agents.records.documents import Document, Readings
from agents.records.events import Event, Expired, FeedbackGiven, Filed, Merged, Removed, Route, WatchSet
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    match event:
        case Filed(document=document) if document.readings.novelty and document.sentences:
            filed = structs.replace(event, document=_cut(document), idf={})
            yield story_thread(event.story.id), filed
            if document.kind == "article" and not event.duplicate_of and not event.refiled:
                # A watch's copy of the event has that watch as its topic.
                for watch in event.watches:
                    yield watch_thread(watch.id), structs.replace(filed, topic=watch, watches=[])
        case Removed() | Merged() | Expired():
            yield story_thread(event.story), event
        case WatchSet():
            yield watch_thread(event.id), event
        case FeedbackGiven(feedback=feedback, document=Document() as document) if (
            feedback.label != "sentiment"
        ):
            yield feedback_thread(event), structs.replace(event, document=_cut(document))


def watch_of(event: Filed) -> str | None:
    """The watch for which this copy of the event was sent; None if it is the story's own."""
    return event.topic.id if event.topic and event.topic.id != event.story.id else None


def feedback_thread(event: FeedbackGiven) -> str:
    watch = event.feedback.watch
    return story_thread(event.story) if watch in (None, event.story) else watch_thread(str(watch))


def _cut(document: Document) -> Document:
    return document.carrying(Readings(novelty=document.readings.novelty))


ROUTE = Route(Topic("novelty", Event, weight=4), select)
