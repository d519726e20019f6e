"""The tallies of the graph: between pairs of entities, and between entities and topics."""

from agents.core.storage import Storage
from agents.core.tables import Table
from agents.polarization.config import PolarizationConfig
from agents.polarization.tables import EDGES, PAIRS, owner
from agents.polarization.tally import Tally, decay

PAIR_HALF_LIVES = 4  # after which a pair that never became an edge is dropped
LEAST_EVIDENCE = 0.25  # under which an edge or a stance has faded


class Tallies:
    """A table of tallies, whose summaries stay in memory because every refresh reads them all."""

    def __init__(self, storage: Storage, table: Table[Tally]) -> None:
        self.rows = storage.table(table, lambda key, *_: self.summaries.__delitem__(key))
        self.summaries = {key: tally.summary() for key, tally in self.rows.scan()}

    def keys_with(self, entity: str) -> list[str]:
        return sorted(self.rows.owned_by(owner(entity)))

    def get(self, key: str) -> Tally | None:
        return self.rows[key] if key in self.summaries else None

    def put(self, key: str, tally: Tally) -> bool:
        """Store a tally, or delete it if it has no observation left. Says whether the graph has changed."""
        if tally.observations > 0:
            self.summaries[key], self.rows[key] = tally.summary(), tally
        else:
            self.discard(key)
        return True

    def discard(self, key: str) -> None:
        if self.summaries.pop(key, None):
            del self.rows[key]

    def drop_faded(self, now: int, half_life: float) -> None:
        for key, (time, positive, _, negative, _) in list(self.summaries.items()):
            if (positive + negative) * decay(now - time, half_life) < LEAST_EVIDENCE:
                self.discard(key)


class Pairs(Tallies):
    """Every observed pair of entities. `rows` has only those with enough evidence to be edges."""

    def __init__(self, storage: Storage, config: PolarizationConfig) -> None:
        super().__init__(storage, EDGES)
        self._config, self._waiting = config, storage.table(PAIRS)

    def keys_with(self, entity: str) -> list[str]:
        return super().keys_with(entity) + sorted(self._waiting.owned_by(owner(entity)))

    def get(self, key: str) -> Tally | None:
        return self._waiting[key] if key in self._waiting else super().get(key)

    def put(self, key: str, tally: Tally) -> bool:
        config, was_edge = self._config, key in self.summaries
        voices = len(tally.voices) if was_edge else tally.active_voices()
        if tally.observations >= config.graph_min_observations and voices >= config.graph_min_voices:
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
