"""Reports lag and live workers, by comparing Kafka's end offsets with the offsets committed in Redis."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from stream.agent import Stage, Topology
from stream.codec import decode, encode
from stream.engine import AgentStatus, Status, WorkerStatus
from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.scheduler import PartitionId
from stream.kafka.store import RedisNotes, RedisStore
from stream.kafka.task_store import TaskStore
from stream.task import task_name
from stream.view import View

SILENT_SECONDS = 6  # after which a worker counts as gone
POLL_SECONDS, LONGEST_POLL_SECONDS = 0.05, 0.5
LOSSES = "losses"  # the notes in which workers report input that Kafka no longer had


class _Heartbeat(Struct):
    worker: WorkerStatus
    at: int  # by Redis's clock, which all workers share


class Monitor:
    def __init__(
        self, cluster: Cluster, topology: Topology, generation: str, store: RedisStore, broker: Broker
    ) -> None:
        self._cluster, self._topology, self._generation = cluster, topology, generation
        self._store, self._task_store, self._broker = store, TaskStore(store, generation), broker

    async def status(self) -> Status:
        tasks = await self._tasks()
        # Redis before Kafka: a record on its way between two agents is then seen at one end or the other.
        states = self._task_store.states([name for tps in tasks.values() for name in tps])
        ends = await self._broker.end_offsets(tp for tps in tasks.values() for tp in tps.values())
        agents, view = [], View(self._store, self._topology.partitions)
        for stage, tps in tasks.items():
            own = [(states[name], ends[tp]) for name, tp in tps.items()]
            agents.append(
                AgentStatus(
                    stage.name,
                    lag=sum(abs(end - state.progress.offset) + state.unsent for state, end in own)
                    + sum(map(view.count, stage.backlog)),
                    processed=sum(state.progress.processed for state, _ in own),
                    rejected=sum(state.progress.rejected for state, _ in own),
                    cpu_seconds=sum(state.cpu_seconds for state, _ in own),
                    latency_seconds=sum(state.latency_seconds for state, _ in own),
                )
            )
        workers = self.workers()
        running = {task for worker in workers for task in worker.tasks}
        idle = [stage.name for stage, tps in tasks.items() if tps.keys() - running]
        problems = [f"No worker is running {', '.join(idle)}."] if idle else []
        if not workers:
            problems = ["No worker is running. Start one with `newsloom up` or `newsloom worker`."]
        return Status.of(agents, workers, problems, list(RedisNotes(self._store, LOSSES).values()))

    async def settle(self, stages: Sequence[Stage]) -> None:
        """Wait until each stage in turn has passed on all that was there when its turn came."""
        tasks = await self._tasks()
        for stage in stages:
            # The first worker may still be creating the topics. A stage without one is not yet done.
            while not tasks[stage]:
                await asyncio.sleep(POLL_SECONDS)
                tasks = await self._tasks()
            ends = await self._broker.end_offsets(tasks[stage].values())
            targets = {name: ends[tp] for name, tp in tasks[stage].items()}
            pause = POLL_SECONDS
            while True:
                states = await asyncio.to_thread(self._task_store.states, list(targets))
                if all(states[name].sent_up_to >= end for name, end in targets.items()):
                    break
                await asyncio.sleep(pause)
                pause = min(pause * 1.2, LONGEST_POLL_SECONDS)

    def workers(self) -> list[WorkerStatus]:
        with self._store.connection() as client:
            now, stored = client.time()[0], client.hvals(self._store.key("workers"))
        heartbeats = (decode(heartbeat, _Heartbeat) for heartbeat in stored)
        return sorted(
            (b.worker for b in heartbeats if now - b.at <= SILENT_SECONDS), key=lambda w: (w.host, w.pid)
        )

    def heartbeat(self, worker: WorkerStatus) -> None:
        """Say that this worker is alive, and remove those that have long been silent."""
        key = self._store.key("workers")
        with self._store.connection() as client:
            now = client.time()[0]
            client.hset(key, _field(worker), encode(_Heartbeat(worker, now)))
            for name, heartbeat in client.hgetall(key).items():
                if now - decode(heartbeat, _Heartbeat).at > 10 * SILENT_SECONDS:
                    client.hdel(key, name)

    def deregister(self, worker: WorkerStatus) -> None:
        with self._store.connection() as client:
            client.hdel(self._store.key("workers"), _field(worker))

    async def partitions_of(self, stage: Stage) -> dict[tuple[str, int], PartitionId]:
        """The stage's partitions: from a topic's short name and a number, to the partition in Kafka."""
        return self._tps(stage, await self._broker.partition_counts())

    async def _tasks(self) -> dict[Stage, dict[str, PartitionId]]:
        counts = await self._broker.partition_counts()
        return {
            stage: {task_name(stage.name, *at): tp for at, tp in self._tps(stage, counts).items()}
            for stage in self._topology.stages
        }

    def _tps(self, stage: Stage, counts: dict[str, int]) -> dict[tuple[str, int], PartitionId]:
        names = {topic.name: self._cluster.topic_name(topic, self._generation) for topic in stage.topics}
        return {(topic, p): (name, p) for topic, name in names.items() for p in range(counts.get(name, 0))}


def _field(worker: WorkerStatus) -> str:
    return f"{worker.host}:{worker.pid}"
