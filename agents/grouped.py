"""A shelf whose rows can be found by group."""

from collections.abc import Callable
from typing import Generic

from agents.shelf import Shelf
from stream.agent import Context
from stream.tables import Table, V


class Index:
    """The members of named groups, each in the order added."""

    def __init__(self) -> None:
        self._members: dict[str, dict[str, None]] = {}

    def __contains__(self, group: str) -> bool:
        return group in self._members

    def members(self, group: str) -> list[str]:
        return list(self._members.get(group, ()))

    def add(self, member: str, groups: list[str]) -> None:
        for group in groups:
            self._members.setdefault(group, {})[member] = None

    def remove(self, member: str, groups: list[str]) -> None:
        for group in groups:
            del self._members[group][member]
            if not self._members[group]:
                del self._members[group]


class Grouped(Generic[V]):
    """A table whose keys can be found by the groups that their rows belong to."""

    def __init__(
        self,
        context: Context,
        table: Table[V],
        capacity: int,
        groups: Callable[[str, V], list[str]],
        on_removal: Callable[[str], None] = lambda key: None,
    ) -> None:
        self.rows, self.index = Shelf(context, table, capacity, self._removed), Index()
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
