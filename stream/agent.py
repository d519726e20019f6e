"""What an agent is, and what it is given. The same agents run on both engines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Protocol

from stream.changelog import Changelog
from stream.errors import UserError
from stream.placement import Placement
from stream.tables import Rows, Table, V
from stream.topics import MAX_RECORD_BYTES, Input, Message, T, Topic
from stream.view import View


class Context(Protocol):
    """All that an agent can use: its own partition of its tables, and the topics that it writes to."""

    @property
    def message(self) -> Message:
        """The record being processed, as it arrived."""

    def table(
        self, table: Table[V], capacity: int | None = None, on_evict: Callable[[str, V], None] | None = None
    ) -> Rows[V]:
        """Open a table, once, in the agent's constructor."""

    def emit(self, topic: Topic[T], value: T, key: str | None = "") -> None:
        """Send `value` to the partition of `key`, or to every partition if the key is None."""

    def report(self, agent: str, reason: str, part: bytes | None = None) -> None:
        """List the record as rejected by `agent`, whose share of the work failed. The rest of it stands.

        Where a record holds several items, `part` is the one at fault, and is listed in its place.
        """

    def partition(self, topic: Topic[Any], key: str) -> int:
        """The partition of `topic` to which records with this key go."""

    def owns(self, key: str) -> bool:
        """Whether records with this key come to this partition, and the record in hand is meant for it."""


class Agent(ABC, Generic[T]):
    """Synchronous, deterministic code for one partition.

    An instance may be dropped between any two records and built again. So whatever it keeps in
    memory, its constructor must derive from its tables, and nothing may depend on the clock or on
    how records were batched. If `process` raises, the record is rejected and its changes are undone.
    """

    def prepare(self, messages: Sequence[Message]) -> None:
        """Do ahead whatever is cheaper for a whole batch. It must change no table and no result."""

    @abstractmethod
    def process(self, record: T) -> None: ...


def _undeclared(view: View) -> Sequence[Placement]:
    raise UserError("The partitions cannot be raised, since a stage does not say where its rows belong.")


@dataclass(frozen=True, eq=False)
class Stage:
    """An agent's place in the flow."""

    name: str
    topics: tuple[Topic[Any], ...]  # just one, if the agent has tables
    build: Callable[[Context], Agent[Any]]
    changelogs: Sequence[Changelog] = ()  # of its tables
    backlog: Sequence[Table[Any]] = ()  # tables whose rows are work that waits for it, and count as its lag
    urgent: bool = True  # if not, nobody waits for its outputs, and a busy worker lets other stages go first
    # Where its rows go when the partitions are raised, if it has several. None says that it has no tables.
    placements: Callable[[View], Sequence[Placement]] | None = _undeclared

    @cached_property
    def changelog_topics(self) -> dict[Topic[Any], Changelog]:
        return {changelog.topic(self.topics[0].partitioned): changelog for changelog in self.changelogs}


def _nothing(view: View) -> Sequence[Input]:
    return ()


@dataclass(frozen=True)
class Topology:
    stages: tuple[Stage, ...]  # each before those it emits to; the first reads all input and has no tables
    outputs: tuple[Topic[Any], ...]  # public topics that no stage reads
    dead_letters: Topic[Any]  # takes `Rejected` records
    partitions: int
    # Gives records for internal topics that set off work which the stored state needs, even with no input.
    # Each worker sends them when it starts, so they may come more than once.
    on_start: Callable[[View], Sequence[Input]] = _nothing
    max_record_bytes: int = MAX_RECORD_BYTES  # less where Kafka takes only smaller messages

    @property
    def topics(self) -> dict[str, Topic[Any]]:
        read = [topic for stage in self.stages for topic in stage.topics]
        changelogs = [topic for stage in self.stages for topic in stage.changelog_topics]
        return {topic.name: topic for topic in (*read, *self.outputs, *changelogs)}

    def partitions_of(self, topic: Topic[Any]) -> int:
        return self.partitions if topic.partitioned else 1
