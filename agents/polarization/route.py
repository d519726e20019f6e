from collections.abc import Iterator

from agents.records.corrections import HideEntity, MergeEntity, RejectEdge, SplitEntity
from agents.records.documents import Readings, Sentence
from agents.records.events import Corrected, Deleted, Event, Filed, Route
from stream.topics import Topic

_UNUSED = Sentence("")


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    match event:
        case Filed(only_moved=True):
            yield "", event.cut(Readings(), [])
        case Filed(document=document) if reading := document.readings.polarization:
            quoted = reading.sentences() - set(event.boilerplate)
            sentences = [
                Sentence(s.text) if i in quoted else _UNUSED for i, s in enumerate(document.sentences)
            ]
            yield "", event.cut(Readings(polarization=reading), sentences)
        case Corrected(correction=MergeEntity() | SplitEntity() | HideEntity() | RejectEdge()) | Deleted():
            yield "", event


ROUTE = Route(Topic("polarization", Event, partitioned=False, weight=4), select)
