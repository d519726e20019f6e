"""The depth agent's tables, each with the indexes that it derives in memory."""

from bisect import insort
from collections.abc import Callable
from typing import Generic

from agents.depth.tables import WINDOWS, Witness, topic_and_document, tweet_key
from agents.shelf import Shelf
from stream.agent import Context
from stream.tables import Table, V

MAX_WITNESSES = 20_000  # in all of a partition's windows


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


class Windows:
    """Each subject's latest witnesses, in event time, so that backfill displaces nothing newer."""

    def __init__(self, context: Context, size: int) -> None:
        self._rows, self._size = Shelf(context, WINDOWS, MAX_WITNESSES, self._unindex), size
        self._windows: dict[str, list[Witness]] = {}
        for key, witness in self._rows.scan():
            self._index(topic_and_document(key)[0], witness)

    def of(self, topic: str) -> list[Witness]:
        return list(self._windows.get(topic, ()))

    def put(self, topic: str, witness: Witness) -> None:
        key = tweet_key(topic, witness.document)
        self.pop(key)
        self._index(topic, witness)
        self._rows.put(key, witness, witness.backfill)
        for oldest in self._windows[topic][: -self._size]:
            self.pop(tweet_key(topic, oldest.document))

    def pop(self, key: str) -> None:
        if self._rows.discard(key):
            self._unindex(key)

    def _index(self, topic: str, witness: Witness) -> None:
        insort(self._windows.setdefault(topic, []), witness, key=lambda w: (w.time, w.document))

    def _unindex(self, key: str, _: Witness | None = None) -> None:
        topic, document = topic_and_document(key)
        window = self._windows[topic]
        del window[next(i for i, witness in enumerate(window) if witness.document == document)]
        if not window:
            del self._windows[topic]
