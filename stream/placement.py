"""Where each row belongs when the number of partitions changes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from stream.tables import READ_CHUNK, Store, Table
from stream.topics import partition_of

# Where something goes: to the partition of one key, once to each partition of several, or (None) to all.
Keys = str | list[str] | None
Written = list[tuple[str, tuple[int, bytes] | None]]  # each row's key, write number and JSON
PARTITION_NOTES = "partitions"  # once they have been raised, the note "first" has their first number


@dataclass(frozen=True)
class Placement:
    table: Table[Any]
    # Given a row's key and the row: the keys of the records that wrote it. With an empty list it stays put.
    keys: Callable[[str, Any], Keys]
    # For a row of which each partition has a part. It is given all the parts, and a function that says
    # whether a key belongs to the new partition, and makes that partition's part, or None for no row.
    share: Callable[[list[Any], Callable[[str], bool]], Any] | None = None
    beside: Sequence[str] = ()  # the names of tables whose rows go with this one's rows of the same key


def placed(placement: Placement, store: Store, old: int, new: int) -> Iterator[tuple[str, int, Written]]:
    """A table's rows as `new` partitions hold them, a few at a time, with their table and partition.

    They keep their order of writing, and are numbered from 1.
    """
    name = placement.table.name
    keys = _in_order_of_writing(store, name, old)
    for at in range(0, len(keys), READ_CHUNK):
        chunk, written = keys[at : at + READ_CHUNK], defaultdict[tuple[str, int], Written](list)
        parts = _parts(store, name, old, chunk)
        besides = {table: _parts(store, table, old, chunk) for table in placement.beside}
        for number, key in enumerate(chunk, at + 1):
            for partition, (source, value) in _destinations(placement, key, parts[key], new).items():
                written[name, partition].append((key, (number, value)))
                for table, found in besides.items():
                    if source in found[key]:
                        written[table, partition].append((key, (number, found[key][source])))
        yield from ((table, partition, rows) for (table, partition), rows in written.items())


def _in_order_of_writing(store: Store, table: str, partitions: int) -> list[str]:
    """Each partition numbers its own writes, so two are compared by the share of theirs that came before."""
    ages: dict[str, float] = {}
    for partition in range(partitions):
        written = store.keys(table, partition)
        for key, number in written:
            ages.setdefault(key, number / written[-1][1])
    return sorted(ages, key=ages.__getitem__)


def _parts(store: Store, table: str, partitions: int, keys: list[str]) -> dict[str, dict[int, bytes]]:
    """What each partition holds under each key."""
    parts: dict[str, dict[int, bytes]] = {key: {} for key in keys}
    for partition in range(partitions):
        for key, value in zip(keys, store.values(table, partition, keys), strict=True):
            if value is not None:
                parts[key][partition] = value
    return parts


def _destinations(
    placement: Placement, key: str, parts: dict[int, bytes], new: int
) -> dict[int, tuple[int, bytes]]:
    """For each new partition that gets this row: the partition that it comes from, and its JSON."""
    rows = {source: placement.table.decode(value) for source, value in parts.items()}
    found: dict[int, tuple[int, bytes]] = {}
    for source, row in rows.items():
        keys = placement.keys(key, row)
        listed = [keys] if isinstance(keys, str) else keys
        for partition in range(new) if listed is None else {partition_of(k, new) for k in listed} or {source}:
            found.setdefault(partition, (source, parts[source]))
    if not placement.share:
        return found
    shares = {at: placement.share(list(rows.values()), partial(_owns, at, new)) for at in found}
    return {at: (found[at][0], placement.table.encode(row)) for at, row in shares.items() if row is not None}


def _owns(partition: int, partitions: int, key: str) -> bool:
    return partition_of(key, partitions) == partition
