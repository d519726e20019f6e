"""Raises the number of partitions of a service whose workers are stopped.

1. It claims every task, which shuts out any worker that has only stalled.
2. It sends the outboxes, and runs the agents on the records that were addressed to the old partitions.
3. It writes the rows of the new partitions beside the tables, and adds partitions to the topics.
4. One Redis transaction swaps those rows in and stores the new number, unless a task has another owner.

Until then it has only done what a worker would do, so it may be killed at any moment.
"""

import asyncio
import dataclasses
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress

import redis
from msgspec.structs import replace

from stream.agent import Stage, Topology
from stream.codec import decode, encode
from stream.errors import Unavailable, UserError
from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.generation import (
    FORMAT,
    Generation,
    fitted,
    partitions_in_use,
    read_generation,
    unused_generations,
)
from stream.kafka.headers import message_of
from stream.kafka.monitor import SILENT_SECONDS, Monitor
from stream.kafka.relay import Relay
from stream.kafka.reports import Raised
from stream.kafka.scheduler import BATCH_BYTES, BATCH_RECORDS
from stream.kafka.staging import Staging, discard_staged
from stream.kafka.store import RedisStore
from stream.kafka.task_store import Fenced, OutboxBatch, TaskCommit, TaskStore
from stream.kafka.topic_config import TopicSpec
from stream.placement import PARTITION_NOTES, placed
from stream.task import Commit, Progress, Superseded, Task, task_name
from stream.topics import Message
from stream.view import View

INTERRUPTED = (
    "A worker or another command took over, so the partitions were not raised. Stop it, and try again."
)
CATCHING_UP = (
    "The service is still repeating work that Redis lost, so the partitions were not raised. "
    "Start the workers, run `newsloom status --wait 600`, stop them, and try again."
)


async def raise_partitions(
    cluster: Cluster, topology: Topology, count: int, report: Callable[[str], None] = lambda step: None
) -> Raised:
    store, broker = RedisStore(cluster, timeout=60, pinned=True), Broker(cluster)
    try:
        if not (generation := read_generation(store)):
            raise UserError("There is no state yet. Set NEWSLOOM_PARTITIONS before the first start.")
        if generation.format < FORMAT:
            raise UserError("The state is from an earlier release. Start the service once, to upgrade it.")
        if count < (least := await partitions_in_use(cluster, topology, generation, broker)):
            raise UserError(f"The service has {least} partitions, and Kafka cannot lower their number.")
        if count == generation.partitions:
            return Raised(count, count)
        topology = await fitted(cluster, topology, generation, broker)
        return await _Repartition(cluster, topology, generation, store, broker).run(count, report)
    except Fenced as error:
        raise Unavailable(INTERRUPTED) from error
    finally:
        await broker.close()
        store.close()


