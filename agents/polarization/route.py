from collections.abc import Iterator

from msgspec import structs

from agents.records.corrections import HideEntity, MergeEntity, RejectEdge, SplitEntity
from agents.records.documents import Readings, Sentence
from agents.records.events import Corrected, Event, Filed, Route
from stream.topics import Topic

_UNUSED = Sentence("")


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    match event:
        case Filed(refiled=True):
            yield "", event.bare()
        case Filed(document=document) if reading := document.readings.polarization:
            quoted = reading.sentences() - set(event.boilerplate)
            sentences = [
                Sentence(s.text) if i in quoted else _UNUSED for i, s in enumerate(document.sentences)
            ]
            cut = structs.replace(
                document, title=None, sentences=sentences, readings=Readings(polarization=reading)
            )
            yield "", structs.replace(event, document=cut, idf={}, topic=None, watches=[])
        case Corrected(correction=MergeEntity() | SplitEntity() | HideEntity() | RejectEdge()):
            yield "", event


ROUTE = Route(Topic("polarization", Event, partitioned=False), select)
