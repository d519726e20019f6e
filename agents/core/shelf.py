"""A table of bounded size, in which backfill never pushes out the rows of live news."""

from collections.abc import Callable, Iterable, Iterator, MutableMapping

from agents.core.mentions import IndexedRows, Removal
from agents.core.retention import Retention
from stream.agent import Context
from stream.tables import Table, V


class Shelf(MutableMapping[str, V]):
    """Used as `Rows` is. A row is backfill until live news `put`s it; assigning leaves it what it was."""

    def __init__(
        self,
        context: Context,
        table: Table[V],
        capacity: int,
        on_evict: Callable[[str, V], None] | None = None,
        mentions: Callable[[str, V], Iterable[str]] | None = None,
    ) -> None:
        self._rows, self._on_evict = IndexedRows(context, table, mentions), on_evict
        # A table of its own, since keys are known at start-up without reading any row.
        self._backfill = context.table(Table[bool](f"{table.name}-backfill", bool, cached=0))
        self._retention = Retention(capacity)
        for key in self._rows:
            self._retention.touch(key, key in self._backfill)

    def put(self, key: str, row: V, backfill: bool) -> None:
        if not backfill:
            self._backfill.pop(key, None)
        elif key not in self._rows:
            self._backfill[key] = True
        self._rows[key] = row
        self._retention.touch(key, key in self._backfill)
        for expired in self._retention.expired():
            if self._on_evict and expired in self:
                self._on_evict(expired, self.pop(expired))
            else:
                self.discard(expired)

    def discard(self, key: str) -> bool:
        """Delete a row without reading it, and say whether there was one."""
        if present := key in self._rows:
            del self[key]
        return present

    def mentioning(self, what: Removal) -> list[str]:
        return self._rows.mentioning(what)

    def scan(self) -> Iterator[tuple[str, V]]:
        return self._rows.scan()

    def __getitem__(self, key: str) -> V:
        return self._rows[key]

    def __setitem__(self, key: str, row: V) -> None:
        self.put(key, row, backfill=True)

    def __delitem__(self, key: str) -> None:
        del self._rows[key]
        self._backfill.pop(key, None)
        self._retention.discard(key)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
