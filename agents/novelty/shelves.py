"""Tables of bounded size, in which backfill never pushes out the rows of live news."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic

from agents.novelty.tables import row_key
from agents.records.identity import DocRef
from agents.stories.retention import Retention
from stream.agent import Context
from stream.tables import Table, V


class Shelf(Generic[V]):
    def __init__(
        self,
        context: Context,
        table: Table[V],
        capacity: int,
        on_evict: Callable[[str, V], None] | None = None,
    ) -> None:
        self._rows, self._on_evict = context.table(table), on_evict
        # A table of its own, since keys are known at start-up without reading any row.
        self._backfill = context.table(Table[bool](f"{table.name}-backfill", bool, cached=0))
        self._retention = Retention(capacity)
        for key in self._rows:
            self._retention.touch(key, key in self._backfill)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def get(self, key: str) -> V | None:
        return self._rows.get(key)

    def put(self, key: str, row: V, backfill: bool = True) -> None:
        """A row is backfill until live news writes it, so by default a row stays what it was."""
        if not backfill:
            self._backfill.pop(key, None)
        elif key not in self._rows:
            self._backfill[key] = True
        self._rows[key] = row
        self._retention.touch(key, key in self._backfill)
        for expired in self._retention.expired():
            if self._on_evict:
                self._on_evict(expired, self._rows[expired])
            self.drop(expired)

    def drop(self, key: str) -> bool:
        if key not in self._rows:
            return False
        del self._rows[key]
        self._backfill.pop(key, None)
        self._retention.discard(key)
        return True


class ByThread(Generic[V]):
    """A shelf with a row for each document of a thread. `on_evict` gets `row_key(thread, "")`."""

    def __init__(
        self,
        context: Context,
        table: Table[V],
        capacity: int,
        on_evict: Callable[[str, V], None] | None = None,
    ) -> None:
        self._shelf, self._on_evict = Shelf(context, table, capacity, self._evicted), on_evict
        self._documents: dict[str, dict[str, None]] = {}
        for key in self._shelf:
            self._list(key)

    def documents(self, thread: str) -> Iterable[str]:
        """Their keys, the least recently written first."""
        return self._documents.get(row_key(thread, ""), {})

    def get(self, thread: str, document: str) -> V | None:
        return self._shelf.get(row_key(thread, document))

    def put(self, thread: str, document: str, row: V, backfill: bool = True) -> None:
        key = row_key(thread, document)
        self._unlist(key)
        self._list(key)
        self._shelf.put(key, row, backfill)

    def drop(self, thread: str, document: str) -> bool:
        self._unlist(key := row_key(thread, document))
        return self._shelf.drop(key)

    def drop_covered(self, covers: Callable[[DocRef], bool]) -> None:
        for key in self._shelf:
            if covers(DocRef.from_key(_split(key)[1])):
                self._unlist(key)
                self._shelf.drop(key)

    def _evicted(self, key: str, row: V) -> None:
        self._unlist(key)
        if self._on_evict:
            self._on_evict(_split(key)[0], row)

    def _list(self, key: str) -> None:
        prefix, document = _split(key)
        self._documents.setdefault(prefix, {})[document] = None

    def _unlist(self, key: str) -> None:
        prefix, document = _split(key)
        listed = self._documents.get(prefix, {})
        listed.pop(document, None)
        if not listed:
            self._documents.pop(prefix, None)


def _split(key: str) -> tuple[str, str]:
    at = key.index("\t") + 1
    return key[:at], key[at:]
