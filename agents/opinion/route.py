from collections.abc import Iterator

from msgspec import structs

from agents.records.documents import Document, Readings, Sentence
from agents.records.events import Deleted, Event, Expired, FeedbackGiven, Filed, Merged, Removed, Route
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    match event:
        case Filed() if event.document.readings.opinion:
            document = _cut(event.document)
            yield event.story.id, event.cut(document.readings, document.sentences)
        case Filed(edit=True, document=document) if document.kind == "tweet":
            yield event.story.id, Removed(document.ref, event.story.id)  # its earlier version was judged
        case Removed() | Merged() | Expired():
            yield event.story, event
        case Deleted():
            yield None, event
        case FeedbackGiven(document=Document() as document) if event.feedback.label == "sentiment":
            if document.kind == "tweet":
                # Every partition learns, so that a tweet is judged alike whichever story it is in.
                yield event.story if event.again else None, structs.replace(event, document=_cut(document))


def _cut(document: Document) -> Document:
    text = " ".join(sentence.text for sentence in document.sentences)
    readings = Readings(opinion=document.readings.opinion)
    return structs.replace(document, title=None, sentences=[Sentence(text)], links=[], readings=readings)


ROUTE = Route(Topic("opinion", Event), select)
