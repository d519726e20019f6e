from collections.abc import Iterator

from agents.records.corrections import AddFeed, RemoveFeed
from agents.records.events import Corrected, Event, Route
from stream.topics import Topic


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    if isinstance(event, Corrected) and isinstance(event.correction, AddFeed | RemoveFeed):
        yield "", event


ROUTE = Route(Topic("feeds", Corrected, partitioned=False), select)
