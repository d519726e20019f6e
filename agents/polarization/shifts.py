"""Decides which changes in the dipoles to tell users of, and words the alerts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from math import sqrt
from typing import Any

from agents.core.alerts import Alert, Evidence
from agents.core.identity import iso_time, stable_id
from agents.polarization.camps import Triangles, holds
from agents.polarization.graph import Graph
from agents.polarization.network import Network
from agents.polarization.tables import (
    CONFLICTS,
    NAMED_AS_DIVISIVE,
    Clock,
    Conflict,
    Dipole,
    Divide,
    Fellowship,
    joined,
    parts,
)
from agents.polarization.tally import Example, Tally
from stream.agent import Context

LEADERS = 8
MAX_CONFLICTS = 1_000
MAX_EVIDENCE = 4
# A conflict has dissolved when it has been missing for this many refreshes and records.
MISSED_REFRESHES, MISSED_RECORDS = 5, 10
LEAST_ACROSS, NOTABLE = 3, 0.7
POLARIZED, CALMED, JUMP = 0.35, 0.15, 0.2


class Shifts:
    def __init__(self, context: Context, graph: Graph) -> None:
        self._graph = graph
        self._conflicts = context.table(CONFLICTS, MAX_CONFLICTS)

    def review(
        self, network: Network, camps: Mapping[str, Fellowship], dipoles: list[Dipole], clock: Clock
    ) -> list[Alert]:
        """Compare the dipoles, the strongest first, with what users have been told."""
        alerts: list[Alert] = []
        camp_of = {member: key for key, camp in camps.items() for member in camp.members}
        by_sides = {(dipole.a, dipole.b): dipole for dipole in dipoles}
        told: set[tuple[str, str]] = set()
        followed: set[tuple[str, str]] = set()
        for key in sorted(self._conflicts):
            conflict = self._conflicts[key]
            a, b = ({camp_of[e] for e in self._current(side) if e in camp_of} for side in conflict.sides)
            heirs = {(min(i, j), max(i, j)) for i in a for j in b} & by_sides.keys()
            if fresh := heirs - followed:
                dipole = by_sides[max(fresh, key=lambda sides: (by_sides[sides].strength, sides))]
                followed.add((dipole.a, dipole.b))
                alerts += self._stands(key, conflict, dipole, camps, clock)
            elif heirs:  # it has run together with another, and may part from it again
                self._conflicts[key] = Conflict(conflict.sides, 0, clock.records, conflict.levels)
            else:
                alerts += self._missing(key, conflict, clock)
            told |= heirs
        triangles: Callable[[], Triangles] = cache(lambda: Triangles(network))
        for dipole in dipoles:
            a_side, b_side = camps[dipole.a].members, camps[dipole.b].members
            if (
                (dipole.a, dipole.b) not in told
                and _is_news(dipole, network)
                and triangles().confirm([*a_side, *b_side])
            ):
                alerts += self._formed(dipole, camps, clock)
        return alerts if clock.heard else []

    def pending(self) -> bool:
        """Whether a conflict is missing, but not yet declared dissolved."""
        return any(self._conflicts[key].missed for key in self._conflicts)

    def drop(self, entities: Iterable[str]) -> None:
        """Merged entities are followed, and no trace stays of those that are gone."""
        gone = set(entities)
        for key in self._conflicts if gone else ():
            conflict = self._conflicts[key]
            if not gone.isdisjoint((*conflict.sides[0], *conflict.sides[1])):
                conflict.sides = self._current(conflict.sides[0]), self._current(conflict.sides[1])
                self._conflicts[key] = conflict

    def _formed(self, dipole: Dipole, camps: Mapping[str, Fellowship], clock: Clock) -> Iterator[Alert]:
        a, b = camps[dipole.a], camps[dipole.b]
        key = stable_id(dipole.a, dipole.b, clock.records)
        levels = {d.topic: d.polarization for d in dipole.topics if _is_polarized(d)}
        self._conflicts[key] = Conflict((a.members[:LEADERS], b.members[:LEADERS]), 0, clock.records, levels)
        clashes = self._clashes(a.members, b.members)
        if any(tally.live for tally in clashes):
            divide = next((d for d in dipole.topics if d.polarization >= NAMED_AS_DIVISIVE), None)
            over = f", over {self._graph.topics.label(divide.topic)}" if divide else ""
            examples = [e for tally in clashes for e in [e for e in tally.examples if e.score < 0][:1]]
            quotes = self._quotes(divide, a, b) if divide else []
            score = dipole.negative_share * dipole.balance * (1 - 0.5 ** (dipole.across / 3))
            title = (
                f"Two camps have formed: {self._name(a.namesakes)} against {self._name(b.namesakes)}{over}"
            )
            detail = self._detail("formed", dipole, divide)
            evidence = [*examples[: MAX_EVIDENCE - len(quotes)], *quotes]
            yield self._alert(key, clock, score, title, (a.members, b.members), evidence, detail)

    def _stands(
        self, key: str, conflict: Conflict, dipole: Dipole, camps: Mapping[str, Fellowship], clock: Clock
    ) -> Iterator[Alert]:
        a, b = camps[dipole.a], camps[dipole.b]
        levels = {}
        for divide in dipole.topics:
            level = conflict.levels.get(divide.topic)
            if level is not None and divide.polarization >= CALMED:
                levels[divide.topic] = level
            if _is_polarized(divide) and (level is None or divide.polarization >= level + JUMP):
                levels[divide.topic] = divide.polarization
                if any(tally.live for camp in (a, b) for tally in self._stances(divide.topic, camp)):
                    yield self._topic_alert(key, dipole, divide, level, (a, b), clock)
        self._conflicts[key] = Conflict((a.members[:LEADERS], b.members[:LEADERS]), 0, clock.records, levels)

    def _missing(self, key: str, conflict: Conflict, clock: Clock) -> Iterator[Alert]:
        conflict.missed += 1
        self._conflicts[key] = conflict
        if conflict.missed >= MISSED_REFRESHES and clock.records - conflict.seen >= MISSED_RECORDS:
            del self._conflicts[key]
            a, b = (self._current(side) for side in conflict.sides)
            if a and b:
                title = f"Two camps no longer stand opposed: {self._name(a[:2])}, and {self._name(b[:2])}"
                latest = sorted((e for t in self._between(a, b) for e in t.examples), key=lambda e: -e.time)
                yield self._alert(
                    key, clock, 0.5, title, (a, b), latest[:MAX_EVIDENCE], {"change": "dissolved"}
                )

    def _topic_alert(
        self,
        key: str,
        dipole: Dipole,
        divide: Divide,
        level: float | None,
        camps: tuple[Fellowship, Fellowship],
        clock: Clock,
    ) -> Alert:
        backers, opponents = camps if divide.stances[0] > 0 else camps[::-1]
        what = "now divides two camps" if level is None else "divides two camps more sharply"
        title = (
            f"“{self._graph.topics.label(divide.topic)}” {what}: "
            f"{self._name(backers.namesakes)} for, {self._name(opponents.namesakes)} against"
        )
        detail = self._detail("polarized" if level is None else "jumped", dipole, divide) | {"before": level}
        sides, quotes = (camps[0].members, camps[1].members), self._quotes(divide, *camps)
        return self._alert(
            joined(key, divide.topic),
            clock,
            min(1.0, 0.3 + divide.polarization),
            title,
            sides,
            quotes,
            detail,
        )

    def _alert(
        self,
        cause: str,
        clock: Clock,
        score: float,
        title: str,
        sides: tuple[list[str], list[str]],
        examples: list[Example],
        detail: dict[str, Any],
    ) -> Alert:
        names = [[self._graph.registry.name(entity) for entity in side[:LEADERS]] for side in sides]
        distinct = {example.text: example for example in examples}.values()
        return Alert(
            id=stable_id("polarization", cause, detail["change"], clock.records),
            kind="polarization",
            at=iso_time(clock.latest),
            score=round(score, 3),
            title=title,
            entities=[*names[0], *names[1]],
            evidence=[Evidence(text=e.text, document=e.document, url=e.url) for e in distinct],
            detail={"sides": names, **detail},
        )

    def _detail(self, change: str, dipole: Dipole, divide: Divide | None) -> dict[str, Any]:
        detail = {
            "change": change,
            "fellowships": [dipole.a, dipole.b],
            "negative_share": dipole.negative_share,
            "balance": dipole.balance,
            "topic": divide and self._graph.topics.label(divide.topic),
        }
        if divide:
            detail |= {"polarization": divide.polarization, "mu": divide.mu, "stances": list(divide.stances)}
        return detail

    def _between(self, a: list[str], b: list[str]) -> list[Tally]:
        edges, rejected = self._graph.pairs.edges, set(self._graph.rules.rejected)
        few, many = (a, set(b)) if len(a) < len(b) else (b, set(a))
        keys = (key for entity in few for key in edges.keys_with(entity) if not many.isdisjoint(parts(key)))
        return [edges.rows[key] for key in keys if key not in rejected]

    def _clashes(self, a: list[str], b: list[str]) -> list[Tally]:
        return sorted(self._between(a, b), key=lambda tally: tally.summary().negative_sum)

    def _stances(self, topic: str, camp: Fellowship) -> list[Tally]:
        rows = self._graph.stances.rows
        return [rows[key] for member in camp.members if (key := joined(topic, member)) in rows]

    def _quotes(self, divide: Divide, *camps: Fellowship) -> list[Example]:
        """One from each side."""
        return [
            example
            for camp, stance in zip(camps, divide.stances, strict=True)
            for example in [
                e for t in self._stances(divide.topic, camp) for e in t.examples if e.score * stance > 0
            ][:1]
        ]

    def _current(self, side: list[str]) -> list[str]:
        registry, hidden = self._graph.registry, self._graph.rules.hidden
        merged = dict.fromkeys(map(registry.directory.current, side))
        return [entity for entity in merged if entity in registry.entities and entity not in hidden]

    def _name(self, members: list[str]) -> str:
        return " and ".join(map(self._graph.registry.name, members))


def _is_news(dipole: Dipole, network: Network) -> bool:
    """A large graph has many slight dipoles, so the bar rises with its size."""
    return (
        holds(dipole)
        and dipole.across >= LEAST_ACROSS
        and dipole.strength >= NOTABLE * sqrt(len(network.keys))
    )


def _is_polarized(divide: Divide) -> bool:
    return divide.polarization >= POLARIZED
