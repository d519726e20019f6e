"""Queries for the stored alerts and the mutes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from msgspec import Struct

from agents.alerts.tables import ALERTS, MUTES, StoredAlert
from agents.core.alerts import Alert
from agents.core.identity import iso_time
from agents.core.query import Arg
from agents.core.state import State, resolve_story
from agents.text.names import key_of
from stream.view import View

Kinds = Annotated[list[str] | str | None, Arg("Only these kinds. May be repeated.")]
Score = Annotated[float, Arg("Only alerts with at least this score.", least=0, most=1)]
About = Annotated[
    str | None, Arg("Only those about an entity with these words in its name.", max_length=1000)
]
WINDOW = 200  # alerts read at a time when going backwards


class ActiveMute(Struct):
    what: str
    name: str
    until: str | None  # None is for good


@dataclass(frozen=True, kw_only=True)
class AlertFilter:
    kinds: tuple[str, ...] = ()
    story: str | None = None
    watch: str | None = None
    min_score: float = 0.0
    entity: str | None = None

    @classmethod
    def of(
        cls, kind: Kinds, story: str | None, watch: str | None, min_score: float, entity: str | None
    ) -> "AlertFilter":
        kinds = (kind,) if isinstance(kind, str) else tuple(kind or ())
        return cls(
            kinds=kinds, story=story or None, watch=watch or None, min_score=min_score, entity=entity or None
        )

    def test(self, view: View) -> Callable[[StoredAlert], bool]:
        """A story's alerts include those of the stories merged into it."""
        survivor = cache(lambda story: story and resolve_story(view, story))

        words = self.entity and f"-{key_of(self.entity)}-"

        def is_for_subscriber(stored: StoredAlert) -> bool:
            if self.watch:
                return self.watch in stored.alert.watches
            if self.story:
                return stored.for_story and survivor(self.story) not in map(survivor, stored.told_in)
            return stored.feed

        return lambda stored: (
            stored.alert.score >= self.min_score
            and (not self.kinds or stored.alert.kind in self.kinds)
            and (self.story is None or survivor(stored.alert.story) == survivor(self.story))
            and (not words or any(words in f"-{key_of(name)}-" for name in stored.alert.entities))
            and is_for_subscriber(stored)
        )


class AlertReader:
    """Reads each alert once, in the order raised. `cursor` says how far it has come."""

    def __init__(self, view: View, wanted: AlertFilter | None = None, cursor: int = 0) -> None:
        self._view, self._wanted, self.cursor = view, wanted or AlertFilter(), cursor

    def read(self) -> Iterator[StoredAlert]:
        passes = self._wanted.test(self._view)
        while page := self._view.since(ALERTS, self.cursor):
            for self.cursor, _, stored in page:
                if passes(stored):
                    yield stored


def alerts(
    state: State,
    *,
    kind: Kinds = None,
    story: str | None = None,
    watch: str | None = None,
    entity: About = None,
    min_score: Score = 0,
) -> list[Alert]:
    """List the alerts so far, the oldest first."""
    reader = AlertReader(state.view, AlertFilter.of(kind, story, watch, min_score, entity))
    return [stored.alert for stored in reader.read()]


def newest(view: View, wanted: AlertFilter, limit: int, before: int) -> list[tuple[int, StoredAlert]]:
    """Those below a cursor, each with its own, the latest first."""
    oldest = next((cursor for cursor, _, _ in view.since(ALERTS, 0, 1)), before)
    passes, found = wanted.test(view), list[tuple[int, StoredAlert]]()
    while before > oldest and len(found) < limit:  # a table is read forwards, so this steps back by windows
        after = max(before - 1 - WINDOW, 0)
        window = reversed(view.since(ALERTS, after, WINDOW))
        found += [(cursor, stored) for cursor, _, stored in window if cursor < before and passes(stored)]
        before = after + 1
    return found[:limit]


def mutes(state: State) -> list[ActiveMute]:
    """List what is muted, and until when."""
    held = (mute for _, mute in state.view.rows(MUTES) if mute.holds_at(time.time()))
    return [ActiveMute(mute.what, mute.name, iso_time(mute.until) if mute.until else None) for mute in held]
