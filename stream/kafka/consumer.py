"""Faust's Kafka consumer, made to read from the offsets in Redis. It overrides private parts of Faust."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

import aiokafka
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from stream.errors import UserError
from stream.kafka.assignor import WeightedAssignor
from stream.kafka.clients import BATCH_BYTES, Reader
from stream.kafka.cluster import Cluster
from stream.kafka.copies import Copies, is_marker
from stream.kafka.scheduler import PartitionId, Scheduler

# Faust spends longer on an event than some agents do on a record. So it gets one event for each partition
# of a fetch. This header holds the offset that the fetch began at, and its records.
FETCHED_HEADER = "fetched"
SESSION_SECONDS = 6  # the least that brokers allow by default
REBALANCE_SECONDS = 20
# A fetch returns as soon as there are records, and each costs a millisecond or two. Its time-out only delays
# a seek, a rebalance, and a partition whose queue has room again. So it is short only for a while after
# those. A full queue of input does not count, since it holds seconds of work.
SHORT_POLL_SECONDS, POLL_SECONDS, HURRY_SECONDS = 0.1, 1.0, 2


class Owner(Protocol):
    """The worker, as its consumer sees it."""

    cluster: Cluster
    scheduler: Scheduler
    assignor: WeightedAssignor

    async def assigned(self, tps: set[PartitionId]) -> None: ...

    async def revoked(self) -> None: ...

    def report_expired(self, tp: PartitionId, first: int, end: int) -> None: ...

    def fail(self, error: BaseException) -> None: ...


class ConsumerThread(driver.AIOKafkaConsumerThread):
    """Seeks and fetches happen in one place here, so it knows exactly what each record follows."""

    owner: Owner
    copies: Copies
    follows: dict[PartitionId, int]
    hurry_until = 0.0

    def _create_worker_consumer(self, transport: Any) -> Any:
        return Reader(
            **self.owner.cluster.client_options() | {"metadata_max_age_ms": 10_000},
            group_id=self.owner.cluster.prefix,
            partition_assignment_strategy=[self.owner.assignor],
            isolation_level="read_committed",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            fetch_max_wait_ms=int(SHORT_POLL_SECONDS * 1000),
            max_partition_fetch_bytes=BATCH_BYTES // 2,  # room for one batch, once it is compressed
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=1000,
            rebalance_timeout_ms=REBALANCE_SECONDS * 1000,
        )

    async def _fetch_records(
        self,
        consumer: Any,
        active_partitions: set[TP],
        timeout: float | None = None,
        max_records: int | None = None,
    ) -> Any:
        scheduler, assignment = self.owner.scheduler, consumer.assignment()
        for tp, offset in (seeks := scheduler.take_seeks()).items():
            if tp in assignment:
                consumer.seek(aiokafka.TopicPartition(*tp), offset)
                self.follows[tp] = offset
        wanted: set[Any] = scheduler.fetchable() & self.follows.keys() & active_partitions
        inputs = {tp for tp, queue in scheduler.owned.items() if queue.rank == 0} & self.follows.keys()
        paused = not wanted or not self.consumer.flow_active
        if seeks or paused or assignment - wanted - inputs:
            self.hurry_until = time.monotonic() + HURRY_SECONDS
        seconds = SHORT_POLL_SECONDS if time.monotonic() < self.hurry_until else POLL_SECONDS
        consumer._fetcher._fetch_max_wait_ms = int(seconds * 1000)
        if paused:
            await asyncio.sleep(seconds)
            return {}
        follows = self.follows
        fetched: Any = await super()._fetch_records(consumer, wanted, seconds, max_records)
        if follows is not self.follows:
            return {}  # a rebalance came between, so these records are from no offset of ours
        positions = _positions(consumer, wanted - fetched.keys())
        for tp, records in list(fetched.items()):
            # Before a marker, records have been copied and not lost.
            if not is_marker(records[0]):
                await self._check_gap(consumer, tp, follows[tp], records[0].offset)
            if counted := await self.copies.counted(consumer, self._reached(tp, follows[tp]), records):
                fetched[tp] = [replace(counted[-1], headers=[(FETCHED_HEADER, (follows[tp], counted))])]
                follows[tp] = counted[-1].offset + 1
            else:
                del fetched[tp]
                scheduler.skip(tp, follows[tp], records[-1].offset + 1)
        for tp, position in positions.items():
            if position > follows[tp] and (queue := scheduler.owned.get(tp)) and queue.expected < position:
                await self._check_gap(consumer, tp, follows[tp], position)
                scheduler.skip(tp, follows[tp], position)
        return fetched

    async def _check_gap(self, consumer: Any, tp: PartitionId, expected: int, found: int) -> None:
        """Compaction and transactions leave harmless gaps. Retention leaves one that users must hear of."""
        if found < expected:
            self.owner.fail(lost_log(tp))
        elif found > expected:
            [first] = (await consumer.beginning_offsets([aiokafka.TopicPartition(*tp)])).values()
            if first > (reached := self._reached(tp, expected)):
                self.owner.report_expired(tp, reached, first)

    def _reached(self, tp: PartitionId, follows: int) -> int:
        """How far the queue has come, which is past its last record if it has skipped empty offsets."""
        queue = self.owner.scheduler.owned.get(tp)
        return max(follows, queue.expected if queue else 0)

    async def save_offsets(self, offsets: Mapping[PartitionId, tuple[int, str]]) -> None:
        consumer = self._ensure_consumer()
        await self.call_thread(consumer.commit, {aiokafka.TopicPartition(*p): n for p, n in offsets.items()})

    async def resume_heartbeats(self) -> None:
        await self.call_thread(self._ensure_consumer()._coordinator._start_heartbeat_task)

    async def leave_group(self) -> None:
        await self.call_thread(self._ensure_consumer()._coordinator.close)


def _positions(consumer: Any, tps: set[PartitionId]) -> dict[PartitionId, int]:
    assignment = consumer._subscription.subscription.assignment
    states = {tp: assignment.state_value(tp) for tp in tps}
    return {tp: state.position for tp, state in states.items() if state and state.has_valid_position}


def lost_log(tp: PartitionId) -> UserError:
    return UserError(
        f"Kafka has lost records of {tp[0]} that the state in Redis was built from. Keep Redis as it is: "
        "it may hold the only copy. Check that NEWSLOOM_KAFKA names the right cluster, or restore Kafka's "
        "data. Failing that, `newsloom export` still reads this state, and a new service can start beside "
        "it under another NEWSLOOM_PREFIX."
    )


class _NoOffsets(dict[TP, int | None]):
    """Replaces Faust's record of offsets read, which would make it drop the records after a seek back."""

    def __getitem__(self, key: TP) -> None:
        return None


