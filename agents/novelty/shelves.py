"""The tables that have a row for each document of a thread."""

from collections.abc import Callable, Iterable
from typing import Generic

from agents.novelty.tables import row_key
from agents.records.identity import DocRef
from agents.shelf import Shelf
from stream.agent import Context
from stream.tables import Table, V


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
        return self._shelf.discard(key)

    def drop_covered(self, covers: Callable[[DocRef], bool]) -> None:
        for key in self._shelf:
            if covers(DocRef.from_key(_split(key)[1])):
                self._unlist(key)
                self._shelf.discard(key)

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
