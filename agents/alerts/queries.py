"""Queries for the stored alerts and the mutes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Annotated

from msgspec import Struct

from agents.alerts.tables import ALERTS, MUTES, StoredAlert
from agents.core.alerts import Alert
from agents.core.identity import iso_time
from agents.core.query import Arg
from agents.core.state import State, whole
from agents.core.stories import ALIASES
from agents.text.names import key_of
from stream.view import View

Kinds = Annotated[list[str] | str | None, Arg("Only these kinds. May be repeated.")]
Score = Annotated[float, Arg("Only alerts with at least this score.", least=0, most=1)]
About = Annotated[
    str | None, Arg("Only those about an entity with these words in its name.", max_length=1000)
]


class ActiveMute(Struct):
    what: str
    name: str
    until: str | None  # None is for good


class Outline(Struct, gc=False):
    """What a query chooses alerts by. A client keeps one for every stored alert."""

    cursor: int
    kind: str
    at: str
    score: float
    story: str | None
    watches: tuple[str, ...]
    entities: tuple[str, ...]
    quoted: tuple[str, ...]  # the keys of documents
    arrived: float
    replayed: bool
    feed: bool
    for_story: bool
    told_in: tuple[str, ...]


def _outline(cursor: int, stored: StoredAlert) -> Outline:
    alert = stored.alert
    quoted = tuple({ref.key for ref in (*alert.cites, *(each.document for each in alert.evidence))})
    return Outline(
        cursor,
        alert.kind,
        alert.at,
        alert.score,
        alert.story,
        tuple(alert.watches),
        tuple(alert.entities),
        quoted,
        stored.arrived,
        stored.replayed,
        stored.feed,
        stored.for_story,
        tuple(stored.told_in),
    )


def outlines(state: State) -> dict[str, Outline]:
    """By the alerts' ids, in the order raised."""
    return state.summaries(ALERTS, _outline)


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
        passes = self.test_outline(partial(view.get, ALIASES))
        return lambda stored: passes(_outline(0, stored))

    def test_outline(self, merged_into: Callable[[str], str | None]) -> Callable[[Outline], bool]:
        """A story's alerts include those of the stories merged into it."""

        @cache
        def survivor(story: str | None) -> str | None:
            return survivor(into) if story and (into := merged_into(story)) else story

        words, key = self.entity and f"-{key_of(self.entity)}-", cache(key_of)

        def is_for_subscriber(alert: Outline) -> bool:
            if self.watch:
                return self.watch in alert.watches
            if self.story:
                return alert.for_story and survivor(self.story) not in map(survivor, alert.told_in)
            return alert.feed

        return lambda alert: (
            alert.score >= self.min_score
            and (not self.kinds or alert.kind in self.kinds)
            and (self.story is None or survivor(alert.story) == survivor(self.story))
            and (not words or any(words in f"-{key(name)}-" for name in alert.entities))
            and is_for_subscriber(alert)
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


def newest(state: State, wanted: AlertFilter, limit: int, before: int) -> list[tuple[int, StoredAlert]]:
    """Those below a cursor, each with its own, the latest first."""
    known = outlines(state)
    passes = wanted.test_outline((state.summaries(ALIASES, whole) if wanted.story else {}).get)
    ids = (id for id, alert in reversed(known.items()) if alert.cursor < before and passes(alert))
    return [(known[id].cursor, row) for id, row in state.view.many(ALERTS, list(islice(ids, limit))).items()]


def mutes(state: State) -> list[ActiveMute]:
    """List what is muted, and until when."""
    held = (mute for _, mute in state.view.rows(MUTES) if mute.holds_at(time.time()))
    return [ActiveMute(mute.what, mute.name, iso_time(mute.until) if mute.until else None) for mute in held]