class Consumer(driver.Consumer):
    _thread: ConsumerThread

    def _new_consumer_thread(self) -> ConsumerThread:
        self._read_offset = _NoOffsets()
        thread = ConsumerThread(self, loop=self.loop, beacon=self.beacon)
        thread.owner, thread.follows = self._owner, {}
        thread.copies = Copies(self._owner.cluster, self._owner.scheduler.order.stage.topics)
        return thread

    @property
    def _owner(self) -> Owner:
        assert isinstance(self.transport, Transport)
        return self.transport.owner

    @property
    def thread(self) -> ConsumerThread:
        return self._thread

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self._thread.follows = {}
        await self._owner.revoked()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        self._thread.follows = {}
        # aiokafka sends no heartbeat until this returns. With Redis slow or far, every session would run
        # out while the worker claims its partitions, and they would go round without end.
        await self._thread.resume_heartbeats()
        await self._owner.assigned(set(assigned))
        await super().on_partitions_assigned(assigned, generation_id)

    async def seek_to_committed(self) -> Mapping[TP, int]:
        """Faust calls this whenever it may have dropped records."""
        self._owner.scheduler.request_seeks(self.assignment())
        return {}

    async def verify_all_partitions_active(self) -> None:
        """Faust's check goes by its own commits, which are off. The worker has a watchdog instead."""


class Transport(driver.Transport):
    Consumer = Consumer
    owner: Owner
