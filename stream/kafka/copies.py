"""How to read a topic from which records have been removed.

Kafka deletes records only from the start of a partition. To remove some from the middle, a marker is
appended, then a copy of each record that stays, and then everything before the marker is deleted. A reader
that starts at the marker takes the copies. Any other reader has seen the originals, and skips the copies.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from aiokafka import TopicPartition
from msgspec import MsgspecError, Struct

from stream.codec import decode, encode
from stream.kafka.cluster import Cluster
from stream.kafka.store import RedisNotes, RedisStore
from stream.topics import Topic

HEADER = "newsloom-copy"


class Copy(Struct):
    """The header of a copied record. If neither field is set, the record is the marker."""

    marker: int | None = None  # the offset of the marker that this copy follows
    timestamp: int | None = None  # the original's

    def header(self) -> tuple[str, bytes]:
        return HEADER, encode(self)


def copy_of(record: Any) -> Copy | None:
    for name, value in record.headers:
        if name == HEADER:
            with suppress(MsgspecError, ValueError):
                found: Copy = decode(value or b"", Copy)
                return found
    return None


def is_marker(record: Any) -> bool:
    return copy_of(record) == Copy()


def counts(record: Any, start: int) -> bool:
    """Whether a reader that began at `start` takes this record. A copy gets its original's time back."""
    if (copy := copy_of(record)) is None:
        return True
    record.timestamp = copy.timestamp or record.timestamp
    return copy.marker == start


class Copies:
    """Filters copies out of the input topics. Where reading began is kept in Redis, to survive a crash."""

    def __init__(self, cluster: Cluster, topics: Iterable[Topic[Any]]) -> None:
        # On any other topic the header is a publisher's, and decides nothing.
        self._topics = {cluster.topic_name(topic) for topic in topics if topic.permanent}
        self._starts = RedisNotes(RedisStore(cluster), "starts")

    async def counted(self, consumer: Any, expected: int, records: list[Any]) -> list[Any]:
        """Which of these records to process. They were fetched from one partition at offset `expected`."""
        if not records or records[0].topic not in self._topics or not any(map(copy_of, records)):
            return records
        first, name = records[0], f"{records[0].topic}:{records[0].partition}"
        if is_marker(first) and first.offset > expected:
            [start] = (
                await consumer.beginning_offsets([TopicPartition(first.topic, first.partition)])
            ).values()
            if start == first.offset:
                self._starts[name] = str(start)
        start = int(self._starts.get(name, -1))
        return [record for record in records if counts(record, start)]
