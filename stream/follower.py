"""Keeps in memory what a reader needs of a large table, so that it need not read every row each time."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from stream.tables import Table, V
from stream.view import View

S = TypeVar("S")
ROWS_AT_ONCE = 2000


class Follower(Generic[V, S]):
    """A summary of each row of an unpartitioned table. Threads may share it."""

    def __init__(self, table: Table[V], summarise: Callable[[int, V], S]) -> None:
        """`summarise` takes a row's cursor and the row."""
        self._table, self._summarise, self._lock = table, summarise, threading.Lock()
        self._generation, self._cursor = "", 0
        self._summaries: dict[str, S] = {}

    def read(self, view: View, generation: str) -> dict[str, S]:
        """By key, the least recently written first. Only the rows written since the last call are read."""
        with self._lock:
            # A table goes back in time when a backup is restored, or a replica that lags takes over.
            if generation != self._generation or view.cursor(self._table) < self._cursor:
                self._generation, self._cursor, self._summaries = generation, 0, {}
            while rows := view.since(self._table, self._cursor, ROWS_AT_ONCE):
                for self._cursor, key, row in rows:
                    self._summaries.pop(key, None)
                    self._summaries[key] = self._summarise(self._cursor, row)
            if len(self._summaries) != view.count(self._table):
                for key in self._summaries.keys() - view.keys(self._table):
                    del self._summaries[key]
            return self._summaries.copy()
