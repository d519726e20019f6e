"""Topics, and the records on them as the engines see them."""

import zlib
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")

# What an agent may emit. Topics that the service creates accept twice as much.
MAX_RECORD_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Topic(Generic[T]):
    name: str
    type: Any  # what its JSON decodes to; `bytes` hands the value over undecoded
    partitioned: bool = True  # if not, it has one partition, and so one order
    public: bool = False  # users read or write it; the rest belong to one generation of state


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
    arrived: int  # Unix seconds
    sender: str = ""  # the file and line, where the publisher gave them
    origin: Origin | None = None
    replayed: bool = False  # it stems from input that an earlier generation had processed


class Output(Struct, kw_only=True):
    """A record that an agent emitted."""

    topic: str
    partition: int
    key: str
    value: bytes
    origin: Origin
    replayed: bool


class Input(Struct, frozen=True):
    """A record on its way to a public topic."""

    topic: str
    value: bytes
    key: str = ""
    sender: str = ""


class Rejected(Struct, kw_only=True, tag=True):
    """A record that an agent refused or raised on."""

    id: str
    agent: str
    reason: str
    topic: str
    partition: int
    offset: int
    sender: str
    arrived: int
    bytes: bytes  # Base64 in JSON


def partition_of(key: str, partitions: int) -> int:
    return zlib.crc32(key.encode()) % partitions
