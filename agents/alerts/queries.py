"""Queries for the stored alerts and the mutes."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from math import inf
from typing import Annotated

from msgspec import Struct

from agents.alerts.tables import ALERTS, MUTES, StoredAlert
from agents.core.alerts import Alert
from agents.core.identity import DocRef, iso_time
from agents.core.query import Arg
from agents.core.state import State, whole
from agents.core.stories import ALIASES
from agents.text.names import key_of
from stream.view import View

TRIED_FIRST = 400  # the latest alerts, which mostly fill a page, so that the others need not be read
Kinds = Annotated[list[str] | str | None, Arg("Only these kinds. May be repeated.")]
Score = Annotated[float, Arg("Only alerts with at least this score.", least=0, most=1)]
About = Annotated[
    str | None, Arg("Only those about an entity with these words in its name.", max_length=1000)
]


class ActiveMute(Struct):
    what: str
    name: str
    until: str | None  # None is for good


class _Quotation(Struct, gc=False):
    document: DocRef


class _Subject(Struct, gc=False):
    kind: str
    score: float
    story: str | None = None
    watches: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()


class Outline(Struct, gc=False):
    """The fields of a `StoredAlert` by which a filter chooses. A client may keep one for every alert."""

    alert: _Subject
    feed: bool = True
    for_story: bool = True
    told_in: tuple[str, ...] = ()


class _Quotations(Struct, gc=False):
    evidence: tuple[_Quotation, ...] = ()
    cites: tuple[DocRef, ...] = ()


class _Quoting(Struct, gc=False):
    alert: _Quotations


def quoted_documents(state: State) -> Iterable[tuple[str, ...]]:
    """For each stored alert, the keys of the documents whose words it has."""
    return state.summaries(ALERTS.part(_Quoting), _quoted).values()


def _quoted(cursor: int, stored: _Quoting) -> tuple[str, ...]:
    return tuple(
        {ref.key for ref in (*stored.alert.cites, *(each.document for each in stored.alert.evidence))}
    )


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

    def test(self, merged_into: Callable[[str], str | None]) -> Callable[[StoredAlert | Outline], bool]:
        """A story's alerts include those of the stories merged into it."""

        @cache
        def survivor(story: str | None) -> str | None:
            return survivor(into) if story and (into := merged_into(story)) else story

        words, key = self.entity and f"-{key_of(self.entity)}-", cache(key_of)

        def is_for_subscriber(stored: StoredAlert | Outline) -> bool:
            if self.watch:
                return self.watch in stored.alert.watches
            if self.story:
                return stored.for_story and survivor(self.story) not in map(survivor, stored.told_in)
            return stored.feed

        return lambda stored: (
            (alert := stored.alert).score >= self.min_score
            and (not self.kinds or alert.kind in self.kinds)
            and (self.story is None or survivor(alert.story) == survivor(self.story))
            and (not words or any(words in f"-{key(name)}-" for name in alert.entities))
            and is_for_subscriber(stored)
        )


class AlertReader:
    """Reads each alert once, in the order raised. `cursor` says how far it has come."""

    def __init__(self, view: View, wanted: AlertFilter | None = None, cursor: int = 0) -> None:
        self._view, self._wanted, self.cursor = view, wanted or AlertFilter(), cursor

    def read(self) -> Iterator[StoredAlert]:
        passes = self._wanted.test(partial(self._view.get, ALIASES))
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
    limit: Annotated[int | None, Arg("Only this many of the latest.", least=1)] = None,
) -> list[Alert]:
    """List the alerts so far, the oldest first."""
    wanted = AlertFilter.of(kind, story, watch, min_score, entity)
    if limit:
        return [stored.alert for _, stored in reversed(newest(state, wanted, limit))]
    return [stored.alert for stored in AlertReader(state.view, wanted).read()]


def newest(
    state: State, wanted: AlertFilter, limit: int, before: float = inf
) -> list[tuple[int, StoredAlert]]:
    """Those below a cursor, each with its own, the latest first."""
    view, outlines = state.view, ALERTS.part(Outline)
    passes = wanted.test((state.summaries(ALIASES, whole) if wanted.story else {}).get)

    def chosen(known: Iterable[tuple[str, tuple[int, Outline]]]) -> dict[str, int]:
        return dict(islice(((id, at) for id, (at, row) in known if at < before and passes(row)), limit))

    latest = view.latest(ALERTS, TRIED_FIRST)
    found = chosen((id, (latest[id], row)) for id, row in view.many(outlines, list(latest)).items())
    if len(found) < limit and len(latest) == TRIED_FIRST:
        found = chosen(reversed(state.summaries(outlines, _with_cursor).items()))
    return [(found[id], row) for id, row in view.many(ALERTS, list(found)).items()]


def _with_cursor(cursor: int, outline: Outline) -> tuple[int, Outline]:
    return cursor, outline


def mutes(state: State) -> list[ActiveMute]:
    """List what is muted, and until when."""
    held = (mute for _, mute in state.view.rows(MUTES) if mute.holds_at(time.time()))
    return [ActiveMute(mute.what, mute.name, iso_time(mute.until) if mute.until else None) for mute in held]
