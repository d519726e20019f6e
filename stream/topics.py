"""Topics, and the records on them as the engines see them."""

import builtins
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec import Raw, Struct

T = TypeVar("T")

# What an agent may emit. Topics that the service creates accept twice as much.
MAX_RECORD_BYTES = 8 * 2**20
# So that in Base64 it fits a topic and a consumer with Kafka's default limit of 1 MB.
MAX_REJECTED_BYTES = 750_000
NULL = b"null"  # an output with this JSON is sent with Kafka's null value, which withdraws its key
# Each pair is a partition, and the number of partitions that there were. They stand for the keys that
# belonged to all of those partitions.
Shares = tuple[tuple[int, int], ...]


def _never(value: bytes) -> bool:
    return False


@dataclass(frozen=True)
class Topic(Generic[T]):
    name: str
    type: Any  # what its JSON decodes to; `bytes` hands the value over undecoded
    partitioned: bool = True  # if not, it has one partition, and so one order
    public: bool = False  # users read or write it; the rest belong to one generation of state
    permanent: bool = False  # Kafka's retention does not apply, so that a rebuild finds all of it
    weight: float = 0  # roughly the milliseconds that its reader spends on a record, to share out the work
    # The records of an input topic that is not partitioned keep their order among all input, except those
    # for which this is true. Each change between them and other input costs a round trip.
    any_order: Callable[[bytes], bool] = _never
    compacted: bool = False  # Kafka keeps the latest record of each key, however old it is
    alias: str = ""  # its name in Kafka, where that is not `name`


class Origin(Struct, frozen=True, array_like=True):
    """Which output of which input a record is. A replay gives the same origin again."""

    task: str
    offset: int
    index: int


class Message(Struct, kw_only=True):
    """A record read from a topic."""

    topic: str
    partition: int
    offset: int
    value: bytes
    arrived: float  # Unix seconds
    sender: str = ""  # the file and line, where the publisher gave them
    origin: Origin | None = None
    replayed: bool = False  # it stems from input that an earlier generation had processed
    before_upgrade: bool = False  # it is input that was published while the state had format 1
    shares: Shares = ()  # if it was rejected and is sent again, it is only for these keys


class Output(Struct, kw_only=True):
    """A record that an agent emitted."""

    topic: str
    partition: int
    key: str
    value: Raw  # JSON, and written as such in the outbox
    origin: Origin
    replayed: bool


class Input(Struct, frozen=True):
    """A record on its way to a topic from outside the agents."""

    topic: str
    value: bytes
    key: str = ""
    sender: str = ""
    partition: int | None = None  # by default, that of its key
    shares: Shares = ()  # see `Message`


class Rejected(Struct, kw_only=True, tag=True, omit_defaults=True):
    """A record that an agent refused or raised on."""

    id: str
    agent: str
    reason: str
    topic: str
    partition: int
    offset: int
    sender: str
    arrived: float
    size: int
    # From Python 3.14 the field would hide its own type.
    bytes: builtins.bytes  # Base64 in JSON; cut short if `size` is over MAX_REJECTED_BYTES
    shares: Shares = ()  # the keys for which it was rejected, if its topic is internal and partitioned


def partition_of(key: str, partitions: int) -> int:
    return zlib.crc32(key.encode()) % partitions


def in_shares(key: str, shares: Shares) -> bool:
    return all(partition_of(key, count) == partition for partition, count in shares)
