from collections.abc import Iterator

from msgspec import structs

from agents.depth.records import CORROBORATING_SENTENCES
from agents.records.documents import Readings, Sentence
from agents.records.events import Deleted, Event, Filed, Known, Merged, Removed, Route
from stream.topics import Topic

QUOTED_CHARACTERS = 400


def subject_key(subject: str) -> str:
    """Subjects match without regard to case or spacing."""
    return " ".join(subject.replace("_", " ").casefold().replace("i̇", "i").replace("ı", "i").split())


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    match event:
        case Known(document=page):
            cut = page.carrying(Readings(depth=page.readings.depth), sentences=False)
            yield subject_key(event.subject), structs.replace(event, document=cut)
        case Filed() if reading := event.document.readings.depth:
            if event.document.kind == "tweet" and event.subject:
                text = " ".join(sentence.text for sentence in event.document.sentences)
                quoted = [Sentence(text[:QUOTED_CHARACTERS])]
                yield subject_key(event.subject), event.cut(Readings(depth=reading), quoted)
            elif event.document.kind == "article" and not event.duplicate_of:
                # A story's tweets may have any subjects, so every partition needs its articles.
                lemmas = [" ".join(s.terms) for s in event.document.sentences[:CORROBORATING_SENTENCES]]
                yield None, event.cut(Readings(depth=structs.replace(reading, sentences=lemmas)), [])
        case Filed(edit=True):  # it has no reading now, but its earlier version may have had
            yield None, Removed(event.document.ref, event.story.id)
        case Removed() | Merged() | Deleted():
            yield None, event


ROUTE = Route(Topic("depth", Event), select)
