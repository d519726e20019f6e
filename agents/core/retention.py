"""Which rows go when a table is full."""

from collections import OrderedDict

BACKFILL_SHARE = 10


class Retention:
    """Keys in the order of writing, of which at most `capacity` are live.

    Backfill never pushes out a live key. It has the room that those leave, and at least a tenth of
    the capacity, so that an archive can still be worked through when the table is full.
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
        """The keys that no longer fit, which are hereby discarded."""
        keys = [self._live.popitem(last=False)[0] for _ in range(len(self._live) - self._capacity)]
        room = max(self._capacity - len(self._live), self._capacity // BACKFILL_SHARE, 1)
        return keys + [self._backfill.popitem(last=False)[0] for _ in range(len(self._backfill) - room)]
