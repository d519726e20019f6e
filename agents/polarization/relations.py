"""The tallies of the graph: between pairs of entities, and between entities and topics."""

from collections.abc import Callable
from typing import Generic, TypeVar

from agents.core.identity import DAY
from agents.core.storage import Storage, TableRows
from agents.core.tables import Table
from agents.polarization.config import PolarizationConfig
from agents.polarization.history import EdgeHistory
from agents.polarization.pair import Pair
from agents.polarization.tables import EDGES, PAIRS, owner
from agents.polarization.tally import LEAST_EVIDENCE, Summary, Tally, decay

Row = TypeVar("Row", Tally, Pair)
PAIR_HALF_LIVES = 4  # after which a pair that never became an edge is dropped


class Tallies(Generic[Row]):
    """A table of tallies, whose summaries stay in memory because every refresh reads them all."""

    def __init__(
        self, storage: Storage, table: Table[Row], summary: Callable[[Row], Summary], half_life: float
    ) -> None:
        self.half_life = half_life
        self._summary: Callable[[Row], Summary] = summary
        self.rows: TableRows[Row] = storage.table(table, lambda key, *_: self.summaries.__delitem__(key))
        self.summaries = {key: summary(tally) for key, tally in self.rows.scan()}

    def keys_with(self, entity: str) -> list[str]:
        return sorted(self.rows.owned_by(owner(entity)))

    def get(self, key: str) -> Row | None:
        return self.rows[key] if key in self.summaries else None

    def put(self, key: str, tally: Row) -> bool:
        """Store a tally, or delete it if it has no observation left. Says whether the graph has changed."""
        if tally.observations > 0:
            self.summaries[key], self.rows[key] = self._summary(tally), tally
        else:
            self.discard(key)
        return True

    def discard(self, key: str) -> None:
        if self.summaries.pop(key, None):
            del self.rows[key]

    def drop_faded(self, now: int) -> None:
        for key, (time, positive, _, negative, _) in list(self.summaries.items()):
            if (positive + negative) * decay(now - time, self.half_life) < LEAST_EVIDENCE:
                self.discard(key)


class Pairs(Tallies[Pair]):
    """Every observed pair of entities. `rows` has only those with enough evidence to be edges."""

    def __init__(self, storage: Storage, config: PolarizationConfig) -> None:
        half_life = config.graph_half_life_days * DAY
        super().__init__(storage, EDGES, lambda pair: pair.summary(half_life), half_life)
        self._config, self._waiting = config, storage.table(PAIRS)
        self.history = EdgeHistory(storage, half_life)

    def keys_with(self, entity: str) -> list[str]:
        return super().keys_with(entity) + sorted(self._waiting.owned_by(owner(entity)))

    def get(self, key: str) -> Pair | None:
        return self._waiting[key] if key in self._waiting else super().get(key)

    def put(self, key: str, tally: Pair) -> bool:
        config, was_edge = self._config, key in self.summaries
        tally.establish(config.graph_min_observations, config.graph_min_voices, self.half_life)
        self.history.record(key, tally)
        if tally.established:
            self._waiting.discard(key)
            return super().put(key, tally)
        if was_edge or tally.observations <= 0:
            self.discard(key)
        if tally.observations > 0:
            self._waiting[key] = tally
        return was_edge

    def discard(self, key: str) -> None:
        super().discard(key)
        self._waiting.discard(key)

    def drop_stale(self, now: int, half_life: float) -> None:
        for key in self._waiting:
            if now - self._waiting[key].time < PAIR_HALF_LIVES * half_life:
                break
            del self._waiting[key]
