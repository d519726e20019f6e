"""Runs a topology in this process, with no Kafka and no Redis."""

import multiprocessing
import os
import threading
import time
import uuid
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from concurrent.futures import Future, ProcessPoolExecutor
from copy import copy
from itertools import chain, islice

from stream.agent import Topology
from stream.engine import AgentStatus, Status, WorkerStatus
from stream.lifetime import exit_with_parent, tune_garbage_collector
from stream.memory import MemoryStore
from stream.task import Commit, Progress, Task
from stream.topics import Input, Message, Shares
from stream.view import View

BATCH_BYTES = 400_000
# Starting a process costs a few seconds, which fewer batches than this do not repay.
MIN_BATCHES_FOR_PROCESSES = 4


class EmbeddedEngine:
    """Takes records in the order sent, through the same tasks and partitions as the Kafka engine."""

    def __init__(
        self,
        topology: Topology,
        *,
        workers: int = 1,
        batch_size: int = 256,
        on_batch: Callable[[int], None] = lambda count: None,
    ) -> None:
        self.store = MemoryStore()
        self.view = View(self.store, topology.partitions)
        self.generation = uuid.uuid4().hex[:8]
        self._topology, self._workers = topology, workers
        self._batch_size, self._on_batch = batch_size, on_batch
        self._first_task = Task(topology, topology.stages[0], 0, self.store, Progress())
        self._tasks = [
            (stage, partition, Task(topology, stage, partition, self.store, Progress()))
            for stage in topology.stages[1:]
            for partition in range(topology.partitions_of(stage.topics[0]))
        ]
        self._read_topics = {stage.topics[0].name for stage in topology.stages[1:]}
        self._queues: defaultdict[tuple[str, int], list[Message]] = defaultdict(list)
        self._offsets: Counter[tuple[str, int]] = Counter()
        self._counts = {stage.name: AgentStatus(stage.name, 0, 0, 0) for stage in topology.stages}
        self._notes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._lock = threading.Lock()
        self._leases: dict[str, tuple[str, float]] = {}  # the holder, and until when
        self._lease_lock = threading.Lock()

    def send(self, inputs: Iterable[Input]) -> None:
        with self._lock:
            for commits in self._run_first_stage(self._batches(inputs)):
                for commit in commits:
                    self._apply(self._topology.stages[0].name, 0, commit)
                self._drain()
                self._on_batch(sum(c.after.processed - c.before.processed for c in commits))
            self._drain()

    def settle(self, timeout: float) -> bool:
        return True

    def status(self) -> Status:
        names = list(self._counts)
        agents = [copy(agent) for agent in self._counts.values()]  # the originals go on counting
        return Status.of(agents, [WorkerStatus(os.getpid(), "", names, names)], [], [])

    def notes(self, name: str) -> MutableMapping[str, str]:
        return self._notes[name]

    def lease(self, name: str, holder: str, seconds: float) -> bool:
        with self._lease_lock:
            current, until = self._leases.get(name, (holder, 0))
            if taken := current == holder or until <= time.monotonic():
                self._leases[name] = holder, time.monotonic() + seconds
            return taken

    def restart(self) -> None:
        """Build every agent anew from its tables, as after a crash."""
        for _, _, task in self._tasks:
            task.forget()

    def _batches(self, inputs: Iterable[Input]) -> Iterator[list[Message]]:
        batch: list[Message] = []
        size = 0
        for record in inputs:
            if record.topic in self._read_topics:  # a rejected record, sent to a later agent again
                place = record.topic, record.partition or 0
                self._queues[place].append(self._message(*place, record.value, shares=record.shares))
                continue
            batch.append(self._message(record.topic, 0, record.value, sender=record.sender))
            size += len(record.value)
            if len(batch) >= self._batch_size or size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _run_first_stage(self, batches: Iterator[list[Message]]) -> Iterator[list[Commit]]:
        """The first stage's commits for each batch, in order. It has no tables, so any process may run it."""
        first = list(islice(batches, MIN_BATCHES_FOR_PROCESSES if self._workers > 1 else 0))
        if len(first) < MIN_BATCHES_FOR_PROCESSES:
            yield from (list(self._first_task.run(batch)) for batch in chain(first, batches))
            return
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(self._workers, context, _start_process, (self._topology,)) as pool:
            running: deque[Future[list[Commit]]] = deque()
            for batch in chain(first, batches):
                running.append(pool.submit(_run_in_process, batch))
                if len(running) > 2 * self._workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()

    def _drain(self) -> None:
        while self._queues:
            for stage, partition, task in self._tasks:
                for commit in task.run(self._queues.pop((stage.topics[0].name, partition), [])):
                    self._apply(stage.name, partition, commit)

    def _apply(self, agent: str, partition: int, commit: Commit) -> None:
        self.store.apply(partition, commit.changes)
        self._counts[agent].cpu_seconds += commit.seconds
        self._counts[agent].processed += commit.after.processed - commit.before.processed
        self._counts[agent].rejected += commit.after.rejected - commit.before.rejected
        for output in commit.outputs:
            if output.topic in self._read_topics:
                message = self._message(output.topic, output.partition, bytes(output.value))
                self._queues[output.topic, output.partition].append(message)

    def _message(
        self, topic: str, partition: int, value: bytes, sender: str = "", shares: Shares = ()
    ) -> Message:
        offset = self._offsets[topic, partition]
        self._offsets[topic, partition] += 1
        return Message(
            topic=topic,
            partition=partition,
            offset=offset,
            value=value,
            arrived=time.time(),
            sender=sender,
            shares=shares,
        )


_process_task: Task


def _start_process(topology: Topology) -> None:
    global _process_task
    exit_with_parent()
    tune_garbage_collector()
    _process_task = Task(topology, topology.stages[0], 0, MemoryStore(), Progress())


def _run_in_process(batch: list[Message]) -> list[Commit]:
    return list(_process_task.run(batch))
