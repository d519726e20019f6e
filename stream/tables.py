"""Tables: an agent's state, with one writer and any number of readers."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from msgspec import Raw, Struct, field

from stream.codec import decode, encode
from stream.errors import UserError

V = TypeVar("V")

# For each key, the number of the write and the JSON written; None deletes the row.
Changes = dict[str, tuple[int, bytes] | None]
READ_CHUNK, READ_AHEAD = 200, 64  # rows
_VERSIONED = b'{"$version":'  # how a row that is stored with its version begins


@dataclass(frozen=True)
class Table(Generic[V]):
    name: str  # AGENT.WHAT, unique in the service
    type: Any  # what a row's JSON decodes to
    cached: int = 256  # decoded rows that each partition's writer keeps in memory
    # The nth function turns a row of version n into one of version n + 1. It takes and gives plain JSON.
    migrations: tuple[Callable[[Any], Any], ...] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def encode(self, row: V) -> bytes:
        """Past version 1, a row is stored with its version."""
        bare = encode(row)
        if self.migrations or bare.startswith(_VERSIONED):  # a dictionary may have that key by chance
            return encode(_Versioned(self.version, Raw(bare)))
        return bare

    def decode(self, stored: bytes) -> V:
        """A row is migrated when it is read, and stored in the new form when it is next written.

        So an upgrade needs no pause, and wherever it is interrupted, every row can still be read.
        """
        version = 1
        if stored.startswith(_VERSIONED):
            versioned = decode(stored, _Versioned)
            version, stored = versioned.version, versioned.row
        if version > self.version:
            raise UserError(f"A later release wrote the table {self.name}. Upgrade to read it.")
        for migrate in self.migrations[version - 1 :]:
            stored = encode(migrate(decode(stored, Any)))
        row: V = decode(stored, self.type)
        return row


class _Versioned(Struct):
    version: int = field(name="$version")
    row: Raw


class Store(Protocol):
    """Committed rows."""

    def keys(
        self, table: str, partition: int, *, after: int = 0, limit: int | None = None, newest: bool = False
    ) -> list[tuple[str, int]]:
        """Keys and their write numbers above `after`, the oldest write first unless `newest`."""

    def names(self, table: str, partition: int) -> list[str]:
        """Every key, the oldest write first. It is several times quicker than `keys`."""

    def values(self, table: str, partition: int, keys: Sequence[str]) -> list[bytes | None]: ...

    def size(self, table: str, partition: int) -> int: ...


class Rows(MutableMapping[str, V]):
    """One partition of a table, as its writer sees it.

    Keys iterate from the least to the most recently written, and all are in memory, so `in` and
    `len` are free. **A row changed in place must be assigned again**, or the change is not saved.
    Past `capacity`, the least recently written row is deleted and handed to `on_evict`.
    """

    def __init__(
        self,
        table: Table[V],
        store: Store,
        partition: int,
        next_write: Callable[[], int],
        capacity: int | None,
        on_evict: Callable[[str, V], None] | None,
    ) -> None:
        self._table, self._store, self._partition = table, store, partition
        self._next_write, self._capacity, self._on_evict = next_write, capacity, on_evict
        self._written = OrderedDict(store.keys(table.name, partition))
        self._cache: OrderedDict[str, V] = OrderedDict()
        self._dirty: dict[str, V] = {}
        self._ahead: dict[str, bytes | None] = {}  # see `read_ahead`; none of these is in memory
        self._changes: Changes = {}  # since the last commit, as of the end of the last record
        # The keys that the current record has read, and those that it has assigned or deleted.
        self._read: set[str] = set()
        self._modified: set[str] = set()

    def __getitem__(self, key: str) -> V:
        self._read.add(key)
        if key in self._dirty:
            return self._dirty[key]
        if key in self._cache:
            if len(self._cache) >= self._table.cached:  # until it is full, the order does not matter
                self._cache.move_to_end(key)
            return self._cache[key]
        if key not in self._written:
            raise KeyError(key)
        stored = self._ahead.pop(key, None)
        value = self._cache[key] = self._table.decode(stored) if stored else self._load([key])[key]
        return value

    if not TYPE_CHECKING:  # the inherited methods have the same types, but raise and catch on each miss

        def get(self, key, default=None):
            return self[key] if key in self._written else default

        def pop(self, key, *default):
            if default and key not in self._written:
                return default[0]
            value = self[key]
            del self[key]
            return value

    def __setitem__(self, key: str, value: V) -> None:
        self._written[key] = self._next_write()
        self._written.move_to_end(key)
        self._dirty[key] = value
        self._ahead.pop(key, None)
        self._cache.pop(key, None)
        self._modified.add(key)
        while self._capacity is not None and len(self._written) > self._capacity:
            oldest = next(iter(self._written))
            if self._on_evict:
                self.read_ahead(oldest)
                self._on_evict(oldest, self.pop(oldest))
            else:
                del self[oldest]

    def __delitem__(self, key: str) -> None:
        del self._written[key]
        self._dirty.pop(key, None)
        self._ahead.pop(key, None)
        self._cache.pop(key, None)
        self._modified.add(key)

    def __contains__(self, key: object) -> bool:
        return key in self._written

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._written))

    def __len__(self) -> int:
        return len(self._written)

    def scan(self) -> Iterator[tuple[str, V]]:
        """Every row, read in bulk and not cached. Rows may be assigned or deleted meanwhile."""
        keys = list(self._written)
        for at in range(0, len(keys), READ_CHUNK):
            chunk = [key for key in keys[at : at + READ_CHUNK] if key in self._written]
            loaded = self._load([key for key in chunk if not self._in_memory(key)])
            for key in chunk:
                if key in self._written:
                    yield key, self[key] if self._in_memory(key) else loaded[key]

    def oldest(self, count: int) -> list[str]:
        """The keys that were least recently written."""
        return list(islice(self._written, count))

    def read_ahead(self, evicted: str) -> None:
        """Call before evicting a row. Rows go in about the order of writing, so one request serves many."""
        if self._in_memory(evicted) or evicted in self._ahead:
            return
        if evicted in (oldest := self.oldest(READ_AHEAD)):
            keys = [key for key in oldest if not self._in_memory(key)]
            values = self._store.values(self._table.name, self._partition, keys)
            self._ahead = dict(zip(keys, values, strict=True))

    def modified(self) -> list[tuple[str, V | None]]:
        """For the engine: the rows that the current record has assigned, and None for those it deleted."""
        return [(key, self._dirty.get(key)) for key in sorted(self._modified)]

    def record_changed_rows(self) -> bool:
        """For the engine: whether the current record has assigned, deleted or altered a row."""
        if self._modified:
            return True
        keys = [key for key in self._read if self._in_memory(key)]
        stored = self._store.values(self._table.name, self._partition, keys) if keys else []
        for key, committed in zip(keys, stored, strict=True):
            before = row[1] if (row := self._changes.get(key)) else committed or b""
            now = self._table.encode(self[key])
            # A row that an earlier release stored may have other bytes and still be unchanged.
            if now != before and now != self._table.encode(self._table.decode(before)):
                return True
        return False

    def end_record(self) -> int:
        """For the engine: encode what the current record wrote, and return its size in bytes."""
        if not (self._read or self._modified):  # true of most tables
            return 0
        size = 0
        for key in sorted(self._modified):
            row = (self._written[key], self._table.encode(self._dirty[key])) if key in self._dirty else None
            self._changes[key] = row
            size += len(key) + (len(row[1]) if row else 0)
        self._read.clear()
        self._modified.clear()
        return size

    def flush(self) -> Changes:
        """For the engine: what changed since the last call."""
        self.end_record()
        changes, self._changes = self._changes, {}
        self._cache.update(self._dirty)
        self._dirty = {}
        while len(self._cache) > self._table.cached:
            self._cache.popitem(last=False)
        return changes

    def _in_memory(self, key: str) -> bool:
        return key in self._dirty or key in self._cache

    def _load(self, keys: list[str]) -> dict[str, V]:
        values = self._store.values(self._table.name, self._partition, keys) if keys else []
        return {key: self._table.decode(value or b"") for key, value in zip(keys, values, strict=True)}
