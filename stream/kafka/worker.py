"""A worker process: Faust feeds the lanes, the lanes commit to Redis, and the relay sends on to Kafka.

It mends nothing. On any failure of Kafka or Redis it ends, and its successor starts from what is committed.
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
from pathlib import Path
from typing import Any

from aiokafka.errors import KafkaError

from stream.agent import Stage, Topology
from stream.engine import WorkerStatus
from stream.errors import Unavailable, Unreachable
from stream.kafka.app import App, build_app
from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.consumer import Consumer, lost_log
from stream.kafka.generation import Generation, open_generation, read_generation
from stream.kafka.lanes import Lanes, Place
from stream.kafka.ledger import WIPED, Ledger
from stream.kafka.placement import Placement
from stream.kafka.relay import Relay
from stream.kafka.sequencer import Sequencer
from stream.kafka.store import RedisNotes, RedisStore
from stream.kafka.survey import LOSSES, Survey
from stream.kafka.watchdog import Stuck, Watchdog
from stream.lifetime import tune_garbage_collector
from stream.metrics import WorkerMetrics

log = logging.getLogger(__name__)
BEAT_SECONDS = 1
CHECKPOINT_SECONDS = 2
LIVE_SECONDS = 30
DRAIN_SECONDS = 20
PATIENCE_SECONDS, RETRY_SECONDS = 12, 0.5


class Worker:
    def __init__(
        self, cluster: Cluster, topology: Topology, stages: Sequence[Stage], metrics: WorkerMetrics
    ) -> None:
        self.cluster, self._topology, self._stages, self._metrics = cluster, topology, stages, metrics
        self._store = RedisStore(cluster, timeout=20)
        self._checked_at: float | None = None
        self._ready = False
        self._failure: BaseException | None = None
        self._saved: dict[Place, int] = {}

    def is_live(self) -> bool:
        """Whether the watchdog is at its post. Before it starts, models may take long to download."""
        return _is_recent(self._checked_at)

    def is_ready(self) -> bool:
        return self._ready and self.is_live() and _is_recent(self.lanes.busy_since)

    async def run(self, warm_up: Callable[[], None]) -> None:
        """Until SIGTERM or Ctrl-C, or an error. The caller then ends the process, Faust's threads with it."""
        tune_garbage_collector()
        sys.setswitchinterval(0.001)  # agents hold the interpreter, and Kafka's clients need it often
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = self._loop.create_future()
        for stop in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(stop, self._end, None)
        await asyncio.gather(self._connect(), asyncio.to_thread(warm_up))
        if self._ended.done():
            return
        self._watchdog, self._checked_at = Watchdog(self.lanes), time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:  # Faust wants a folder, and leaves it empty
            self._app: App = build_app(self, self._stages, self._names, self._generation, Path(scratch))
            self._app.finalize()
        for loop in (self.lanes.run, self.lanes.store):
            threading.Thread(target=self._run_thread, args=[loop], daemon=True).start()
        jobs = self._app.start, self._relay.run, self._keep_order, self._beat, self._watch, self._checkpoint
        self._jobs = [asyncio.create_task(self._guarded(job)) for job in jobs]
        await self._ended
        await self._leave()

    def fail(self, error: BaseException) -> None:
        """From any thread."""
        if isinstance(error, KafkaError):
            error = Unavailable(f"Kafka at {self.cluster.kafka} failed: {error}")
        self._loop.call_soon_threadsafe(self._end, error)

    async def assigned(self, places: set[Place]) -> None:
        async def claim() -> None:
            await asyncio.to_thread(self.lanes.claim, [(p, *self._readers[p[0]]) for p in sorted(places)])
            ends = await self._broker.end_offsets(places)
            for place, lane in self.lanes.owned.items():
                if lane.expected > ends[place]:
                    raise lost_log(place)
                lane.noted_until = ends[place]
            self._watchdog.unassigned_since, self._ready = None, True
            log.info("Took over %d partitions", len(places))

        if not self._ended.done():
            await self._guarded(claim)

    async def revoked(self) -> None:
        self._ready = False
        self._watchdog.unassigned_since = self._watchdog.unassigned_since or time.monotonic()
        await asyncio.to_thread(self.lanes.release)
        await self._relay.drained()

    def report_expired(self, place: Place, first: int, end: int) -> None:
        message = (
            f"Kafka's retention removed offsets {first:,} to {end - 1:,} of {place[0]}, "
            f"partition {place[1]}, before they were read. The state lacks those records."
        )
        log.warning(message)
        RedisNotes(self._store, LOSSES)[f"{place[0]}:{place[1]}"] = message

    async def _connect(self) -> None:
        topology, self._broker = self._topology, Broker(self.cluster)
        self._generation = await self._open_generation()
        self._names = {n: self.cluster.topic_name(t, self._generation.id) for n, t in topology.topics.items()}
        self._readers = {self._names[t.name]: (stage, t.name) for stage in self._stages for t in stage.topics}
        self.placement = Placement({self._names[n]: topic.weight for n, topic in topology.topics.items()})
        self._survey = Survey(self.cluster, topology, self._generation.id, self._store, self._broker)
        self._ledger = Ledger(self._store, self._generation.id)
        self._relay = Relay(self._broker, self._ledger, self._names)
        self.lanes = Lanes(topology, self._store, self._ledger, self._relay.add, self._metrics.record)

    async def _open_generation(self) -> Generation:
        """A store that has just ended the last worker is likely to be back soon."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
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
        tasks = [lane.name for lane in self.lanes.owned.values()] if self._ready else []
        return WorkerStatus(os.getpid(), socket.gethostname(), [stage.name for stage in self._stages], tasks)

    async def _beat(self) -> None:
        def beat() -> None:
            current = read_generation(self._store)
            if current is None or current.id != self._generation.id:
                raise Unavailable(WIPED)
            self._survey.beat(self._status())

        while not self._ended.done():
            await asyncio.to_thread(beat)
            await asyncio.sleep(BEAT_SECONDS)

    async def _keep_order(self) -> None:
        if self._topology.stages[0] in self._stages and self.lanes.order.ordered_topics:
            await Sequencer(self.cluster, self.lanes, self._ledger, self._survey, self._broker).run()

    async def _watch(self) -> None:
        while True:
            owned = self.lanes.owned
            ends = await self._broker.end_offsets(owned) if owned else {}
            self._watchdog.check(ends)
            self._checked_at = time.monotonic()
            lags: Counter[str] = Counter()
            for place, lane in owned.items():
                lags[lane.stage.name] += max(0, ends[place] - lane.task.committed.offset)
            for stage in self._stages:
                self._metrics.lag.labels(stage.name).set(lags[stage.name])
            await asyncio.sleep(BEAT_SECONDS)

    async def _checkpoint(self) -> None:
        """Note in Kafka, which outlives Redis, how much input has been through every agent.

        A rebuild reads these offsets to know which alerts users have had.
        """
        while True:
            await asyncio.sleep(CHECKPOINT_SECONDS)
            entries = {place: lane for place, lane in self.lanes.owned.items() if lane.rank == 0}
            states = await asyncio.to_thread(self._ledger.states, [lane.name for lane in entries.values()])
            offsets = {
                place: max(
                    states[lane.name].sent_up_to,
                    self._generation.replays(self._readers[place[0]][1], place[1]),
                )
                for place, lane in entries.items()
            }
            if offsets and offsets != self._saved:
                await self._survey.settle(self._topology.stages[1:])
                with suppress(KafkaError):  # a rebalance came between; the next round makes up for it
                    await self._consumer.thread.save_offsets(offsets)
                    self._saved = offsets

    @property
    def _consumer(self) -> Consumer:
        assert isinstance(self._app.consumer, Consumer)
        return self._app.consumer

    async def _leave(self) -> None:
        """Drain, unless something has failed. The steps after that only make the hand-over quicker."""
        try:
            await asyncio.wait_for(self.revoked(), 0 if self._failure else DRAIN_SECONDS)
        except TimeoutError:
            self._end(Unavailable("The work in hand was not finished in time. The next worker takes it up."))
        failure = self._failure
        if not isinstance(failure, Stuck | MemoryError):
            with suppress(Exception):
                await asyncio.wait_for(asyncio.to_thread(self.lanes.attempts.close), 2)
        with suppress(Exception):
            await asyncio.wait_for(asyncio.to_thread(self._survey.retire, self._status()), 1)
        with suppress(Exception):
            await asyncio.wait_for(self._consumer.thread.leave_group(), 2)
        if failure:  # and not what Faust may make of its leaving the group
            raise failure


def _is_recent(moment: float | None) -> bool:
    return moment is None or time.monotonic() - moment < LIVE_SECONDS
