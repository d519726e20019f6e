"""A shelf whose rows can be found by group."""

from collections.abc import Callable, Iterable
from typing import Generic

from agents.core.index import Index
from agents.core.shelf import Shelf
from stream.agent import Context
from stream.tables import Table, V


class Grouped(Generic[V]):
    """A table whose keys can be found by the groups that their rows belong to."""

    def __init__(
        self,
        context: Context,
        table: Table[V],
        capacity: int,
        groups: Callable[[str, V], list[str]],
        on_removal: Callable[[str], None] = lambda key: None,
        mentions: Callable[[str, V], Iterable[str]] | None = None,
    ) -> None:
        self.rows, self.index = Shelf(context, table, capacity, self._removed, mentions), Index()
        self._groups, self._on_removal = groups, on_removal
        for key, row in self.rows.scan():
            self.index.add(key, groups(key, row))

    def put(self, key: str, row: V, backfill: bool = True) -> None:
        if key in self.rows:
            self.index.remove(key, self._groups(key, self.rows[key]))
        self.index.add(key, self._groups(key, row))
        self.rows.put(key, row, backfill)

    def pop(self, key: str) -> None:
        if key in self.rows:
            self._removed(key, self.rows.pop(key))

    def _removed(self, key: str, row: V) -> None:
        self.index.remove(key, self._groups(key, row))
        self._on_removal(key)
