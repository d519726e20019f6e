"""Reads the graph as it stood at the end of a day, from what `history.py` recorded."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date
from functools import cache
from itertools import islice
from typing import Annotated

from msgspec import structs

from agents.core.identity import DAY, DocRef, iso_time
from agents.core.query import Arg
from agents.core.state import State, whole
from agents.core.times import Time, parse_time
from agents.polarization import tables
from agents.polarization.records import sentence_texts
from agents.polarization.resolver import NameResolver
from agents.polarization.tables import CLOCK, DAYS, EDGE_HISTORY, EDGES, ONLY, Dipole, EdgePoint, Fellowship
from agents.polarization.tally import LEAST_EVIDENCE, Example, decay

On = Annotated[str | float | date | None, Arg("As it stood at the end of this day, in UTC.", parsed=True)]
MAX_READ = 6  # the documents read for one side's quotes on one topic


def moment(state: State, on: Time) -> int | None:
    """The last second of that day, or None if the graph has yet to pass it and so stands as it does now."""
    if (time := parse_time(on)) is None:
        return None
    end, clock = time - time % DAY + DAY - 1, state.view.get(CLOCK, ONLY)
    return end if clock and end < clock.newest else None


def first_day(state: State) -> str | None:
    return min(state.view.keys(DAYS), default=None)


def latest_points(state: State, half_life: float) -> dict[str, EdgePoint]:
    """Every observation of an edge ends its history, which is far quicker to read than its tallies."""
    keys = state.view.keys(EDGES)
    histories = _histories(state, keys, half_life)
    return {key: histories[key][-1] for key in keys if key in histories}


def _histories(state: State, edges: list[str], half_life: float) -> dict[str, list[EdgePoint]]:
    histories = state.summaries(EDGE_HISTORY, whole)
    # An edge of format 1 has no history until it is observed again.
    unchanged = state.view.many(EDGES, [key for key in edges if key not in histories])
    return histories | {key: [EdgePoint.of(pair, half_life)] for key, pair in unchanged.items()}


def edges(state: State, at: int, half_life: float) -> dict[str, EdgePoint]:
    histories = _histories(state, state.view.keys(EDGES), half_life)
    return {
        key: point
        for key, points in histories.items()
        if (point := next((p for p in reversed(points) if p.time <= at), None))
        and point.evidence * decay(at - point.time, half_life) >= LEAST_EVIDENCE
    }


def fellowships(state: State, at: int, hidden: Iterable[str]) -> dict[str, Fellowship]:
    """After its namesakes, a fellowship's members come in the order of their mentions."""
    points = {
        entity: point
        for entity, history in state.summaries(tables.MEMBERSHIPS, whole).items()
        if (point := next((p for p in reversed(history) if p.time <= at), None)) and point.fellowship
    }
    known = state.view.many(tables.ENTITIES, sorted(points.keys() - set(hidden)))
    members: defaultdict[str, list[str]] = defaultdict(list)
    namesakes: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for entity in sorted(known, key=lambda entity: -known[entity].mentions):
        if (point := points[entity]).fellowship:
            members[point.fellowship].append(entity)
            if point.namesake is not None:
                namesakes[point.fellowship].append((point.namesake, entity))
    names = {key: [entity for _, entity in sorted(namesakes[key])] or members[key][:1] for key in members}
    return {key: Fellowship(list(dict.fromkeys([*names[key], *members[key]])), names[key]) for key in members}


def dipoles(state: State, at: int) -> dict[str, Dipole]:
    last = iso_time(at)[:10]
    day = state.view.get(DAYS, max((key for key in state.view.keys(DAYS) if key <= last), default=""))
    return {dipole.id: dipole for dipole in day.dipoles} if day else {}


class Stances:
    """The sentences in which entities had taken a stance by then. Tallies keep only recent examples."""

    def __init__(
        self,
        state: State,
        at: int,
        resolver: Callable[[Iterable[str]], NameResolver],
        topics: Collection[str],
    ) -> None:
        self._state = state
        self._held = defaultdict[str, list[tuple[int, str, str]]](list)
        for key in state.view.keys(tables.STANCE_INDEX) if topics else ():
            topic, time, holder, document = key.split(tables.SEPARATOR, 3)
            if topic in topics and int(time) <= at:
                self._held[topic].append((int(time), holder, document))
        self._current = cache(
            resolver(holder for held in self._held.values() for _, holder, _ in held).current
        )

    def examples(self, topic: str, members: Iterable[str], lean: float) -> list[Example]:
        """The latest that lean this way, in documents that are still retained."""
        among, held = set(members), sorted(self._held[topic], key=lambda each: -each[0])
        taken = self._taken(
            topic, [(holder, key) for _, holder, key in held if self._current(holder) in among]
        )
        found = (example for example in taken if example.score * lean >= 0)
        latest, quoted = list(islice(found, MAX_READ)), []
        rows = self._state.documents(example.document.key for example in latest)
        for example in latest:
            row = rows.get(example.document.key)
            text = sentence_texts(row.document).get(example.sentence, "") if row else ""
            if example.text.casefold() in text.casefold():  # an edit may have moved the sentence
                quoted.append(structs.replace(example, text=text))
        return quoted

    def _taken(self, topic: str, held: list[tuple[str, str]]) -> Iterator[Example]:
        """The stances of these holders in these documents, each with its phrase in place of its sentence."""
        for at in range(0, len(held), 2 * MAX_READ):
            some = held[at : at + 2 * MAX_READ]
            entries = self._state.view.many(tables.LEDGER, [key for _, key in some])
            for holder, key in some:
                if not (entry := entries.get(key)) or not (features := entry.counted):
                    continue
                for its_topic, stance in zip(entry.topics, features.stances, strict=True):
                    if (its_topic, entry.counted_ids[stance.holder]) == (topic, holder):
                        said = DocRef.from_key(key), stance.sentence, stance.phrase, entry.url, entry.time
                        yield Example(*said, stance.score, features.entities[stance.holder].name)
