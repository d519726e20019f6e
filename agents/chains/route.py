from collections.abc import Iterator

from msgspec import structs

from agents.records.documents import Readings
from agents.records.events import Event, Expired, Filed, Merged, Removed, Route
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    match event:
        case Filed(document=document) if document.kind == "article":
            if event.duplicate_of is None:
                document = document.carrying(Readings(chains=document.readings.chains))
                yield event.story.id, structs.replace(event, document=document, topic=None, watches=[])
            elif event.edit:  # it may have been an original until now
                yield event.story.id, Removed(document.ref, event.story.id)
        case Removed() | Merged() | Expired():
            yield event.story, event


ROUTE = Route(Topic("chains", Event, weight=2), select)