class _Repartition:
    def __init__(
        self, cluster: Cluster, topology: Topology, generation: Generation, store: RedisStore, broker: Broker
    ) -> None:
        self._cluster, self._topology, self._generation = cluster, topology, generation
        self._store, self._broker, self._task_store = store, broker, TaskStore(store, generation.id)
        self._names = {name: cluster.topic_name(t, generation.id) for name, t in topology.topics.items()}
        # The records and rows of the other stages can stay where they are.
        self._moving = [s for s in topology.stages[1:] if s.topics[0].partitioned and s.placements]
        self._owner, self._progress = uuid.uuid4().hex, dict[str, Progress]()
        self._places: dict[str, tuple[Stage, int]] = {}  # of each task

    async def run(self, count: int, report: Callable[[str], None]) -> Raised:
        await self._require_no_workers()
        raised = dataclasses.replace(self._topology, partitions=count)
        specs, spare = await self._broker.specs(raised, self._generation.id), await self._spare(raised)
        await self._broker.create_topics(specs)  # those of an analysis that no worker has run yet
        specs += spare
        await self._broker.add_partitions(specs, validate_only=True)
        report("Finishing the work in hand ...")
        await self._send(await self._claim(count))
        await self._supersede_lost_work()
        for stage in self._moving:
            for partition in range(count):
                await self._work_off(stage, partition)
        report("Moving the rows ...")
        staging, replaced, rows = Staging(self._store, self._owner), list[str](), 0
        try:
            for stage in self._moving:
                tables, written = self._stage_rows(stage, count, staging)
                replaced, rows = replaced + tables, rows + written
            report("Adding partitions to the topics ...")
            await self._broker.add_partitions(specs)
            self._switch(count, staging, replaced)
        except BaseException:
            with suppress(Unavailable):
                discard_staged(self._store)
            raise
        return Raised(self._generation.partitions, count, rows)

    async def _spare(self, raised: Topology) -> list[TopicSpec]:
        """A rebuild takes these topics, and could not start if they had too few partitions."""
        present, specs = await self._broker.partition_counts(), []
        for id in await unused_generations(self._cluster, self._broker):
            specs += await self._broker.specs(raised, id)
        return [spec for spec in specs if spec.name in present]

    async def _require_no_workers(self) -> None:
        monitor = Monitor(self._cluster, self._topology, self._generation.id, self._store, self._broker)
        deadline = time.monotonic() + SILENT_SECONDS + 1  # a killed worker is listed for that long
        while workers := monitor.workers():
            if time.monotonic() > deadline:
                listed = ", ".join(f"{worker.pid} on {worker.host}" for worker in workers)
                raise UserError(
                    f"Workers are running ({listed}). Stop them, or `newsloom up`, and try again."
                )
            await asyncio.sleep(0.2)

    async def _claim(self, count: int) -> list[OutboxBatch]:
        """Claim the present and the future tasks, and give what their outboxes hold."""
        counts, unsent = await self._broker.partition_counts(), []
        for stage in self._topology.stages:
            for topic in stage.topics:
                for partition in range(max(counts[self._names[topic.name]], count * topic.partitioned)):
                    name = task_name(stage.name, topic.name, partition)
                    self._progress[name], batches = self._task_store.claim(name, self._owner)
                    self._places[name] = stage, partition
                    unsent += batches
        return unsent

    async def _supersede_lost_work(self) -> None:
        """Have each task drop the outputs of any commits that Redis has lost, as after a restore.

        Their senders will make them again for the new partitions. The repeats then have other origins,
        so the usual check would not know them.
        """
        first, counts = self._topology.stages[0], await self._broker.partition_counts()
        tps = {n: (self._names[s.topics[0].name], p) for n, (s, p) in self._places.items() if s is not first}
        ends = await self._broker.end_offsets(tp for tp in tps.values() if tp[1] < counts[tp[0]])
        used = await partitions_in_use(self._cluster, self._topology, self._generation, self._broker)
        commits = []
        for name, tp in tps.items():
            before, (stage, partition) = self._progress[name], self._places[name]
            # What the first stage sends to a topic of one partition does not depend on their number.
            senders = {
                sender: progress.offset
                for sender, progress in self._progress.items()
                if stage.topics[0].partitioned or self._places[sender][0] is not first
            }
            marks = before.high_water_marks
            is_ahead = any(marks[sender][0] >= senders[sender] for sender in marks.keys() & senders)
            if is_ahead and used == self._generation.partitions:  # or else no worker would start
                raise UserError(CATCHING_UP)
            if before.offset < (end := ends.get(tp, 0)):
                after = replace(before, superseded=[*before.superseded, Superseded(end, senders)])
                commits.append(TaskCommit(name, partition, self._owner, Commit(before, after, {}, [], 0, 0)))
        self._task_store.commit(commits)  # all at once, since one task's repeats are the next one's input
        self._progress |= {each.task: each.commit.after for each in commits}

    async def _send(self, batches: Sequence[OutboxBatch]) -> None:
        if not batches:
            return
        relay = Relay(self._broker, self._task_store, self._topology, self._names)

        async def hand_over() -> None:
            for batch in batches:
                await asyncio.to_thread(relay.add, batch)
            await relay.drained()

        jobs = [asyncio.create_task(job) for job in (relay.run(), hand_over())]
        done, running = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
        for job in running:
            job.cancel()
        for job in done:
            job.result()

    async def _work_off(self, stage: Stage, partition: int) -> None:
        topic = stage.topics[0].name
        tp, name = (self._names[topic], partition), task_name(stage.name, topic, partition)
        if partition >= (await self._broker.partition_counts())[tp[0]]:
            return
        start, end = self._progress[name].offset, (await self._broker.end_offsets([tp]))[tp]
        if start == end:
            return
        if not await self._broker.start_offset(tp) <= start < end:
            raise UserError(
                f"Kafka no longer has all the records of {tp[0]}. Start a worker, which says more."
            )
        task = Task(self._topology, stage, partition, self._store, self._progress[name])
        batch, size = list[Message](), 0

        async def process() -> None:
            for commit in task.run(batch):
                await self._send(self._commit(name, partition, commit))
            batch.clear()

        async for record in self._broker.read(tp, start, end):
            batch.append(message_of(record, topic))
            size += len(batch[-1].value)
            if len(batch) >= BATCH_RECORDS or size >= BATCH_BYTES:
                size = 0
                await process()
        await process()
        self._commit(name, partition, task.skip_to(end))

    def _commit(self, name: str, partition: int, commit: Commit) -> list[OutboxBatch]:
        batches = self._task_store.commit([TaskCommit(name, partition, self._owner, commit)])
        self._progress[name] = commit.after
        return [batch for batch in batches if batch.outputs]

    def _stage_rows(self, stage: Stage, count: int, staging: Staging) -> tuple[list[str], int]:
        """Give the names of the stage's tables, and the number of rows written."""
        assert stage.placements
        old, tables, written, last = self._generation.partitions, list[str](), 0, 0
        for placement in stage.placements(View(self._store, old)):
            tables += [placement.table.name, *placement.beside]
            for table, partition, rows in placed(placement, self._store, old, count):
                staging.write(table, partition, rows)
                written, last = written + len(rows), max([last, *(row[0] for _, row in rows if row)])
        for partition in range(count):  # so that each task's next write is newer than all its rows
            before = self._progress[name := task_name(stage.name, stage.topics[0].name, partition)]
            after = replace(before, writes=max(before.writes, last))
            self._commit(name, partition, Commit(before, after, {}, [], 0, 0))
        return tables, written

    def _switch(self, count: int, staging: Staging, tables: list[str]) -> None:
        store, old = self._store, range(self._generation.partitions)
        key, tasks = store.key("generation"), [store.key("task", name) for name in self._progress]
        with store.connection() as client, client.pipeline() as transaction:
            transaction.watch(key, staging.key, *tasks)
            owners = {transaction.hget(task, "owner") for task in tasks}
            unchanged = decode(transaction.get(key) or b"null", Generation | None) == self._generation
            if owners != {self._owner.encode()} or not unchanged or not staging.is_whole(transaction):
                raise Fenced
            transaction.multi()
            staging.swap_in(transaction, ((table, partition) for table in tables for partition in old))
            transaction.unlink(store.key("notes", "changelogs"))  # so each is compared with its table
            transaction.hsetnx(store.key("notes", PARTITION_NOTES), "first", len(old))
            transaction.set(key, encode(replace(self._generation, partitions=count)))
            try:
                transaction.execute()
            except redis.WatchError as error:
                raise Unavailable(
                    "A worker started, or the connection to Redis broke. Run the command again."
                ) from error
        store.write("HSET", tasks[0], "owner", "")  # returns once the replicas have all that came before
