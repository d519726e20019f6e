from collections.abc import Iterator

from agents.records.corrections import Mute
from agents.records.events import Corrected, Event, Merged, Route
from agents.topics import RAISED


def select(event: Event) -> Iterator[tuple[str | None, Event]]:
    if isinstance(event, Merged) or (isinstance(event, Corrected) and isinstance(event.correction, Mute)):
        yield "", event


ROUTE = Route(RAISED, select)
