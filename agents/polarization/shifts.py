"""Decides which changes in the dipoles to tell users of, and words the alerts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from math import sqrt
from typing import Any

from agents.core.alerts import Alert, Evidence
from agents.core.identity import iso_time, stable_id
from agents.core.storage import Storage
from agents.polarization import tables
from agents.polarization.camps import Triangles, holds
from agents.polarization.graph import Graph
from agents.polarization.network import Network
from agents.polarization.tables import Clock, Conflict, Dipole, Divide, Fellowship, Sides
from agents.polarization.tally import Example, Tally

LEADERS = 8
MAX_EVIDENCE = 4
# A conflict has dissolved when it has been missing for this many refreshes and records.
MISSED_REFRESHES, MISSED_RECORDS = 5, 10
LEAST_ACROSS, NOTABLE = 3, 0.7
POLARIZED, CALMED, JUMP = 0.35, 0.15, 0.2


class Shifts:
    def __init__(self, storage: Storage, graph: Graph, clock: Clock) -> None:
        self._graph, self._clock, self._conflicts = graph, clock, storage.table(tables.CONFLICTS)

    def review(self, network: Network, camps: Mapping[str, Fellowship], dipoles: list[Dipole]) -> list[Alert]:
        """Compare the dipoles, the strongest first, with those that users have been told of."""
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
                alerts += self._stands(key, conflict, dipole, camps[dipole.a], camps[dipole.b])
            elif heirs:  # it has run together with another, and may part from it again
                self._conflicts[key] = Conflict(conflict.sides, 0, self._clock.records, conflict.levels)
            else:
                alerts += self._missing(key, conflict)
            told |= heirs
        triangles = cache(lambda: Triangles(network))
        for dipole in dipoles:
            if (dipole.a, dipole.b) not in told and _is_news(dipole, network):
                first, second = camps[dipole.a], camps[dipole.b]
                if triangles().confirm([*first.members, *second.members]):
                    alerts += self._formed(dipole, first, second)
        return alerts if self._clock.heard else []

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

    def _formed(self, dipole: Dipole, a: Fellowship, b: Fellowship) -> Iterator[Alert]:
        key = stable_id(dipole.a, dipole.b, self._clock.records)
        levels = {d.topic: d.polarization for d in dipole.topics if d.polarization >= POLARIZED}
        self._conflicts[key] = Conflict(
            (a.members[:LEADERS], b.members[:LEADERS]), 0, self._clock.records, levels
        )
        clashes = sorted(self._between(a.members, b.members), key=lambda tally: tally.summary().negative_sum)
        if any(tally.live for tally in clashes):
            divide = next((d for d in dipole.topics if d.polarization >= tables.NAMED_AS_DIVISIVE), None)
            over = f", over {self._graph.topics.label(divide.topic)}" if divide else ""
            examples = [e for tally in clashes for e in [e for e in tally.examples if e.score < 0][:1]]
            quotes = self._quotes(divide, a, b) if divide else []
            score = dipole.negative_share * dipole.balance * (1 - 0.5 ** (dipole.across / 3))
            title = f"Two camps have formed: {self._name(a.namesakes)} against {self._name(b.namesakes)}"
            detail = self._detail("formed", dipole, divide)
            evidence = [*examples[: MAX_EVIDENCE - len(quotes)], *quotes]
            yield self._alert(key, score, title + over, (a.members, b.members), evidence, detail)

    def _stands(
        self, key: str, conflict: Conflict, dipole: Dipole, a: Fellowship, b: Fellowship
    ) -> Iterator[Alert]:
        levels = {}
        for divide in dipole.topics:
            level = conflict.levels.get(divide.topic)
            if level is not None and divide.polarization >= CALMED:
                levels[divide.topic] = level
            if divide.polarization >= POLARIZED and (level is None or divide.polarization >= level + JUMP):
                levels[divide.topic] = divide.polarization
                if any(tally.live for camp in (a, b) for tally in self._stances(divide.topic, camp)):
                    yield self._topic_alert(key, dipole, divide, level, a, b)
        self._conflicts[key] = Conflict(
            (a.members[:LEADERS], b.members[:LEADERS]), 0, self._clock.records, levels
        )

    def _missing(self, key: str, conflict: Conflict) -> Iterator[Alert]:
        conflict.missed += 1
        self._conflicts[key] = conflict
        if conflict.missed >= MISSED_REFRESHES and self._clock.records - conflict.seen >= MISSED_RECORDS:
            del self._conflicts[key]
            a, b = (self._current(side) for side in conflict.sides)
            if a and b:
                title = f"Two camps no longer stand opposed: {self._name(a[:2])}, and {self._name(b[:2])}"
                latest = sorted((e for t in self._between(a, b) for e in t.examples), key=lambda e: -e.time)
                yield self._alert(key, 0.5, title, (a, b), latest[:MAX_EVIDENCE], {"change": "dissolved"})

    def _topic_alert(
        self, key: str, dipole: Dipole, divide: Divide, level: float | None, *camps: Fellowship
    ) -> Alert:
        backers, opponents = camps if divide.stances[0] > 0 else camps[::-1]
        what = "now divides two camps" if level is None else "divides two camps more sharply"
        title = (
            f"“{self._graph.topics.label(divide.topic)}” {what}: "
            f"{self._name(backers.namesakes)} for, {self._name(opponents.namesakes)} against"
        )
        detail = self._detail("polarized" if level is None else "jumped", dipole, divide) | {"before": level}
        sides, quotes = (camps[0].members, camps[1].members), self._quotes(divide, *camps)
        score = min(1.0, 0.3 + divide.polarization)
        return self._alert(tables.joined(key, divide.topic), score, title, sides, quotes, detail)

    def _alert(
        self,
        cause: str,
        score: float,
        title: str,
        sides: Sides,
        examples: list[Example],
        detail: dict[str, Any],
    ) -> Alert:
        names = [[self._graph.registry.name(entity) for entity in side[:LEADERS]] for side in sides]
        distinct = {example.text: example for example in examples}.values()
        return Alert(
            id=stable_id("polarization", cause, detail["change"], self._clock.records),
            kind="polarization",
            at=iso_time(self._clock.latest),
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
        """The tallies of the edges between two sides."""
        edges, rejected = self._graph.pairs, set(self._graph.rules.rejected)
        few, many = (a, set(b)) if len(a) < len(b) else (b, set(a))
        keys = (key for entity in few for key in sorted(edges.rows.owned_by(tables.owner(entity))))
        return [edges.rows[k] for k in keys if k not in rejected and not many.isdisjoint(tables.parts(k))]

    def _stances(self, topic: str, camp: Fellowship) -> list[Tally]:
        rows = self._graph.stances.rows
        return [rows[key] for member in camp.members if (key := tables.joined(topic, member)) in rows]

    def _quotes(self, divide: Divide, *camps: Fellowship) -> list[Example]:
        """One example from each side, which leans as that side does."""
        quotes = []
        for camp, stance in zip(camps, divide.stances, strict=True):
            examples = (e for tally in self._stances(divide.topic, camp) for e in tally.examples)
            quotes += [example for example in examples if example.score * stance > 0][:1]
        return quotes

    def _current(self, side: list[str]) -> list[str]:
        registry, hidden = self._graph.registry, self._graph.rules.hidden
        merged = dict.fromkeys(map(registry.directory.current, side))
        return [entity for entity in merged if entity in registry.entities and entity not in hidden]

    def _name(self, members: list[str]) -> str:
        return " and ".join(map(self._graph.registry.name, members))


def _is_news(dipole: Dipole, network: Network) -> bool:
    """A large graph has many slight dipoles, so the bar rises with its size."""
    least_strength = NOTABLE * sqrt(len(network.keys))
    return holds(dipole) and dipole.across >= LEAST_ACROSS and dipole.strength >= least_strength
