"""Finds the rows that a removal reaches, without reading any other.

A row lists its *mentions*: the names by which it can be asked for. Each document in it gives its own
name and its source's. A tweet adds those that a platform's notices use: its id and its account.
"""

from collections.abc import Callable, Iterable, Iterator, MutableMapping

from agents.core import labels
from agents.core.identity import DocRef
from agents.core.index import Index
from stream.agent import Context
from stream.tables import Table, V

Removal = labels.Removal
mentions_of, source_mention, target_of = labels.document, labels.source, labels.target


class Mentions:
    """The keys of a table's rows, by their mentions."""

    def __init__(self) -> None:
        self._index, self._names = Index(), dict[str, tuple[int, ...]]()

    def put(self, key: str, mentions: Iterable[str]) -> None:
        """Replaces those that the row had."""
        # A hash takes less memory than a name, and none is stored or decides an order.
        before, names = self._names.pop(key, ()), tuple(dict.fromkeys(map(hash, mentions)))
        if names != before:
            self._index.remove(key, set(before).difference(names))
            self._index.add(key, set(names).difference(before))
        if names:
            self._names[key] = names

    def discard(self, key: str) -> None:
        self.put(key, ())

    def keys(self, what: Removal) -> list[str]:
        """Sorted, so that a restart does not change their order."""
        return sorted(self._index.latest(hash(target_of(what))))


class IndexedRows(MutableMapping[str, V]):
    """A table that keeps the `Mentions` of its rows. Without `mentions`, it indexes nothing."""

    def __init__(
        self,
        context: Context,
        table: Table[V],
        mentions: Callable[[str, V], Iterable[str]] | None,
        capacity: int | None = None,
        on_evict: Callable[[str, V], None] | None = None,
    ) -> None:
        self._mentions_of, self._on_evict, self._mentions = mentions, on_evict, Mentions()
        self._rows = context.table(table, capacity, self._evicted)
        if mentions:
            for key, row in self._rows.scan():
                self._mentions.put(key, mentions(key, row))

    def mentioning(self, what: Removal) -> list[str]:
        return self._mentions.keys(what)

    def scan(self) -> Iterator[tuple[str, V]]:
        return self._rows.scan()

    def __getitem__(self, key: str) -> V:
        return self._rows[key]

    def __setitem__(self, key: str, row: V) -> None:
        if self._mentions_of:
            self._mentions.put(key, self._mentions_of(key, row))
        self._rows[key] = row

    def __delitem__(self, key: str) -> None:
        del self._rows[key]
        self._mentions.discard(key)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def _evicted(self, key: str, row: V) -> None:
        self._mentions.discard(key)
        if self._on_evict:
            self._on_evict(key, row)


def by_key(key: str, _: object) -> list[str]:
    """The mentions of a row that is keyed by its document."""
    return mentions_of(DocRef.from_key(key))
