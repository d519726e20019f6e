"""The embedded engine's store."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, takewhile

from stream.tables import Changes


class MemoryStore:
    """Holds the same JSON as Redis would. Other threads may read while the engine writes."""

    def __init__(self) -> None:
        self._tables: defaultdict[tuple[str, int], dict[str, tuple[int, bytes]]] = defaultdict(dict)
        self._lock = threading.Lock()

    def apply(self, partition: int, changes: dict[str, Changes]) -> None:
        with self._lock:
            for table, changed in changes.items():
                rows = self._tables[table, partition]
                for key in changed:
                    rows.pop(key, None)
                # Inserted in the order of writing, which `keys` relies on.
                rows.update(sorted(((k, row) for k, row in changed.items() if row), key=lambda r: r[1][0]))

    def keys(
        self, table: str, partition: int, *, after: int = 0, limit: int | None = None, newest: bool = False
    ) -> list[tuple[str, int]]:
        with self._lock:
            rows = ((key, row[0]) for key, row in reversed(self._tables[table, partition].items()))
            later = takewhile(lambda row: row[1] > after, rows)
            return list(islice(later, limit)) if newest else list(later)[::-1][:limit]

    def names(self, table: str, partition: int) -> list[str]:
        with self._lock:
            return list(self._tables[table, partition])

    def values(self, table: str, partition: int, keys: Sequence[str]) -> list[bytes | None]:
        with self._lock:
            rows = self._tables[table, partition]
            return [rows[key][1] if key in rows else None for key in keys]

    def size(self, table: str, partition: int) -> int:
        with self._lock:
            return len(self._tables[table, partition])

    def dump(self) -> dict[tuple[str, int], list[tuple[str, bytes]]]:
        """Every row of every table and partition, in the order of writing."""
        with self._lock:
            return {
                place: [(key, row[1]) for key, row in rows.items()]
                for place, rows in self._tables.items()
                if rows
            }
