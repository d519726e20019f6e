"""Tables of tallies, each with the indexes that merges and refreshes need."""

from collections import defaultdict
from collections.abc import Iterator

from agents.core.tables import Table
from agents.polarization.config import PolarizationConfig
from agents.polarization.tables import EDGES, PAIRS, joined, pair_key, parts
from agents.polarization.tally import Summary, Tally, decay
from stream.agent import Context

MAX_EDGES = 100_000
MAX_PAIRS = 200_000
MAX_STANCES = 100_000
PAIR_HALF_LIVES = 4  # after which a pair that never became an edge is dropped
LEAST_EVIDENCE = 0.25  # under which an edge or a stance has faded


class Tallies:
    def __init__(self, context: Context, table: Table[Tally], capacity: int, *, summarized: bool) -> None:
        self.rows = context.table(table, capacity, lambda key, _: self._unindex(key))
        self._summarized = summarized
        self.summaries = {key: tally.summary() for key, tally in self.rows.scan()} if summarized else {}
        self._keys: defaultdict[str, set[str]] = defaultdict(set)
        for key in self.rows:
            self._index(key)

    def keys_with(self, part: str) -> list[str]:
        return sorted(self._keys.get(part, ()))

    def put(self, key: str, tally: Tally) -> None:
        if key not in self.rows:
            self._index(key)
        if self._summarized:
            self.summaries[key] = tally.summary()
        self.rows[key] = tally

    def pop(self, key: str) -> Tally | None:
        if key not in self.rows:
            return None
        self._unindex(key)
        return self.rows.pop(key)

    def drop_faded(self, now: int, half_life: float) -> None:
        for key in [
            key
            for key, summary in self.summaries.items()
            if _evidence(summary, now, half_life) < LEAST_EVIDENCE
        ]:
            self.pop(key)

    def _index(self, key: str) -> None:
        for part in parts(key):
            self._keys[part].add(key)

    def _unindex(self, key: str) -> None:
        self.summaries.pop(key, None)
        for part in parts(key):
            self._keys[part].discard(key)
            if not self._keys[part]:
                del self._keys[part]


class Stances(Tallies):
    """Keyed by topic and entity."""

    def held_by(self, entity: str) -> Iterator[tuple[str, Summary]]:
        return ((parts(key)[0], self.summaries[key]) for key in self.keys_with(entity))

    def merge(self, entity: str, into: str, half_life: float) -> None:
        for key in self.keys_with(entity):
            if tally := self.pop(key):
                merged = joined(parts(key)[0], into)
                if other := self.rows.get(merged):
                    tally.absorb(other, half_life)
                self.put(merged, tally)


class Pairs:
    """Every pair of entities that has been observed. Those with enough evidence are the graph's edges."""

    def __init__(self, context: Context, config: PolarizationConfig) -> None:
        self._config = config
        self.edges = Tallies(context, EDGES, MAX_EDGES, summarized=True)
        self._waiting = Tallies(context, PAIRS, MAX_PAIRS, summarized=False)

    def get(self, key: str) -> Tally | None:
        return (self.edges if key in self.edges.rows else self._waiting).rows.get(key)

    def put(self, key: str, tally: Tally) -> bool:
        """Says whether an edge has changed."""
        config, was_edge = self._config, key in self.edges.rows
        voices = len(tally.voices) if was_edge else tally.heard()
        if tally.observations >= config.graph_min_observations and voices >= config.graph_min_voices:
            self._waiting.pop(key)
            self.edges.put(key, tally)
            return True
        self.edges.pop(key)
        if tally.observations > 0:
            self._waiting.put(key, tally)
        else:
            self._waiting.pop(key)
        return was_edge

    def take(self, entity: str) -> list[tuple[str, Tally]]:
        """Remove an entity's pairs, and return each with the other entity."""
        return [
            (next(part for part in parts(key) if part != entity), tally)
            for table in (self.edges, self._waiting)
            for key in table.keys_with(entity)
            if (tally := table.pop(key))
        ]

    def merge(self, entity: str, into: str, half_life: float) -> None:
        for other, tally in self.take(entity):
            if other != into:
                if existing := self.get(key := pair_key(other, into)):
                    tally.absorb(existing, half_life)
                self.put(key, tally)

    def drop_stale(self, now: int, half_life: float) -> None:
        for key in self._waiting.rows:
            if now - self._waiting.rows[key].time < PAIR_HALF_LIVES * half_life:
                break
            self._waiting.pop(key)


def _evidence(summary: Summary, now: int, half_life: float) -> float:
    return (summary.positive + summary.negative) * decay(now - summary.time, half_life)
