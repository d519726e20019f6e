"""A worker process: Faust reads from Kafka, the scheduler commits to Redis, and the relay sends the outputs.

A worker does not recover from errors. If Kafka or Redis fails it exits, and the next worker starts from
what is committed.
"""

import asyncio
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from aiokafka.errors import KafkaError

from stream.agent import Stage, Topology
from stream.engine import WorkerStatus
from stream.errors import Unavailable, Unreachable
from stream.kafka.app import App, build_app
from stream.kafka.assignor import WeightedAssignor
from stream.kafka.attempts import origin_of_deadly
from stream.kafka.broker import Broker
from stream.kafka.changelogs import ChangelogKeeper
from stream.kafka.cluster import Cluster
from stream.kafka.consumer import Consumer, lost_log
from stream.kafka.generation import Generation, fitted, open_generation, read_generation
from stream.kafka.monitor import LOSSES, Monitor
from stream.kafka.relay import Record, Relay
from stream.kafka.scheduler import PartitionId, Scheduler
from stream.kafka.sequencer import Sequencer
from stream.kafka.store import RedisNotes, RedisStore
from stream.kafka.task_store import WIPED, TaskStore
from stream.kafka.watchdog import Stuck, Watchdog
from stream.lifetime import tune_garbage_collector
from stream.metrics import WorkerMetrics
from stream.task import task_name
from stream.view import View

log = logging.getLogger(__name__)
HEARTBEAT_SECONDS, IDLE_HEARTBEAT_SECONDS, IDLE_SECONDS = 1, 2, 5
CHECKPOINT_SECONDS, LAST_CHECKPOINT_SECONDS = 2, 3
ROLLBACK_CHECK_SECONDS = 5
LIVE_SECONDS = 30
DRAIN_SECONDS = 20
PATIENCE_SECONDS, RETRY_SECONDS = 12, 0.5


