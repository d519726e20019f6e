"""Credibility gets each article's numbers. The topic has one partition, since SO-PMI counts span sources."""

from collections.abc import Iterator

from agents.records.documents import Readings, Sentence
from agents.records.events import Event, Filed, Route
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    if not isinstance(event, Filed) or event.document.kind != "article":
        return
    if event.only_moved:
        yield "", event.cut(Readings(), [])
        return
    # An alert quotes one sentence: the least or the most opinionated.
    scored = sorted((s for _, s in event.content() if s.opinion is not None), key=lambda s: s.opinion or 0)
    quoted = [Sentence(s.text, opinion=s.opinion) for s in scored[:1] + scored[-1:]]
    yield "", event.cut(Readings(credibility=event.document.readings.credibility), quoted)


ROUTE = Route(Topic("credibility", Event, partitioned=False, weight=2), select)
