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
from agents.polarization.network import ALLIED
from agents.polarization.pair import LEANING
from agents.polarization.recent import BASELINE_DAYS, TURN_DAYS, WINDOW_DAYS
from agents.polarization.tables import Clock, EdgePoint, Recent, parts
from agents.polarization.tally import Example

# A change takes this many publishers, and this share of the sentences since it began.
PUBLISHERS, SHARE = 3, 0.75
MIXED_DAYS = 60  # for which a turning relation may have been mixed
FIRM_OBSERVATIONS = 3  # the sentences that the relation before a turn must have had
FIRM_ATTITUDE = 0.45  # from which it is news if a relation only becomes mixed, within a week
# A surge takes this many hostile sentences, and this many times those of a usual week.
SURGE_SENTENCES, SURGE_RATIO = 3, 4.0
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
        graph, today = self._graph, time // DAY
        for key in keys:
            recent = graph.recent.rows[key]
            if (
                len(recent.examples) >= PUBLISHERS
                and graph.shows(key)
                and self._writer.are_actors(parts(key))
            ):
                change = key, recent, graph.pairs.history.rows[key], today
                if alert := self._turn(*change) or self._surge(*change):
                    yield alert

    def _turn(self, key: str, recent: Recent, history: list[EdgePoint], today: int) -> Alert | None:
        """Seeks the day on which the turn began, among those of its sentences."""
        after, writer = history[-1], self._writer
        for first in sorted({e.time // DAY for e in recent.since(today + 1 - TURN_DAYS)}):
            if not (before := _settled(history, first)):
                continue
            were_allies = before.relation in ALLIED
            is_whole = after.relation == ("against" if were_allies else "for")
            is_abrupt = today - first < WINDOW_DAYS and abs(before.attitude) >= FIRM_ATTITUDE
            if not (is_whole or (after.relation == "mixed" and is_abrupt)):
                continue
            change = "fell_out" if were_allies else "made_up"
            backing, opposing = recent.between(first, today)
            is_one_sided = (opposing if were_allies else backing) >= SHARE * (backing + opposing)
            examples = [e for e in recent.since(first) if (e.score < 0) == were_allies]
            # One day's kind word is only a courtesy.
            is_courtesy = not were_allies and len({e.time // DAY for e in examples}) < 2
            if not is_one_sided or is_courtesy or writer.was_told(key, change, since=before.time):
                continue
            if (voices := writer.publishers(examples)) >= PUBLISHERS:
                return self._turned(key, change, before, after, examples, voices)
        return None

    def _turned(
        self, key: str, change: str, before: EdgePoint, after: EdgePoint, examples: list[Example], voices: int
    ) -> Alert:
        writer = self._writer
        writer.remember(key, change, "hostility")
        title = (
            f"{writer.name(parts(key))} {'fall out' if change == 'fell_out' else 'make up'}: "
            f"from {_RELATIONS[before.relation]} to {_RELATIONS[after.relation]}"
        )
        was, now = (
            {"relation": p.relation, "attitude": p.attitude, "at": iso_time(p.time)} for p in (before, after)
        )
        detail = {"change": change, "before": was, "after": now}
        return self._write(key, 1 - 0.5 * 0.5 ** (voices / 4), title, examples, voices, detail)

    def _surge(self, key: str, recent: Recent, history: list[EdgePoint], today: int) -> Alert | None:
        writer, first = self._writer, today + 1 - WINDOW_DAYS
        examples = [example for example in recent.since(first) if example.score < 0]
        backing, opposing = recent.between(first, first + WINDOW_DAYS - 1)
        if opposing < max(SURGE_SENTENCES, SHARE * (backing + opposing)) or writer.was_told(key, "hostility"):
            return None
        # Allies can only fall out. Short of that, their hostile sentences are mostly misread.
        before = _settled(history, first)
        were_allies = "member" in self._graph.pairs.rows[key].tallies or (
            before and before.attitude >= FIRM_ATTITUDE
        )
        if were_allies or not (baseline := self._baseline(first)):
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


def _settled(history: list[EdgePoint], day: int) -> EdgePoint | None:
    """The last relation of one sign before that day. A mixed one may have come between, for a while."""
    for point in reversed(history):
        if point.time >= day * DAY:
            continue
        if point.relation != "mixed":
            is_firm = point.evidence and point.observations >= FIRM_OBSERVATIONS
            # A list has no attitude, and a contested membership has just the least.
            return point if is_firm and abs(point.attitude) > LEANING else None
        if day - point.time // DAY > MIXED_DAYS:
            break
    return None
