"""Queues the records of a worker's partitions, runs their agents on one thread, and commits on another.

Faust drops and repeats records around a rebalance. So a queue takes a record only if it directly follows
the last one taken, and otherwise asks the consumer to seek. Exactly-once never depends on Faust's delivery.
"""

import gc
import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from stream.agent import Stage, Topology
from stream.kafka.attempts import MAX_ATTEMPTS, Attempts
from stream.kafka.order import Barrier, Order, Source
from stream.kafka.store import RedisStore
from stream.kafka.task_store import OutboxBatch, TaskCommit, TaskStore
from stream.task import COMMIT_BYTES, Commit, Task, task_name
from stream.topics import Message

log = logging.getLogger(__name__)
PartitionId = tuple[str, int]  # a Kafka topic and partition; variables of this type are named `tp`

BATCH_RECORDS = 256
BATCH_BYTES = 1_000_000
INPUT_BATCH_BYTES = 20_000  # reading text is slow, and holds up the alerts waiting behind it
# Once this much input waits, alerts are late anyway. Batches are then large, which costs less.
BACKLOG_BYTES, BACKLOG_BATCH_BYTES = 100_000, 400_000
GIVE_WAY_SECONDS = 2  # for this long, a batch of input lets later stages run between its records
DEFERRED_SECONDS = 0.5  # for this long, a stage that is not urgent lets all other work go first
WAITING_BYTES = 1_000_000  # past this a partition is not fetched, so a burst stays in Kafka
RECORD_OVERHEAD_BYTES = 500


@dataclass
class PartitionQueue:
    """The records of one partition that wait for their agent, and the task that will process them."""

    name: str
    stage: Stage
    rank: int  # the stage's place in the flow
    partition: int
    task: Task
    owner: str
    expected: int  # the offset after the last record taken
    waiting: deque[Message] = field(default_factory=deque)
    waiting_bytes: int = 0
    waiting_since: float = 0  # when it was last empty, by `time.monotonic`
    storing: bool = False  # its agent reads rows from Redis, so it waits until its commit is stored
    # The last owner may have died on a record that was waiting. See `attempts.py`.
    tracked_until: int = 0  # below this offset, each batch is recorded in Redis while it runs
    tracked_left: int = BATCH_RECORDS  # records still to track; the fatal batch held no more than this
    suspected_until: int = 0  # below this offset, a batch is one record


