"""Runs one agent on one partition, and turns each batch into something to commit."""

import gc
import hashlib
import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Raw, Struct, field

from stream.agent import Agent, Stage, Topology
from stream.codec import decode, encode
from stream.errors import Rejection, UserError
from stream.tables import Changes, Rows, Store, Table, V
from stream.topics import (
    MAX_REJECTED_BYTES,
    Message,
    Origin,
    Output,
    Rejected,
    Shares,
    T,
    Topic,
    in_shares,
    partition_of,
)

log = logging.getLogger(__name__)
MAX_REASON_CHARACTERS = 500
REJECTED_FIELDS_BYTES = 2**13  # of a dead letter, without the record's own bytes
# What one record may add to a commit, in rows and distinct outputs. Redis takes a command of up to 1 GB,
# if no single value has 512 MB.
MAX_STORED_BYTES = 384 * 2**20
MAX_SENT_BYTES = 2 * 2**30  # what one record may send, with every copy of an output counted
COMMIT_BYTES = 16 * 2**20  # a commit ends with the record that takes it past this
OUTPUT_OVERHEAD_BYTES = 150  # its topic, partition and origin
MAX_GARBAGE_ROWS, TABLE_WEIGHT_IN_ROWS = 20_000, 100


class Superseded(Struct):
    """Records that their senders will make again, for another number of partitions."""

    until: int  # they are below this offset
    senders: dict[str, int]  # and stem from each sender's input at this offset or later

    def covers(self, offset: int, origin: Origin) -> bool:
        return offset < self.until and origin.offset >= self.senders.get(origin.task, math.inf)


class Progress(Struct, kw_only=True):
    """How far a task has come. It is committed together with the rows that it accounts for."""

    offset: int = 0  # of the next record
    writes: int = 0
    processed: int = 0
    rejected: int = 0
    # The highest (offset, index) seen from each upstream task. Anything at or below is a repeat.
    high_water_marks: dict[str, tuple[int, int]] = field(default_factory=dict, name="marks")
    superseded: list[Superseded] = []

    def copy(self) -> "Progress":
        copied: Progress = decode(encode(self), Progress)
        return copied


class Commit(Struct):
    """All that a batch did, to be stored at once or not at all."""

    before: Progress
    after: Progress
    changes: dict[str, Changes]
    outputs: list[Output]
    seconds: float  # of CPU time
    size: int  # in bytes, roughly


class _Failure(Exception):
    def __init__(self, index: int | None, cause: Exception) -> None:
        self.index, self.cause = index, cause


