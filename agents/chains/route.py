from collections.abc import Iterator

from agents.records.events import Event, Route
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    yield from ()


ROUTE = Route(Topic("chains", Event), select)