class Scheduler:
    """Decides which of the worker's partitions runs next. Any thread may call it."""

    def __init__(
        self,
        topology: Topology,
        store: RedisStore,
        task_store: TaskStore,
        relay: Callable[[OutboxBatch], None],
        on_commit: Callable[[str, Commit, list[float]], None],
    ) -> None:
        self._topology, self._store, self._task_store = topology, store, task_store
        self._relay, self._on_commit = relay, on_commit
        self._queues: dict[PartitionId, PartitionQueue] = {}
        self._released: dict[PartitionId, PartitionQueue] = {}
        self._seeks: dict[PartitionId, int] = {}
        lock = threading.RLock()
        # The thread that stores has a condition of its own, so that each record's arrival does not wake it.
        self._changed, self._committed = threading.Condition(lock), threading.Condition(lock)
        self._storing: list[tuple[PartitionQueue, Commit, list[float]]] = []  # with each record's latency
        self.busy_since: float | None = None
        self.worked_at = time.monotonic()  # when a batch last ended
        self._input_at = time.monotonic()  # when input last came
        self.attempts = Attempts(store, task_store.generation)
        self.order = Order(topology.stages[0])
        self.barriers_needed = threading.Event()

    @property
    def owned(self) -> dict[PartitionId, PartitionQueue]:
        with self._changed:
            return dict(self._queues)

    def claim(self, assigned: Iterable[tuple[PartitionId, Stage, str]]) -> None:
        """Take over each partition, given with its stage and topic, from where Redis says it stands."""
        queues = {}
        for tp, stage, topic in assigned:
            name, owner = task_name(stage.name, topic, tp[1]), uuid.uuid4().hex
            progress, unsent = self._task_store.claim(name, owner)
            for batch in unsent:
                self._relay(batch)
            kept = self._released.get(tp)
            if kept and kept.task.committed == progress:
                task = kept.task  # no other worker has committed since, so its memory is still valid
            else:
                task = Task(self._topology, stage, tp[1], self._store, progress)
            rank = self._topology.stages.index(stage)
            queues[tp] = PartitionQueue(name, stage, rank, tp[1], task, owner, progress.offset)
            queues[tp].suspected_until = self.attempts.suspected_until(name, progress.offset)
        with self._changed:
            dropped = {queue.task for queue in self._released.values()} - {
                queue.task for queue in queues.values()
            }
            self._queues, self._released = queues, {}
        for task in dropped:
            task.forget()
        if dropped:
            gc.collect()  # an agent and its tables refer to each other

    def release(self) -> None:
        """Give up every partition, once the batches under way are committed."""
        with self._changed:
            self._released, self._queues, self._seeks = self._released | self._queues, {}, {}
            self._changed.wait_for(lambda: self.busy_since is None and not self._storing)

    def offer(self, tp: PartitionId, follows: int, *messages: Message) -> None:
        """`follows` is where the consumer stood before it read these messages, which it read in a row."""
        with self._changed:
            queue = self._queues.get(tp)
            if queue is None or messages[-1].offset < queue.expected:
                return
            if follows > queue.expected:
                self._seeks[tp] = queue.expected
                return
            if not queue.waiting:  # only a queue's first record decides whether it can run
                queue.waiting_since = time.monotonic()
                self._changed.notify_all()
            new = [message for message in messages if message.offset >= queue.expected]
            queue.waiting += new
            queue.waiting_bytes += sum(len(message.value) + RECORD_OVERHEAD_BYTES for message in new)
            queue.expected = new[-1].offset + 1
            if queue.rank == 0:
                self._input_at = time.monotonic()
                if any(map(self.order.is_unseen, new)):
                    self.barriers_needed.set()

    def set_barriers(self, barriers: dict[Source, Barrier]) -> None:
        with self._changed:
            if barriers != self.order.barriers:
                self.order.barriers = barriers
                self._changed.notify_all()

    def drop_barriers_if_idle(self, seconds: float) -> bool:
        """Say whether no input has come for this long. The next then waits until they are read again."""
        with self._changed:
            waits = any(queue.waiting for queue in self._queues.values() if queue.rank == 0)
            if idle := not waits and time.monotonic() - self._input_at >= seconds:
                self.order.barriers = None
            return idle

    def skip(self, tp: PartitionId, follows: int, position: int) -> None:
        """Kafka has no record from `follows` up to `position`: only transaction markers, say."""
        with self._changed:
            if (queue := self._queues.get(tp)) and follows <= queue.expected < position:
                queue.expected = position
                self._changed.notify_all()

    def request_seeks(self, tps: Iterable[PartitionId]) -> None:
        with self._changed:
            self._seeks |= {tp: self._queues[tp].expected for tp in tps if tp in self._queues}

    def take_seeks(self) -> dict[PartitionId, int]:
        with self._changed:
            seeks, self._seeks = self._seeks, {}
            return seeks

    def fetchable(self) -> set[PartitionId]:
        with self._changed:
            return {tp for tp, queue in self._queues.items() if queue.waiting_bytes < WAITING_BYTES}

    def run(self) -> None:
        """Process batches for ever. Only an error of the infrastructure ends it."""
        while True:
            with self._changed:
                self._changed.wait_for(self._most_urgent)
            self._run_next_batch()

    def store(self) -> None:
        """Store commits for ever, small ones together, while the agents of other partitions go on."""
        while True:
            with self._changed:
                self._committed.wait_for(lambda: self._storing)
                sizes = accumulate(commit.size for _, commit, _ in self._storing)
                ready = self._storing[: max(1, sum(size <= COMMIT_BYTES for size in sizes))]
            entries = [
                TaskCommit(queue.name, queue.partition, queue.owner, c, sum(waits))
                for queue, c, waits in ready
            ]
            for batch in self._task_store.commit(entries):
                if batch.outputs:
                    self._relay(batch)
            for queue, commit, latencies in ready:
                self._on_commit(queue.stage.name, commit, latencies)
            with self._changed:
                for queue, _, _ in ready:
                    queue.storing = False
                del self._storing[: len(ready)]
                self._changed.notify_all()

    def _most_urgent(self, giving_way: bool = False) -> PartitionQueue | None:
        """Later stages first, so that work in flight ends before more begins; then the oldest record.

        A stage that is not urgent comes last, until its records have waited for a while. A batch of input
        gives way only to the urgent stages after it.
        """
        ready = [
            queue
            for queue in self._queues.values()
            if queue.expected > queue.task.committed.offset
            and not queue.storing
            and (not giving_way or (queue.rank and queue.stage.urgent))
            and (_next_offset(queue) > queue.task.committed.offset or self._may_run(queue))
        ]
        overdue = time.monotonic() - DEFERRED_SECONDS

        def place(queue: PartitionQueue) -> tuple[bool, int, float]:
            deferred = not queue.stage.urgent and queue.waiting_since > overdue
            return deferred, -queue.rank, queue.waiting[0].arrived if queue.waiting else 0

        return min(ready, key=place, default=None)

    def _may_run(self, queue: PartitionQueue) -> bool:
        return queue.rank > 0 or self.order.allows(queue.waiting[0])

    def _run_next_batch(self, giving_way: bool = False) -> bool:
        """Process the most urgent batch, and say whether there was one."""
        with self._changed:
            queue = self._most_urgent(giving_way)
            if queue is None:
                return False
            outer, self.busy_since = self.busy_since, self.busy_since or time.monotonic()
            batch, end = self._take_batch(queue), _next_offset(queue)
        try:
            self._process(queue, batch, end)
        finally:
            with self._changed:
                self.busy_since, self.worked_at = outer, time.monotonic()
                self._changed.notify_all()
        return True

    def _take_batch(self, queue: PartitionQueue) -> list[Message]:
        batch: list[Message] = []
        backlog = sum(each.waiting_bytes for each in self._queues.values() if each.rank == 0)
        input_bytes = BACKLOG_BATCH_BYTES if backlog > BACKLOG_BYTES else INPUT_BATCH_BYTES
        floor = queue.waiting_bytes - (BATCH_BYTES if queue.rank else input_bytes)
        most = 1 if queue.task.committed.offset < queue.suspected_until else BATCH_RECORDS
        while queue.waiting and len(batch) < most and queue.waiting_bytes > floor and self._may_run(queue):
            batch.append(queue.waiting.popleft())
            queue.waiting_bytes -= len(batch[-1].value) + RECORD_OVERHEAD_BYTES
        return batch

    def _commits(self, queue: PartitionQueue, batch: list[Message], end: int) -> Iterable[Commit]:
        if not batch:
            return [queue.task.skip_to(end)]
        if batch[0].offset < max(queue.suspected_until, queue.tracked_until if queue.tracked_left > 0 else 0):
            queue.tracked_left -= len(batch)
            return self._run_tracked(queue, batch)
        deadline = time.monotonic() + GIVE_WAY_SECONDS

        def give_way() -> None:
            while time.monotonic() < deadline and self._run_next_batch(giving_way=True):
                pass

        return queue.task.run(batch, give_way if queue.rank == 0 else None)

    def _run_tracked(self, queue: PartitionQueue, batch: list[Message]) -> Iterator[Commit]:
        """Run a batch as a recorded attempt, which covers only the agent's work on these records."""
        queue.task.build()
        deaths = self.attempts.begin(queue.name, batch)
        commits: Iterable[Commit] = queue.task.run(batch)
        if len(batch) == 1 and deaths >= MAX_ATTEMPTS:
            reason = f"{deaths} workers died on it: it ran them out of memory or time, or crashed them"
            log.error("%s rejects offset %d: %s", queue.name, batch[0].offset, reason)
            commits = [queue.task.reject(batch[0], reason)]
        for commit in commits:
            if commit.after.offset > batch[-1].offset:
                self.attempts.finish()
            yield commit

    def _process(self, queue: PartitionQueue, batch: list[Message], end: int) -> None:
        for commit in self._commits(queue, batch, end):
            done = range(commit.before.offset, commit.after.offset)
            latencies = [
                max(0.0, time.time() - message.arrived) for message in batch if message.offset in done
            ]
            with self._changed:
                queue.storing = True
                self._storing.append((queue, commit, latencies))
                self._committed.notify()
                if batch and batch[-1].offset not in done:  # the rest of the batch builds on this part
                    self._changed.wait_for(lambda: not queue.storing)


def _next_offset(queue: PartitionQueue) -> int:
    """The offset of the next record. Empty offsets before it can be skipped while it waits for its turn."""
    return queue.waiting[0].offset if queue.waiting else queue.expected
