"""Alerts when a dipole forms or dissolves, and when a topic comes to divide one."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from math import sqrt
from typing import Any

from agents.core.alerts import Alert
from agents.core.identity import DAY, stable_id
from agents.core.storage import Storage
from agents.polarization import tables
from agents.polarization.alerts import LEADERS, MAX_EVIDENCE, AlertWriter
from agents.polarization.camps import Triangles, holds
from agents.polarization.graph import Graph
from agents.polarization.network import Network
from agents.polarization.pair import Pair
from agents.polarization.recent import is_news
from agents.polarization.tables import AnnouncedDipole, Clock, Dipole, Fellowship, Sides, TopicScore
from agents.polarization.tally import Example, Tally, decay

# An announced dipole has dissolved when it has been missing for this many refreshes and records.
MISSED_REFRESHES, MISSED_RECORDS = 5, 10
WARM_PUBLISHERS = 3  # that must have reported support between its sides
# A new dipole needs this many edges across, and this strength for each root of the graph's edges.
LEAST_ACROSS, NOTABLE = 3, 0.7
# A topic alerts at the first level, and again after it falls under the second or rises by the third.
POLARIZED, CALMED, JUMP = tables.NAMED_AS_DIVISIVE, 0.05, 0.2
# It also needs stances from this many publishers in the last so many days.
FRESH_PUBLISHERS, FRESH_DAYS = 2, 14
# Camps are new if their hostility has grown this many times in so many days.
GROWTH, FORMING_DAYS = 2.0, 21
MAX_QUOTED = 20  # the examples of one side among which fresh ones are sought


class DipoleAlerts:
    def __init__(self, storage: Storage, graph: Graph, clock: Clock, writer: AlertWriter) -> None:
        self._writer, self._history = writer, storage.table(tables.HISTORY)
        self._graph, self._clock, self._announced = graph, clock, storage.table(tables.ANNOUNCED)

    def review(self, network: Network, camps: Mapping[str, Fellowship], dipoles: list[Dipole]) -> list[Alert]:
        """Compare the dipoles, the strongest first, with those that users have been told of."""
        alerts: list[Alert] = []
        camp_of = {member: key for key, camp in camps.items() for member in camp.members}
        by_sides = {(dipole.a, dipole.b): dipole for dipole in dipoles}
        told: set[tuple[str, str]] = set()
        followed: set[tuple[str, str]] = set()

        def successors_of(announced: AnnouncedDipole) -> set[tuple[str, str]]:
            a, b = ({camp_of[e] for e in self._current(side) if e in camp_of} for side in announced.sides)
            return {(min(i, j), max(i, j)) for i in a for j in b} & by_sides.keys()

        # Those with the fewest choose first, so that when merged dipoles part, each is still followed.
        found = {key: successors_of(announced) for key, announced in self._announced.items()}
        for key in sorted(found, key=lambda key: (len(found[key]), key)):
            announced, successors = self._announced[key], found[key]
            if fresh := successors - followed:
                dipole = by_sides[max(fresh, key=lambda sides: (by_sides[sides].strength, sides))]
                followed.add((dipole.a, dipole.b))
                alerts += self._continued(key, announced, dipole, camps[dipole.a], camps[dipole.b])
            elif successors:  # it has merged with another dipole, and may separate again
                self._remember(key, announced.sides, announced.levels, announced.strength)
            else:
                alerts += self._missing(key, announced)
            told |= successors
        triangles = cache(lambda: Triangles(network))
        for dipole in dipoles:
            if (dipole.a, dipole.b) not in told and _is_news(dipole, network):
                first, second = camps[dipole.a], camps[dipole.b]
                if triangles().confirm([*first.members, *second.members]):
                    alerts += self._formed(dipole, first, second)
        return alerts if self._clock.may_alert else []

    def pending(self) -> bool:
        """Whether an announced dipole is missing, but not yet declared dissolved."""
        return any(self._announced[key].missed for key in self._announced)

    def drop(self, entities: Iterable[str]) -> None:
        """Replace merged entities in the announced dipoles, and remove deleted ones."""
        gone = set(entities)
        for key in self._announced if gone else ():
            announced = self._announced[key]
            if not gone.isdisjoint((*announced.sides[0], *announced.sides[1])):
                announced.sides = self._current(announced.sides[0]), self._current(announced.sides[1])
                self._announced[key] = announced

    def _remember(self, key: str, sides: Sides, levels: dict[str, float], strength: float | None) -> None:
        leaders = sides[0][:LEADERS], sides[1][:LEADERS]
        self._announced[key] = AnnouncedDipole(leaders, 0, self._clock.records, levels, strength)

    def _formed(self, dipole: Dipole, a: Fellowship, b: Fellowship) -> Iterator[Alert]:
        key = stable_id(dipole.a, dipole.b, self._clock.records)
        levels = {d.topic: d.polarization for d in dipole.topics if d.polarization >= POLARIZED}
        self._remember(key, (a.members, b.members), levels, dipole.strength)
        across, latest = self._between(a.members, b.members), self._clock.latest
        clashes = sorted(across.values(), key=lambda pair: pair.summary(self._graph.half_life).negative_sum)
        start = latest - FORMING_DAYS * DAY
        # A new clustering may only have drawn new lines around an old quarrel.
        is_new = self._hostility(across, self._clock.newest) >= GROWTH * self._hostility(across, start)
        if is_new and any(tally.live for tally in clashes):
            scored = next((d for d in dipole.topics if d.polarization >= tables.NAMED_AS_DIVISIVE), None)
            over = f", over {self._graph.topics.label(scored.topic)}" if scored else ""
            hostile = ([e for e in tally.examples if e.score < 0] for tally in clashes)
            examples = sorted(
                (each[0] for each in hostile if each), key=lambda e: e.time < start or not is_news(e)
            )
            quotes = self._quotes(scored, a, b) if scored else []
            score = dipole.negative_share * dipole.balance * (1 - 0.5 ** (dipole.across / 3))
            names = self._writer.name(a.namesakes), self._writer.name(b.namesakes)
            title = f"Two camps have formed: {names[0]} against {names[1]}"
            detail = self._detail("formed", dipole, scored) | {"before": None, "after": dipole.strength}
            evidence = [*examples[: MAX_EVIDENCE - len(quotes)], *quotes]
            yield self._writer.write(key, score, title + over, (a.members, b.members), evidence, detail)

    def _continued(
        self, key: str, announced: AnnouncedDipole, dipole: Dipole, a: Fellowship, b: Fellowship
    ) -> Iterator[Alert]:
        levels = {}
        for scored in dipole.topics:
            level = announced.levels.get(scored.topic)
            if level is not None and scored.polarization >= CALMED:
                levels[scored.topic] = level
            if scored.polarization >= POLARIZED and (level is None or scored.polarization >= level + JUMP):
                quotes = self._quotes(scored, a, b, each=MAX_EVIDENCE // 2)
                # Fading alone can raise a topic's polarization, and that is no news.
                fresh = [e for e in quotes if self._clock.latest - e.time < FRESH_DAYS * DAY]
                if len(quotes) < MAX_EVIDENCE or self._writer.publishers(fresh) < FRESH_PUBLISHERS:
                    continue
                levels[scored.topic] = scored.polarization
                # One issue comes to divide several dipoles at once, and the strongest tells of it.
                if level is not None or not self._writer.was_told(scored.topic, "polarized"):
                    self._writer.remember(scored.topic, "polarized")
                    yield self._topic_alert(key, dipole, scored, level, quotes, a, b)
        self._remember(key, (a.members, b.members), levels, dipole.strength)

    def _missing(self, key: str, announced: AnnouncedDipole) -> Iterator[Alert]:
        announced.missed += 1
        self._announced[key] = announced
        if announced.missed >= MISSED_REFRESHES and self._clock.records - announced.seen >= MISSED_RECORDS:
            del self._announced[key]
            a, b = (self._current(side) for side in announced.sides)
            # A quarrel that has only dropped out of the news has not ended.
            start = self._clock.latest - FRESH_DAYS * DAY
            examples = (example for pair in self._between(a, b).values() for example in pair.examples)
            warm = self._writer.clearest(e for e in examples if e.score > 0 and e.time > start and is_news(e))
            if self._writer.publishers(warm) >= WARM_PUBLISHERS:
                names = self._writer.name(a[:2]), self._writer.name(b[:2])
                title = f"Two camps no longer stand opposed: {names[0]}, and {names[1]}"
                detail = {"change": "dissolved", "before": announced.strength, "after": None}
                yield self._writer.write(key, 0.5, title, (a, b), warm, detail)

    def _topic_alert(
        self,
        key: str,
        dipole: Dipole,
        scored: TopicScore,
        level: float | None,
        quotes: list[Example],
        *camps: Fellowship,
    ) -> Alert:
        backers, opponents = camps if scored.stances[0] > 0 else camps[::-1]
        what = "now divides two camps" if level is None else "divides two camps more sharply"
        before = self._earlier_level(scored.topic, dipole) if level is None else level
        title = (
            f"“{self._graph.topics.label(scored.topic)}” {what}: "
            f"{self._writer.name(backers.namesakes)} for, {self._writer.name(opponents.namesakes)} against "
            f"(polarization from {before:.2f} to {scored.polarization:.2f})"
        )
        detail = self._detail("polarized" if level is None else "jumped", dipole, scored)
        detail |= {"before": before, "after": scored.polarization}
        sides, score = (camps[0].members, camps[1].members), min(1.0, 0.3 + scored.polarization)
        return self._writer.write(tables.joined(key, scored.topic), score, title, sides, quotes, detail)

    def _earlier_level(self, topic: str, dipole: Dipole) -> float:
        """Its polarization before the fresh stances came."""
        points = self._history.get(tables.joined(topic, dipole.id), [])
        start = self._clock.latest - FRESH_DAYS * DAY
        return next((level for time, _, level in reversed(points) if time < start and level < POLARIZED), 0.0)

    def _detail(self, change: str, dipole: Dipole, scored: TopicScore | None) -> dict[str, Any]:
        detail = {
            "change": change,
            "fellowships": [dipole.a, dipole.b],
            "negative_share": dipole.negative_share,
            "balance": dipole.balance,
            "topic": scored and self._graph.topics.label(scored.topic),
        }
        if scored:
            detail |= {"polarization": scored.polarization, "mu": scored.mu, "stances": list(scored.stances)}
        return detail

    def _between(self, a: list[str], b: list[str]) -> dict[str, Pair]:
        """The tallies of the edges between two sides."""
        edges, rejected = self._graph.pairs, set(self._graph.rules.rejected)
        few, many = (a, set(b)) if len(a) < len(b) else (b, set(a))
        keys = (key for entity in few for key in sorted(edges.rows.owned_by(tables.owner(entity))))
        return {k: edges.rows[k] for k in keys if k not in rejected and not many.isdisjoint(tables.parts(k))}

    def _hostility(self, keys: Iterable[str], time: int) -> float:
        """The evidence of hostility that these edges had at a time."""
        histories = (self._graph.pairs.history.rows.get(key, []) for key in keys)
        points = (next((p for p in reversed(history) if p.time <= time), None) for history in histories)
        return sum(
            max(0, -p.attitude) * p.evidence * decay(time - p.time, self._graph.half_life)
            for p in points
            if p
        )

    def _stances(self, topic: str, camp: Fellowship) -> list[Tally]:
        rows = self._graph.stances.rows
        return [rows[key] for member in camp.members if (key := tables.joined(topic, member)) in rows]

    def _quotes(self, scored: TopicScore, *camps: Fellowship, each: int = 1) -> list[Example]:
        """From each side, the clearest examples that lean as it does, fresh ones first."""
        quotes = []
        for camp, stance in zip(camps, scored.stances, strict=True):
            examples = (e for tally in self._stances(scored.topic, camp) for e in tally.examples)
            leaning = self._writer.clearest((e for e in examples if e.score * stance > 0), MAX_QUOTED)
            quotes += sorted(leaning, key=lambda e: self._clock.latest - e.time >= FRESH_DAYS * DAY)[:each]
        return quotes

    def _current(self, side: list[str]) -> list[str]:
        linker, hidden = self._graph.linker, self._graph.rules.hidden
        merged = dict.fromkeys(map(linker.resolver.current, side))
        return [entity for entity in merged if entity in linker.entities and entity not in hidden]


def _is_news(dipole: Dipole, network: Network) -> bool:
    """A large graph has many slight dipoles, so the bar rises with its size."""
    least_strength = NOTABLE * sqrt(len(network.keys))
    return holds(dipole) and dipole.across >= LEAST_ACROSS and dipole.strength >= least_strength
