"""The read side of tables, the same on both engines."""

from collections.abc import Collection, Iterator, Sequence

from stream.tables import READ_CHUNK, Store, Table, V
from stream.topics import partition_of


class View:
    """Committed rows across all partitions. Each call decodes afresh, so callers may change them."""

    def __init__(self, store: Store, partitions: int, unpartitioned: Collection[str] = ()) -> None:
        """Naming the agents that have a single partition saves looking for their rows in the others."""
        self._store, self._partitions, self._unpartitioned = store, range(partitions), unpartitioned

    @property
    def partitions(self) -> int:
        return len(self._partitions)

    def get(self, table: Table[V], key: str) -> V | None:
        return self.many(table, [key]).get(key)

    def many(self, table: Table[V], keys: Sequence[str], beside: str | None = None) -> dict[str, V]:
        """The rows that exist, in the order asked for. With `beside`, only those in that key's partition."""
        found: dict[str, V] = {}
        for partition in self._of(table) if beside is None else [partition_of(beside, len(self._partitions))]:
            found.update(self._read(table, partition, [key for key in keys if key not in found]))
        return {key: found[key] for key in keys if key in found}

    def keys(self, table: Table[V]) -> list[str]:
        return [key for partition in self._of(table) for key in self._store.names(table.name, partition)]

    def rows(self, table: Table[V], only: int | None = None) -> Iterator[tuple[str, V]]:
        """Every row, or those of one partition. Within a partition, the least recently written is first."""
        for partition in self._of(table) if only is None else [only]:
            yield from self._read(table, partition, self._store.names(table.name, partition))

    def count(self, table: Table[V]) -> int:
        return sum(self._store.size(table.name, partition) for partition in self._of(table))

    def since(self, table: Table[V], cursor: int, limit: int = READ_CHUNK) -> list[tuple[int, str, V]]:
        """Of an unpartitioned table: rows written after `cursor`, oldest first, with their own cursors."""
        cursors = dict(self._store.keys(table.name, 0, after=cursor, limit=limit))
        return [(cursors[key], key, row) for key, row in self._read(table, 0, list(cursors))]

    def latest(self, table: Table[V], limit: int) -> dict[str, int]:
        """Of an unpartitioned table: the keys last written, the latest first, with their cursors."""
        return dict(self._store.keys(table.name, 0, limit=limit, newest=True))

    def cursor(self, table: Table[V]) -> int:
        """Of an unpartitioned table: the cursor of the row last written, or 0."""
        return max(self.latest(table, 1).values(), default=0)

    def _of(self, table: Table[V]) -> Sequence[int]:
        return (0,) if table.name.partition(".")[0] in self._unpartitioned else self._partitions

    def _read(self, table: Table[V], partition: int, keys: Sequence[str]) -> Iterator[tuple[str, V]]:
        for at in range(0, len(keys), READ_CHUNK):
            chunk = keys[at : at + READ_CHUNK]
            for key, value in zip(chunk, self._store.values(table.name, partition, chunk), strict=True):
                if value is not None:
                    yield key, table.decode(value)
