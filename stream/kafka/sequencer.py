"""Keeps a worker's `Order` up to date, from the offsets in Redis and the timestamps in Kafka.

Every worker reads the same offsets and timestamps, so they agree without talking to each other. A stale
reading only makes a worker wait longer than needed. The earliest record can always run, so none deadlocks.
"""

import asyncio
import time
from collections import defaultdict, deque
from typing import Any, NamedTuple

from aiokafka import TopicPartition

from stream.kafka.broker import Broker
from stream.kafka.clients import Reader
from stream.kafka.cluster import Cluster
from stream.kafka.copies import Copies
from stream.kafka.monitor import Monitor
from stream.kafka.order import NEVER, Barrier, Source, Turn
from stream.kafka.scheduler import PartitionId, Scheduler
from stream.kafka.task_store import TaskStore
from stream.task import task_name

# It pauses for a tenth of the time since an instruction last came or went, within these bounds.
MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.002, 0.25
IDLE_SECONDS, IDLE_PAUSE_SECONDS = 2, 60  # after this long with no input, it pauses until some comes
PARTITIONS_SECONDS = 5  # between two looks for new partitions
READ_AHEAD_RECORDS = 20_000  # in search of an instruction, among records that may go in any order


class _Pending(NamedTuple):
    offset: int
    turn: Turn
    is_instruction: bool


class Sequencer:
    def __init__(
        self, cluster: Cluster, scheduler: Scheduler, task_store: TaskStore, monitor: Monitor, broker: Broker
    ) -> None:
        self._cluster, self._scheduler, self._order = cluster, scheduler, scheduler.order
        self._task_store, self._monitor, self._broker = task_store, monitor, broker
        self._copies = Copies(cluster, scheduler.order.stage.topics)
        self._tps: dict[Source, PartitionId] = {}
        self._tps_read_at = -float("inf")
        self._sent: dict[Source, int] = {}  # how far each partition had been passed on, when last read
        self._read_ahead: defaultdict[Source, deque[_Pending]] = defaultdict(deque)  # of pending records
        self._read_to: defaultdict[Source, int] = defaultdict(int)
        # For each partition with an instruction pending, where all partitions ended when it was first seen.
        self._horizons: dict[Source, dict[Source, int]] = {}

    async def run(self) -> None:
        self._consumer: Any = Reader(
            **self._cluster.client_options(),
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            fetch_max_wait_ms=10,
        )
        async with self._broker.within():
            await self._consumer.start()
        turns: dict[Source, Turn] = {}
        changed_at = time.monotonic()
        while True:
            self._scheduler.barriers_needed.clear()
            barriers = await self._read_barriers()
            self._scheduler.set_barriers(barriers)
            if turns != (turns := {source: barrier.turn for source, barrier in barriers.items()}):
                changed_at = time.monotonic()
            pause = min(max((time.monotonic() - changed_at) / 10, MIN_PAUSE_SECONDS), MAX_PAUSE_SECONDS)
            idle = self._scheduler.drop_barriers_if_idle(IDLE_SECONDS)
            await asyncio.to_thread(
                self._scheduler.barriers_needed.wait, IDLE_PAUSE_SECONDS if idle else pause
            )

    async def _read_barriers(self) -> dict[Source, Barrier]:
        await self._find_partitions()
        ordered = [source for source in self._tps if source[0] in self._order.ordered_topics]
        if (await self._ends(ordered)).items() <= self._sent.items():
            return {}  # the usual case, which needs no look at Redis or at the other topics
        ends = await self._ends(list(self._tps))
        names = {source: task_name(self._order.stage.name, *source) for source in ends}
        states = await asyncio.to_thread(self._task_store.states, list(names.values()))
        sent = self._sent = {source: states[name].sent_up_to for source, name in names.items()}
        instructions = {}
        for source in ends:
            if source[0] in self._order.ordered_topics:
                backlog = await self._pending(source, sent[source], ends[source])
                if pending := _first_instruction(backlog, complete=self._read_to[source] >= ends[source]):
                    instructions[source] = pending
        firsts = {
            source: backlog[0]
            for source in (ends if instructions else ())
            if (backlog := await self._pending(source, sent[source], ends[source]))
        }
        barriers = {}
        for source, pending in instructions.items():
            if pending.offset >= self._horizons.get(source, {}).get(source, 0):
                self._horizons[source] = ends
            # A record beyond the horizon came later, whatever timestamp its producer gave it.
            horizon = self._horizons[source]
            others = (s.turn for at, s in firsts.items() if at != source and s.offset < horizon.get(at, 0))
            barriers[source] = Barrier(pending.turn, horizon[source], min(others, default=NEVER))
        return barriers

    async def _ends(self, sources: list[Source]) -> dict[Source, int]:
        found = await self._broker.end_offsets(self._tps[source] for source in sources)
        return {source: found[self._tps[source]] for source in sources}

    async def _find_partitions(self) -> None:
        if time.monotonic() - self._tps_read_at > PARTITIONS_SECONDS:
            tps, self._tps_read_at = await self._monitor.partitions_of(self._order.stage), time.monotonic()
            if tps != self._tps:
                self._tps = tps
                self._consumer.assign([TopicPartition(*tp) for tp in tps.values()])
                self._consumer.pause(*self._consumer.assignment())

    async def _pending(self, source: Source, sent: int, end: int) -> deque[_Pending]:
        """The first records that have not been passed on. Each is fetched once."""
        backlog, partition = self._read_ahead[source], TopicPartition(*self._tps[source])
        while backlog and backlog[0].offset < sent:
            backlog.popleft()
        wanted = READ_AHEAD_RECORDS if source[0] in self._order.ordered_topics else 1
        while len(backlog) < wanted and (start := max(sent, self._read_to[source])) < end:
            async with self._broker.within():
                self._consumer.seek(partition, start)
                self._consumer.resume(partition)
                records: list[Any] = []
                while not records and await self._consumer.position(partition) < end:
                    records = (await self._consumer.getmany(partition, timeout_ms=100)).get(partition, [])
                self._read_to[source] = await self._consumer.position(partition)
                self._consumer.pause(partition)
                records = await self._copies.counted(self._consumer, start, records)  # as the scheduler does
            backlog += (
                _Pending(
                    record.offset,
                    self._order.turn(source, record.timestamp),
                    self._order.is_instruction(source[0], record.offset, record.value or b""),
                )
                for record in records
            )
        return backlog


def _first_instruction(backlog: deque[_Pending], *, complete: bool) -> _Pending | None:
    """The first pending instruction. Timestamps may go back, so it gets the latest turn up to it.

    If the partition has not been read to its end, the last record read stands in for it.
    """
    turn = (-float("inf"), 0, 0)
    for pending in backlog:
        turn = max(turn, pending.turn)
        if pending.is_instruction or (pending is backlog[-1] and not complete):
            return pending._replace(turn=turn)
    return None