class Worker:
    def __init__(
        self, cluster: Cluster, topology: Topology, stages: Sequence[Stage], metrics: WorkerMetrics
    ) -> None:
        self.cluster, self._topology, self._stages, self._metrics = cluster, topology, stages, metrics
        self._checked_at: float | None = None
        self._ready = False
        self._failure: BaseException | None = None
        self._saved: dict[PartitionId, tuple[int, str]] = {}

    def is_live(self) -> bool:
        """Whether the watchdog ran recently. True before it starts, as models may take long to download."""
        return _is_recent(self._checked_at)

    def is_ready(self) -> bool:
        return self._ready and self.is_live() and _is_recent(self.scheduler.busy_since)

    async def run(self, warm_up: Callable[[], None]) -> None:
        """Run until SIGTERM, Ctrl-C or an error. The caller must then exit, to end Faust's threads."""
        tune_garbage_collector()
        sys.setswitchinterval(0.001)  # agents hold the interpreter, and Kafka's clients need it often
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = self._loop.create_future()
        for stop in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(stop, self._end, None)
        await asyncio.gather(self._connect(), asyncio.to_thread(warm_up))
        if self._ended.done():
            return
        self._watchdog, self._checked_at = Watchdog(self.scheduler), time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:  # Faust wants a folder, and leaves it empty
            self._app: App = build_app(self, self._stages, self._names, self._generation, Path(scratch))
            self._app.finalize()
        for loop in (self.scheduler.run, self.scheduler.store):
            threading.Thread(target=self._run_thread, args=[loop], daemon=True).start()
        jobs = (
            self._app.start,
            self._relay.run,
            partial(self._changelogs.run, self.scheduler),
            self._keep_order,
            self._send_heartbeats,
            self._watch,
            self._watch_for_rollback,
            self._keep_checkpoints,
        )
        self._jobs = [asyncio.create_task(self._guarded(job)) for job in jobs]
        await self._ended
        await self._leave()

    def fail(self, error: BaseException) -> None:
        """End the worker with this error. Any thread may call it."""
        if isinstance(error, KafkaError):
            error = self._broker.explained(error)
        self._loop.call_soon_threadsafe(self._end, error)

    async def assigned(self, tps: set[PartitionId]) -> None:
        async def claim() -> None:
            await asyncio.to_thread(self.scheduler.claim, [(p, *self._readers[p[0]]) for p in sorted(tps)])
            try:
                # Once the tasks are claimed, `newsloom partitions` can no longer finish behind our back.
                await asyncio.to_thread(self._check_generation)
            except Unavailable:
                await asyncio.to_thread(self.scheduler.release)
                raise
            ends = await self._broker.end_offsets(tps)
            for tp, queue in self.scheduler.owned.items():
                if queue.expected > ends[tp]:
                    raise lost_log(tp)
                queue.tracked_until = ends[tp]
            self._watchdog.unassigned_since, self._ready = None, True
            log.info("Took over %d partitions", len(tps))

        if not self._ended.done():
            await self._guarded(claim)

    async def revoked(self) -> None:
        self._ready = False
        self._watchdog.unassigned_since = self._watchdog.unassigned_since or time.monotonic()
        await asyncio.to_thread(self.scheduler.release)
        await self._relay.drained()
        await self._changelogs.release()

    def report_expired(self, tp: PartitionId, first: int, end: int) -> None:
        message = (
            f"Kafka's retention removed offsets {first:,} to {end - 1:,} of {tp[0]}, "
            f"partition {tp[1]}, before they were read. The state lacks those records."
        )
        log.warning(message)
        RedisNotes(self._store, LOSSES)[f"{tp[0]}:{tp[1]}"] = message

    async def _connect(self) -> None:
        self._broker = Broker(self.cluster)
        self._generation = await self._open_generation()
        topology = self._topology = await fitted(self.cluster, self._topology, self._generation, self._broker)
        self._names = {n: self.cluster.topic_name(t, self._generation.id) for n, t in topology.topics.items()}
        self._readers = {self._names[t.name]: (stage, t.name) for stage in self._stages for t in stage.topics}
        self.assignor = WeightedAssignor(
            {self._names[n]: topic.weight for n, topic in topology.topics.items()}
        )
        self._monitor = Monitor(self.cluster, topology, self._generation.id, self._store, self._broker)
        self._task_store = TaskStore(self._store, self._generation.id)
        self._relay = Relay(self._broker, self._task_store, topology, self._names)
        self._changelogs = ChangelogKeeper(
            self._store, self._broker, self._relay, self._names, self.cluster.compaction_seconds
        )
        self.scheduler = Scheduler(
            topology, self._store, self._task_store, self._relay.add, self._metrics.record
        )
        self.scheduler.attempts.given_up = await self._given_up()
        # They are sent before any partition is claimed, so that the service never looks idle without them.
        starters = topology.on_start(View(self._store, topology.partitions))
        await self._relay.send(Record((self._names[each.topic], 0), b"", each.value) for each in starters)

    async def _given_up(self) -> set[tuple[str, int]]:
        """The records rejected for killing workers, by task and offset, of which Redis may not know."""
        dead_letters, found = self._topology.dead_letters, set()
        reader = next(stage for stage in self._topology.stages if dead_letters in stage.topics)
        tp, task = (self._names[dead_letters.name], 0), task_name(reader.name, dead_letters.name, 0)
        start = self._task_store.states([task])[task].progress.offset
        if start < (end := (await self._broker.end_offsets([tp]))[tp]):
            async for record in self._broker.read(tp, max(start, await self._broker.start_offset(tp)), end):
                if origin := origin_of_deadly(record):
                    found.add((origin.task, origin.offset))
        return found

    async def _open_generation(self) -> Generation:
        """Retry for a while, since the outage that ended the last worker is likely to be short."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            # Agents cache rows, so a worker must never read from one server and commit to another.
            self._store = RedisStore(self.cluster, timeout=20, pinned=True)
            try:
                return await open_generation(self.cluster, self._topology, self._store, self._broker)
            except Unreachable:
                if time.monotonic() > deadline or self._ended.done():
                    raise
                await asyncio.sleep(RETRY_SECONDS)

    def _end(self, error: BaseException | None) -> None:
        self._failure = self._failure or error
        if not self._ended.done():
            self._ended.set_result(None)

    async def _guarded(self, job: Callable[[], Awaitable[Any]]) -> None:
        try:
            await job()
        except Exception as error:
            self.fail(error)

    def _run_thread(self, loop: Callable[[], None]) -> None:
        try:
            loop()
        except Exception as error:
            self.fail(error)

    def _status(self) -> WorkerStatus:
        tasks = [queue.name for queue in self.scheduler.owned.values()] if self._ready else []
        return WorkerStatus(os.getpid(), socket.gethostname(), [stage.name for stage in self._stages], tasks)

    def _check_generation(self) -> None:
        current = read_generation(self._store)
        if current is None or current.id != self._generation.id:
            raise Unavailable(WIPED)
        if current.partitions != self._generation.partitions:
            raise Unavailable("The number of partitions has changed. The next worker uses the new one.")

    async def _send_heartbeats(self) -> None:
        def heartbeat() -> None:
            self._check_generation()
            self._monitor.heartbeat(self._status())

        while not self._ended.done():
            await asyncio.to_thread(heartbeat)
            await self._pause()

    async def _pause(self) -> None:
        idle = self._ready and time.monotonic() - self.scheduler.worked_at > IDLE_SECONDS
        await asyncio.sleep(IDLE_HEARTBEAT_SECONDS if idle else HEARTBEAT_SECONDS)

    async def _keep_order(self) -> None:
        if self._topology.stages[0] in self._stages and self.scheduler.order.ordered_topics:
            await Sequencer(self.cluster, self.scheduler, self._task_store, self._monitor, self._broker).run()

    async def _watch(self) -> None:
        while True:
            owned = self.scheduler.owned
            ends = await self._broker.end_offsets(owned) if owned else {}
            self._watchdog.check(ends)
            self._checked_at = time.monotonic()
            lags: Counter[str] = Counter()
            for tp, queue in owned.items():
                lags[queue.stage.name] += max(0, ends[tp] - queue.task.committed.offset)
            for stage in self._stages:
                self._metrics.lag.labels(stage.name).set(lags[stage.name])
            await self._pause()

    async def _watch_for_rollback(self) -> None:
        while True:
            await asyncio.sleep(ROLLBACK_CHECK_SECONDS)
            await asyncio.to_thread(self._task_store.check_nothing_lost)

    async def _keep_checkpoints(self) -> None:
        while True:
            await asyncio.sleep(CHECKPOINT_SECONDS)
            await self._checkpoint()

    async def _checkpoint(self) -> None:
        """Note in Kafka, which outlives Redis, how much input has been through every agent.

        A rebuild reads these offsets to know which alerts users have had, and which input is of format 1.
        """
        entries = {tp: queue for tp, queue in self.scheduler.owned.items() if queue.rank == 0}
        if all(self._saved.get(tp, (-1,))[0] == queue.task.committed.offset for tp, queue in entries.items()):
            return
        states = await asyncio.to_thread(self._task_store.states, [queue.name for queue in entries.values()])
        offsets = {
            tp: self._generation.checkpoint(self._readers[tp[0]][1], tp[1], states[queue.name].sent_up_to)
            for tp, queue in entries.items()
        }
        if offsets and offsets != self._saved:
            await self._monitor.settle(self._topology.stages[1:])
            with suppress(KafkaError):  # a rebalance came between; the next round makes up for it
                await self._consumer.thread.save_offsets(offsets)
                self._saved = offsets

    @property
    def _consumer(self) -> Consumer:
        assert isinstance(self._app.consumer, Consumer)
        return self._app.consumer

    async def _leave(self) -> None:
        """Finish the work in hand, unless something has failed. The rest only speeds up the hand-over."""
        if not self._failure:
            with suppress(TimeoutError):  # the later stages have a backlog, or no worker
                await asyncio.wait_for(self._guarded(self._checkpoint), LAST_CHECKPOINT_SECONDS)
        try:
            await asyncio.wait_for(self.revoked(), 0 if self._failure else DRAIN_SECONDS)
        except TimeoutError:
            self._end(Unavailable("The work in hand was not finished in time. The next worker takes it up."))
        failure = self._failure
        if not isinstance(failure, Stuck | MemoryError):
            with suppress(Exception):
                await asyncio.wait_for(asyncio.to_thread(self.scheduler.attempts.close), 2)
        with suppress(Exception):
            await asyncio.wait_for(asyncio.to_thread(self._monitor.deregister, self._status()), 1)
        with suppress(Exception):
            await asyncio.wait_for(self._consumer.thread.leave_group(), 2)
        if failure:  # the first failure, not one that Faust raises on leaving the group
            raise failure


def _is_recent(moment: float | None) -> bool:
    return moment is None or time.monotonic() - moment < LIVE_SECONDS
