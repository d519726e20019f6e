"""Credibility gets each article's numbers. The topic has one partition, since SO-PMI counts span sources."""

from collections.abc import Iterator

from msgspec import structs

from agents.records.documents import Readings, Sentence
from agents.records.events import Event, Filed, Route
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    if not isinstance(event, Filed) or event.document.kind != "article":
        return
    if event.refiled:
        yield "", event.bare()
        return
    document = event.document.carrying(Readings(credibility=event.document.readings.credibility))
    # An alert quotes one sentence: the least or the most opinionated.
    scored = sorted((s for _, s in event.content() if s.opinion is not None), key=lambda s: s.opinion or 0)
    document.sentences = [Sentence(s.text, opinion=s.opinion) for s in scored[:1] + scored[-1:]]
    document.title = None
    yield "", structs.replace(event, document=document, idf={}, topic=None, watches=[])


ROUTE = Route(Topic("credibility", Event, partitioned=False), select)
