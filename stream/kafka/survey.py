"""How far the service has come: Kafka's ends against the offsets in Redis."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from stream.agent import Stage, Topology
from stream.codec import decode, encode
from stream.engine import AgentStatus, Status, WorkerStatus
from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.lanes import Place
from stream.kafka.ledger import Ledger
from stream.kafka.store import RedisNotes, RedisStore
from stream.task import task_name

SILENT_SECONDS = 6  # after which a worker counts as gone
POLL_SECONDS = 0.05
LOSSES = "losses"  # the notes in which workers report input that Kafka no longer had


class _Heartbeat(Struct):
    worker: WorkerStatus
    at: int  # by Redis's clock, which all workers share


class Survey:
    def __init__(
        self, cluster: Cluster, topology: Topology, generation: str, store: RedisStore, broker: Broker
    ) -> None:
        self._cluster, self._topology, self._generation = cluster, topology, generation
        self._store, self._ledger, self._broker = store, Ledger(store, generation), broker

    async def status(self) -> Status:
        tasks = await self._tasks()
        # Redis before Kafka: a record on its way between two agents is then seen at one end or the other.
        states = self._ledger.states([name for places in tasks.values() for name in places])
        ends = await self._broker.end_offsets(place for places in tasks.values() for place in places.values())
        agents = []
        for stage, places in tasks.items():
            own = [(states[name], ends[place]) for name, place in places.items()]
            agents.append(
                AgentStatus(
                    stage.name,
                    lag=sum(abs(end - state.progress.offset) + state.unsent for state, end in own),
                    processed=sum(state.progress.processed for state, _ in own),
                    rejected=sum(state.progress.rejected for state, _ in own),
                    cpu_seconds=sum(state.cpu_seconds for state, _ in own),
                    latency_seconds=sum(state.latency_seconds for state, _ in own),
                )
            )
        workers = self.workers()
        running = {task for worker in workers for task in worker.tasks}
        idle = [stage.name for stage, places in tasks.items() if places.keys() - running]
        problems = [f"No worker is running {', '.join(idle)}."] if idle else []
        if not workers:
            problems = ["No worker is running. Start one with `newsloom up` or `newsloom worker`."]
        return Status.of(agents, workers, problems, list(RedisNotes(self._store, LOSSES).values()))

    async def settle(self, stages: Sequence[Stage]) -> None:
        """Wait until each stage in turn has passed on all that was there when its turn came."""
        tasks = await self._tasks()
        for stage in stages:
            ends = await self._broker.end_offsets(tasks[stage].values())
            targets = {name: ends[place] for name, place in tasks[stage].items()}
            while True:
                states = await asyncio.to_thread(self._ledger.states, list(targets))
                if all(states[name].sent_up_to >= end for name, end in targets.items()):
                    break
                await asyncio.sleep(POLL_SECONDS)

    def workers(self) -> list[WorkerStatus]:
        with self._store.connection() as client:
            now, stored = client.time()[0], client.hvals(self._store.key("workers"))
        beats = (decode(beat, _Heartbeat) for beat in stored)
        return sorted(
            (b.worker for b in beats if now - b.at <= SILENT_SECONDS), key=lambda w: (w.host, w.pid)
        )

    def beat(self, worker: WorkerStatus) -> None:
        """Say that this worker is alive, and strike off those that have long been silent."""
        key = self._store.key("workers")
        with self._store.connection() as client:
            now = client.time()[0]
            client.hset(key, _field(worker), encode(_Heartbeat(worker, now)))
            for name, beat in client.hgetall(key).items():
                if now - decode(beat, _Heartbeat).at > 10 * SILENT_SECONDS:
                    client.hdel(key, name)

    def retire(self, worker: WorkerStatus) -> None:
        with self._store.connection() as client:
            client.hdel(self._store.key("workers"), _field(worker))

    async def places(self, stage: Stage) -> dict[tuple[str, int], Place]:
        """Where Kafka has each partition of the stage's topics."""
        return self._places(stage, await self._broker.partition_counts())

    async def _tasks(self) -> dict[Stage, dict[str, Place]]:
        counts = await self._broker.partition_counts()
        return {
            stage: {task_name(stage.name, *at): place for at, place in self._places(stage, counts).items()}
            for stage in self._topology.stages
        }

    def _places(self, stage: Stage, counts: dict[str, int]) -> dict[tuple[str, int], Place]:
        names = {topic.name: self._cluster.topic_name(topic, self._generation) for topic in stage.topics}
        return {(topic, p): (name, p) for topic, name in names.items() for p in range(counts.get(name, 0))}


def _field(worker: WorkerStatus) -> str:
    return f"{worker.host}:{worker.pid}"
