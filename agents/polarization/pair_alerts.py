"""Alerts when two allies fall out, two opponents make up, or hostility between two surges."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from agents.core.alerts import Alert
from agents.core.identity import DAY, iso_time
from agents.core.storage import Storage
from agents.polarization import tables
from agents.polarization.alerts import AlertWriter
from agents.polarization.graph import Graph
from agents.polarization.recent import BASELINE_DAYS, WINDOW_DAYS
from agents.polarization.tables import Clock, EdgePoint, Recent, parts
from agents.polarization.tally import Example

# A change takes this many publishers, and this share of the week's sentences.
PUBLISHERS, SHARE = 3, 0.75
# The relation before a turn must have had this mean attitude and this many sentences.
FIRM_ATTITUDE, FIRM_OBSERVATIONS = 0.45, 3
# A surge takes this many hostile sentences, and this many times those of a usual week.
SURGE_SENTENCES, SURGE_RATIO = 4, 4.0
SURGE_MARGIN = 2.5  # sentences more, since a few come together by chance
LEAST_BASELINE_DAYS = 21  # until the graph is this old, it cannot know what is usual
_RELATIONS = {
    "for": "support",
    "member": "being on one side",
    "against": "opposition",
    "mixed": "a mixed relation",
}


class PairAlerts:
    def __init__(self, storage: Storage, graph: Graph, clock: Clock, writer: AlertWriter) -> None:
        self._graph, self._clock, self._writer = graph, clock, writer
        self._days = storage.table(tables.DAYS)

    def review(self, keys: Iterable[str], time: int) -> Iterator[Alert]:
        """Look at the pairs of which a live document has just reported an attitude."""
        graph, first = self._graph, time // DAY + 1 - WINDOW_DAYS
        for key in keys:
            recent = graph.recent.rows[key]
            if (
                len(recent.examples) >= PUBLISHERS
                and graph.shows(key)
                and self._writer.are_actors(parts(key))
            ):
                history = graph.pairs.history.rows[key]
                before = next((p for p in reversed(history) if p.time < first * DAY), None)
                was_firm = (
                    before
                    and before.evidence
                    and abs(before.attitude) >= FIRM_ATTITUDE
                    and before.observations >= FIRM_OBSERVATIONS
                )
                alert = self._turn(key, recent, first, before, history[-1]) if before and was_firm else None
                # Allies can only fall out. Short of that, their hostile sentences are mostly misread.
                were_allies = "member" in graph.pairs.rows[key].tallies or (
                    before and was_firm and before.attitude > 0
                )
                if alert := alert or (None if were_allies else self._surge(key, recent, first)):
                    yield alert

    def _turn(
        self, key: str, recent: Recent, first: int, before: EdgePoint, after: EdgePoint
    ) -> Alert | None:
        were_allies, writer = before.attitude > 0, self._writer
        change = "fell_out" if were_allies else "made_up"
        backing, opposing = recent.between(first, first + WINDOW_DAYS - 1)
        is_one_sided = (opposing if were_allies else backing) >= SHARE * (backing + opposing)
        has_turned = after.relation in ("mixed", "against" if were_allies else "for")
        if not (is_one_sided and has_turned) or writer.was_told(key, change):
            return None
        examples = [e for e in recent.since(first) if (e.score < 0) == were_allies]
        is_courtesy = not were_allies and len({e.time // DAY for e in examples}) < 2  # one day's kind word
        if is_courtesy or (voices := writer.publishers(examples)) < PUBLISHERS:
            return None
        writer.remember(key, change, "hostility")
        title = (
            f"{writer.name(parts(key))} {'fall out' if were_allies else 'make up'}: "
            f"from {_RELATIONS[before.relation]} to {_RELATIONS[after.relation]}"
        )
        was, now = (
            {"relation": p.relation, "attitude": p.attitude, "at": iso_time(p.time)} for p in (before, after)
        )
        detail = {"change": change, "before": was, "after": now}
        return self._write(key, 1 - 0.5 * 0.5 ** (voices / 4), title, examples, voices, detail)

    def _surge(self, key: str, recent: Recent, first: int) -> Alert | None:
        writer = self._writer
        examples = [example for example in recent.since(first) if example.score < 0]
        backing, opposing = recent.between(first, first + WINDOW_DAYS - 1)
        if opposing < max(SURGE_SENTENCES, SHARE * (backing + opposing)) or writer.was_told(key, "hostility"):
            return None
        if not (baseline := self._baseline(first)):
            return None
        days, growth = baseline
        usual = recent.between(first - days, first - 1)[1] * WINDOW_DAYS / days
        if (
            opposing < SURGE_RATIO * usual * growth + SURGE_MARGIN
            or (voices := writer.publishers(examples)) < PUBLISHERS
        ):
            return None
        writer.remember(key, "hostility")
        title = (
            f"Hostility surges between {writer.name(parts(key))}: "
            f"from {usual:.1f} hostile sentences a week to {opposing}"
        )
        detail = {
            "change": "hostility",
            "before": {"sentences": round(usual, 1)},
            "after": {"sentences": opposing},
        }
        return self._write(
            key, 0.3 + 0.6 * (1 - 0.5 ** (opposing / (usual + 1) / 8)), title, examples, voices, detail
        )

    def _baseline(self, first: int) -> tuple[int, float] | None:
        """The known days before day `first`, and how many times as much news comes now as came in them."""
        start, end = (iso_time(day * DAY)[:10] for day in (first - BASELINE_DAYS - 1, first))
        if not (known := sorted(day for day in self._days if start <= day < end)):
            return None
        if (days := first - 1 - (date.fromisoformat(known[0]) - date(1970, 1, 1)).days) < LEAST_BASELINE_DAYS:
            return None
        earliest, latest = self._days[known[0]].records, self._days[known[-1]].records
        usual = max(1, latest - earliest) * WINDOW_DAYS / days
        return days, max(1.0, (self._clock.records - latest) / usual)

    def _write(
        self, key: str, score: float, title: str, examples: list[Example], voices: int, detail: dict[str, Any]
    ) -> Alert:
        a, b = parts(key)
        detail |= {"pair": [a, b], "publishers": voices}
        return self._writer.write(key, score, title, ([a], [b]), self._writer.clearest(examples), detail)
