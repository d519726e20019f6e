"""The tallies of the graph: between pairs of entities, and between entities and topics."""

from collections.abc import Callable
from typing import Generic, TypeVar

from agents.core.identity import DAY
from agents.core.storage import Storage, TableRows
from agents.core.tables import Table
from agents.polarization.config import PolarizationConfig
from agents.polarization.history import EdgeHistory
from agents.polarization.pair import Pair, Relation
from agents.polarization.tables import EDGES, PAIRS, owner
from agents.polarization.tally import LEAST_EVIDENCE, Summary, Tally, decay

Row = TypeVar("Row", Tally, Pair)
PAIR_HALF_LIVES = 4  # after which a pair that never became an edge is dropped


class Tallies(Generic[Row]):
    """A table of tallies, whose summaries stay in memory because every refresh reads them all."""

    def __init__(
        self, storage: Storage, table: Table[Row], summary: Callable[[Row], Summary], half_life: float
    ) -> None:
        self.half_life, self.summaries = half_life, dict[str, Summary]()
        self._summary: Callable[[Row], Summary] = summary
        self.rows: TableRows[Row] = storage.table(table, lambda key, *_: self._unload(key))
        for key, tally in self.rows.scan():
            self._load(key, tally)

    def keys_with(self, entity: str) -> list[str]:
        return sorted(self.rows.owned_by(owner(entity)))

    def get(self, key: str) -> Row | None:
        return self.rows[key] if key in self.summaries else None

    def put(self, key: str, tally: Row) -> bool:
        """Store a tally, or delete it if it has no observation left. Says whether the graph has changed."""
        if tally.observations > 0:
            self._load(key, tally)
            self.rows[key] = tally
        else:
            self.discard(key)
        return True

    def discard(self, key: str) -> None:
        if key in self.summaries:
            self._unload(key)
            del self.rows[key]

    def drop_faded(self, now: int) -> None:
        for key, (time, positive, _, negative, _) in list(self.summaries.items()):
            if (positive + negative) * decay(now - time, self.half_life) < LEAST_EVIDENCE:
                self.discard(key)

    def _load(self, key: str, tally: Row) -> None:
        self.summaries[key] = self._summary(tally)

    def _unload(self, key: str) -> None:
        del self.summaries[key]


class Pairs(Tallies[Pair]):
    """Every observed pair of entities. `rows` has only those with enough evidence to be edges."""

    def __init__(self, storage: Storage, config: PolarizationConfig) -> None:
        half_life = config.graph_half_life_days * DAY
        self.relations: dict[str, Relation] = {}  # of each edge
        super().__init__(storage, EDGES, lambda pair: pair.summary(half_life), half_life)
        self._config, self._waiting = config, storage.table(PAIRS)
        self.history = EdgeHistory(storage, half_life)

    def keys_with(self, entity: str) -> list[str]:
        return super().keys_with(entity) + sorted(self._waiting.owned_by(owner(entity)))

    def get(self, key: str) -> Pair | None:
        return self._waiting[key] if key in self._waiting else super().get(key)

    def put(self, key: str, tally: Pair) -> bool:
        config, was_edge = self._config, key in self.summaries
        if tally.established or tally.observations >= config.graph_min_observations:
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

    def _load(self, key: str, tally: Pair) -> None:
        super()._load(key, tally)
        self.relations[key] = tally.standing(self.half_life).relation

    def _unload(self, key: str) -> None:
        super()._unload(key)
        del self.relations[key]
