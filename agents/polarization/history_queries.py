"""Queries on how the graph has changed: one dipole day by day, and two dates compared."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import islice
from typing import Annotated

from agents.core.errors import InvalidArgument
from agents.core.query import Arg, Limit, build
from agents.core.state import State, whole
from agents.core.times import parse_time
from agents.polarization import past, queries, results, tables
from agents.polarization.past import On
from agents.polarization.tables import DAYS, ENTITIES, NAMED_AS_DIVISIVE, TOPICS, Dipole, Fellowship
from stream.errors import UserError

Since = Annotated[str | float | date, Arg("The earlier day.", parsed=True)]
Until = Annotated[str | float | date | None, Arg("The later day. By default, now.", parsed=True)]
_ATTITUDES = ("for", "against", "mixed")


def graph_history(
    state: State,
    dipole: Annotated[str, Arg("A dipole's id, or its rank by strength.", max_length=100)] = "1",
    *,
    on: On = None,
) -> results.DipoleDays:
    """Show one dipole day by day: its strength, and the topics that divided it."""
    days = sorted(state.summaries(DAYS, whole).items())
    if dipole.isdecimal():
        ranked = list(queries.dipoles_at(state, past.moment(state, on)))
        if not 1 <= int(dipole) <= len(ranked):
            raise UserError(
                f"There is no dipole {dipole}: the graph has {len(ranked)}. See `newsloom graph`."
            )
        dipole = ranked[int(dipole) - 1]
    found = [(key, each) for key, day in days for each in day.dipoles if each.id == dipole]
    if not found:
        raise UserError(f"No dipole with the id {dipole!r} has a history. `newsloom graph` lists them.")
    labels = _labels(state, [each for _, each in found])
    last_day, last = found[-1]
    names = _names(state, queries.camps_at(state, past.moment(state, last_day)))
    points = [build(results.DipoleDay, each, day=day, topics=_dividing(each, labels)) for day, each in found]
    return results.DipoleDays(dipole, [names.get(last.a), names.get(last.b)], points)


def graph_changes(
    state: State, since: Since, until: Until = None, *, limit: Limit = 20
) -> results.GraphChanges:
    """Compare the graph on two days: edges that turned, came or went, moves between camps, and dipoles."""
    start, end = parse_time(since), parse_time(until)
    if start is None or (end is not None and end < start):
        raise InvalidArgument("Give one day, or two with the first not after the second.")
    times = past.moment(state, since), past.moment(state, until)
    before, after = ({(edge.a, edge.b): edge for edge in queries.edges(state, at)} for at in times)
    pairs = sorted(
        before.keys() | after.keys(), key=lambda p: (-abs(_force(after.get(p)) - _force(before.get(p))), p)
    )

    def changes(among: Iterable[tuple[str, str]]) -> list[results.EdgeChange]:
        shown = list(islice(among, limit))
        known = queries.entity_names(state, [end for pair in shown for end in pair])
        return [
            results.EdgeChange(
                *pair, [known.get(end, end) for end in pair], before.get(pair), after.get(pair)
            )
            for pair in shown
        ]

    camps = queries.camps_at(state, times[0]), queries.camps_at(state, times[1])
    names = _names(state, camps[0]), _names(state, camps[1])
    return results.GraphChanges(
        since=queries.as_of(state, times[0]),
        until=queries.as_of(state, times[1]),
        turned=changes(
            p for p in pairs if p in before and p in after and before[p].relation != after[p].relation
        ),
        appeared=changes(p for p in pairs if p not in before and after[p].relation in _ATTITUDES),
        faded=changes(p for p in pairs if p not in after and before[p].relation in _ATTITUDES),
        moved=_moves(state, camps, names)[:limit],
        dipoles=sorted(_dipole_changes(state, times, names), key=_by_change)[:limit],
    )


def _moves(
    state: State, camps: tuple[Mapping[str, Fellowship], ...], names: tuple[dict[str, str], ...]
) -> list[results.CampMove]:
    """The entities that left most of their fellows, the most mentioned first."""
    was, now = ({member: key for key, camp in each.items() for member in camp.members} for each in camps)
    successors = {
        key: Counter(now[member] for member in camp.members if member in now).most_common(1)
        for key, camp in camps[0].items()
    }
    moved = [e for e in was if e in now and now[e] not in (was[e], successors[was[e]][0][0])]
    known = state.view.many(ENTITIES, moved)
    return [
        results.CampMove(
            e,
            known[e].name,
            *(results.Named(of[e], named[of[e]]) for of, named in zip((was, now), names, strict=True)),
        )
        for e in sorted(known, key=lambda entity: (-known[entity].mentions, entity))
    ]


def _dipole_changes(
    state: State, times: tuple[int | None, ...], names: tuple[dict[str, str], ...]
) -> Iterator[results.DipoleChange]:
    before, after = (queries.dipoles_at(state, at) for at in times)
    labels, named = _labels(state, [*before.values(), *after.values()]), names[0] | names[1]
    for key, dipole in (before | after).items():
        strengths = [each[key].strength if key in each else None for each in (before, after)]
        was, now = (_dividing(each[key], labels) if key in each else [] for each in (before, after))
        yield results.DipoleChange(
            id=key,
            names=[named.get(dipole.a), named.get(dipole.b)],
            before=strengths[0],
            after=strengths[1],
            new_topics=[label for label in now if label not in was],
            former_topics=[label for label in was if label not in now],
        )


def _by_change(change: results.DipoleChange) -> tuple[float, str]:
    return -abs((change.after or 0) - (change.before or 0)), change.id


def _force(edge: results.Relation | None) -> float:
    return edge.weight * edge.evidence if edge else 0.0


def _names(state: State, camps: Mapping[str, Fellowship]) -> dict[str, str]:
    known = state.view.many(ENTITIES, [member for camp in camps.values() for member in camp.namesakes])
    return {key: queries.fellowship_name(camp, known) for key, camp in camps.items()}


def _labels(state: State, dipoles: list[Dipole]) -> dict[str, tables.Topic]:
    return state.view.many(TOPICS, sorted({scored.topic for dipole in dipoles for scored in dipole.topics}))


def _dividing(dipole: Dipole, topics: Mapping[str, tables.Topic]) -> list[str]:
    divisive = (scored.topic for scored in dipole.topics if scored.polarization >= NAMED_AS_DIVISIVE)
    return [topics[topic].label for topic in divisive if topic in topics]


ALL = (graph_history, graph_changes)
