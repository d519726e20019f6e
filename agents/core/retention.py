"""Chooses the rows to evict when a table is full."""

from collections import OrderedDict

BACKFILL_SHARE = 10


class Retention:
    """A table's keys, the least recently written first. At most `capacity` of them are live.

    Backfill never evicts a live key. It may use the capacity that live keys leave, and always at least a
    tenth, so that an archive can still be processed when the table is full.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._live: OrderedDict[str, None] = OrderedDict()
        self._backfill: OrderedDict[str, None] = OrderedDict()

    def touch(self, key: str, backfill: bool) -> None:
        self.discard(key)
        (self._backfill if backfill else self._live)[key] = None

    def discard(self, key: str) -> None:
        self._live.pop(key, None)
        self._backfill.pop(key, None)

    def expired(self) -> list[str]:
        """Discard the keys that no longer fit, and return them."""
        if len(self._live) <= self._capacity and not self._backfill:
            return []
        keys = [self._live.popitem(last=False)[0] for _ in range(len(self._live) - self._capacity)]
        allowed = max(self._capacity - len(self._live), self._capacity // BACKFILL_SHARE, 1)
        return keys + [self._backfill.popitem(last=False)[0] for _ in range(len(self._backfill) - allowed)]