@contextmanager
def _attributing_errors_to(index: int | None) -> Iterator[None]:
    """Attribute an agent's error to the batch's record at `index`. None means that any may be at fault."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        raise _Failure(index, error) from error


class Task:
    """One agent on one partition. The task is also the `Context` that the agent is given."""

    message: Message

    def __init__(
        self, topology: Topology, stage: Stage, partition: int, store: Store, progress: Progress
    ) -> None:
        self._topology, self._stage, self._partition, self._store = topology, stage, partition, store
        self._types = {topic.name: topic.type for topic in stage.topics}
        self.committed, self._garbage = progress, 0
        self.forget()

    def forget(self) -> None:
        """Drop all that is in memory. The next batch starts from what is committed."""
        self._agent: Agent[Any] | None = None
        self._tables: dict[str, Rows[Any]] = {}
        self._outputs: list[Output] = []
        # By topic and key, the changelogs' records. A commit has only the last one for each row.
        self._logged: dict[tuple[str, str], bytes] = {}
        self._progress, self._size = self.committed.copy(), 0
        self._shares: Shares = ()  # of the record in hand

    def build(self) -> Agent[Any]:
        """Return the agent, building it from its tables if needed. An error here rejects no record."""
        if self._agent is None:
            self._agent = self._stage.build(self)
            self._size += self._end_record()
        return self._agent

    def run(
        self, messages: Sequence[Message], give_way: Callable[[], None] | None = None
    ) -> Iterator[Commit]:
        """Process a batch. The caller stores each commit before it asks for the next.

        There is one commit, unless it grows large or the agent raises. If it raises, its memory is
        dropped, which undoes the batch, and the batch is run again in parts until the record at fault
        stands alone. Before each record, `give_way` may run other tasks.
        """
        started = 0.0

        def pause() -> None:
            nonlocal started
            if give_way:
                used = time.thread_time() - started
                give_way()
                started = time.thread_time() - used

        parts = [messages]  # a stack: the last part runs next
        while parts:
            if not (part := parts.pop()):
                continue
            started = time.thread_time()
            try:
                done = self._attempt(part, pause)
            except _Failure as failure:
                at = len(part) // 2 if failure.index is None else failure.index
                reason = self._explain(failure.cause, part[0]) if len(part) == 1 else None
            else:
                parts.append(part[done:])
                yield self._commit(time.thread_time() - started)
                continue
            self._drop_agent()
            if reason is None:
                parts += part[at + 1 :], part[at : at + 1], part[:at]
            else:
                yield self.reject(part[0], reason, time.thread_time() - started)

    def reject(self, message: Message, reason: str, seconds: float = 0) -> Commit:
        """Reject the next record without giving it to the agent."""
        if self._advance(message):
            self._reject(reason)
        return self._commit(seconds)

    def skip_to(self, offset: int) -> Commit:
        """Step over offsets that hold no record."""
        self._progress.offset = offset
        return self._commit(0)

    def table(
        self, table: Table[V], capacity: int | None = None, on_evict: Callable[[str, V], None] | None = None
    ) -> Rows[V]:
        rows = Rows(table, self._store, self._partition, self._next_write, capacity, on_evict)
        self._tables[table.name] = rows
        return rows

    def emit(self, topic: Topic[T], value: T, key: str | None = "") -> None:
        data = encode(value)
        self._check_size(topic, data)
        self._append(topic, data, key)
        self._check_limits()

    def report(self, agent: str, reason: str, part: bytes | None = None) -> None:
        which = "" if part is None else hashlib.sha256(part).hexdigest()
        self._send_dead_letter(agent, reason, f"{self._stage.name} {agent}{which}", part)

    def partition(self, topic: Topic[Any], key: str) -> int:
        return partition_of(key, self._topology.partitions_of(topic))

    def owns(self, key: str) -> bool:
        return self.partition(self._stage.topics[0], key) == self._partition and in_shares(key, self._shares)

    def _drop_agent(self) -> None:
        """An agent and its tables form a cycle, which only a full collection frees. Those are slow."""
        self._garbage += sum(len(rows) + TABLE_WEIGHT_IN_ROWS for rows in self._tables.values())
        self.forget()
        if self._garbage > MAX_GARBAGE_ROWS:
            self._garbage = 0
            gc.collect()

    def _explain(self, error: Exception, message: Message) -> str:
        if isinstance(error, Rejection):
            return str(error)
        log.error("%s raised on %s", self._stage.name, _position(message), exc_info=error)
        return f"{type(error).__name__}: {error}"

    def _commit(self, seconds: float) -> Commit:
        changes = {name: changes for name, rows in self._tables.items() if (changes := rows.flush())}
        self._outputs += self._changelog_outputs()
        progress, self._shares = self._progress, ()
        progress.superseded = [each for each in progress.superseded if progress.offset < each.until]
        commit = Commit(self.committed, progress.copy(), changes, self._outputs, seconds, self._size)
        self.committed, self._outputs, self._size = commit.after, [], 0
        return commit

    def _changelog_outputs(self) -> list[Output]:
        logged, self._logged = self._logged, {}
        task = task_name(self._stage.name, self._stage.topics[0].name, self._partition)
        return [
            Output(
                topic=topic,
                partition=self._partition,
                key=key,
                value=Raw(value),
                origin=Origin(task, self._progress.offset - 1, index),
                replayed=False,
            )
            for index, ((topic, key), value) in enumerate(logged.items())
        ]

    def _attempt(self, messages: Sequence[Message], pause: Callable[[], None]) -> int:
        """Process as many records as fit one commit, and return their number."""
        agent = self.build()
        with _attributing_errors_to(None):
            agent.prepare(messages)
        for index, message in enumerate(messages):
            pause()
            with _attributing_errors_to(index):
                if self._advance(message):
                    self._process(agent, message)
            if self._size >= COMMIT_BYTES:
                return index + 1
        return len(messages)

    def _advance(self, message: Message) -> bool:
        """Step past `message`, and say whether it is to be processed rather than dropped as a repeat."""
        self.message, self._emitted, self._shares = message, 0, message.shares
        self._size_before, self._sent_bytes = self._size, 0
        self._payloads: dict[bytes, Raw] = {}  # equal outputs of a record share one, which is stored once
        self._progress.offset = message.offset + 1
        if origin := message.origin:
            if any(each.covers(message.offset, origin) for each in self._progress.superseded):
                return False
            if (origin.offset, origin.index) <= self._progress.high_water_marks.get(origin.task, (-1, -1)):
                return False
            self._progress.high_water_marks[origin.task] = origin.offset, origin.index
        self._progress.processed += 1
        return True

    def _process(self, agent: Agent[Any], message: Message) -> None:
        kind = self._types[message.topic]
        try:
            agent.process(message.value if kind is bytes else decode(message.value, kind))
        except Rejection as rejection:
            if self._emitted or any(rows.record_changed_rows() for rows in self._tables.values()):
                raise  # to be undone, as after any other error
            self._reject(str(rejection))
        # Rows are measured after each record, so that the verdict does not depend on the batch.
        self._size += self._end_record()
        self._check_limits()

    def _end_record(self) -> int:
        """Encode the rows that the record wrote and their changelogs' records, and give their size."""
        size = 0
        for topic, changelog in self._stage.changelog_topics.items():
            rows = self._tables.get(changelog.table.name)
            for key, row in () if rows is None else rows.modified():
                self._logged[topic.name, key] = value = changelog.value(row)
                self._check_size(topic, value)
                size += len(value) + len(key) + OUTPUT_OVERHEAD_BYTES
        return size + sum(rows.end_record() for rows in self._tables.values())

    def _check_size(self, topic: Topic[Any], data: bytes) -> None:
        if len(data) > (most := self._topology.max_record_bytes):
            raise ValueError(
                f"a record for {topic.name} would be {len(data):,} bytes, over the limit of {most:,}"
            )

    def _check_limits(self) -> None:
        if self._size - self._size_before > MAX_STORED_BYTES:
            raise Rejection(f"its rows and outputs would be over the limit of {MAX_STORED_BYTES:,} bytes")
        if self._sent_bytes > MAX_SENT_BYTES:
            raise Rejection(f"the copies of its outputs would be over the limit of {MAX_SENT_BYTES:,} bytes")

    def _reject(self, reason: str) -> None:
        self._progress.rejected += 1
        self._send_dead_letter(self._stage.name, reason, self._stage.name)

    def _send_dead_letter(self, agent: str, reason: str, id_prefix: str, part: bytes | None = None) -> None:
        message, dead_letters = self.message, self._topology.dead_letters
        value = message.value if part is None else part
        if message.topic == dead_letters.name:
            return  # a dead letter about a dead letter would loop for ever
        fitting = (self._topology.max_record_bytes - REJECTED_FIELDS_BYTES) * 3 // 4  # it is sent in Base64
        rejected = Rejected(
            id=hashlib.sha256(f"{id_prefix} {_position(message)}".encode()).hexdigest()[:16],
            agent=agent,
            reason=reason[:MAX_REASON_CHARACTERS].encode(errors="replace").decode(),
            topic=message.topic,
            partition=message.partition,
            offset=message.offset,
            sender=message.sender,
            arrived=message.arrived,
            size=len(value),
            bytes=value[: min(MAX_REJECTED_BYTES, fitting)],
        )
        if (topic := self._stage.topics[0]).partitioned and not topic.public:
            share = self._partition, self._topology.partitions
            rejected.shares = tuple(dict.fromkeys((*message.shares, share)))
        self._append(dead_letters, encode(rejected), "")

    def _append(self, topic: Topic[Any], data: bytes, key: str | None) -> None:
        message, count = self.message, self._topology.partitions_of(topic)
        task = task_name(self._stage.name, message.topic, message.partition)
        if data not in self._payloads:
            self._payloads[data] = Raw(data)
            self._size += len(data)
        for partition in range(count) if key is None else (partition_of(key, count),):
            self._outputs.append(
                Output(
                    topic=topic.name,
                    partition=partition,
                    key=key or "",
                    value=self._payloads[data],
                    origin=Origin(task, message.offset, self._emitted),
                    replayed=message.replayed,
                )
            )
            self._emitted += 1
            self._size += OUTPUT_OVERHEAD_BYTES + len(key or "")
            self._sent_bytes += len(data)

    def _next_write(self) -> int:
        self._progress.writes += 1
        return self._progress.writes


def task_name(agent: str, topic: str, partition: int) -> str:
    return f"{agent}:{topic}:{partition}"


def _position(message: Message) -> str:
    return f"{message.topic}:{message.partition}:{message.offset}"
