"""The Kafka engine's client side, through which commands and the HTTP server publish and read."""

import asyncio
import logging
import sys
import threading
import time
from collections.abc import Coroutine, Iterable, MutableMapping
from typing import TYPE_CHECKING, Any, TypeVar

from stream.agent import Topology
from stream.engine import Status
from stream.errors import Unavailable, UserError
from stream.kafka.cluster import SEND_SECONDS, Cluster
from stream.kafka.generation import Generation, read_generation
from stream.kafka.headers import input_headers
from stream.kafka.lease import take_lease
from stream.kafka.store import WARNINGS, RedisNotes, RedisStore
from stream.kafka.topic_config import record_limit
from stream.topics import Input
from stream.view import View

if TYPE_CHECKING:
    from stream.kafka.broker import Broker
    from stream.kafka.monitor import Monitor

T = TypeVar("T")
CHUNK_RECORDS, CHUNK_BYTES = 2000, 4_000_000  # sent before waiting for their acknowledgements
TOPIC_CHECK_SECONDS = 300  # `status` is polled, and the topics' configuration seldom changes


class KafkaEngine:
    """Kafka's clients run on an event loop of its own, so that any thread may call it."""

    def __init__(self, cluster: Cluster, topology: Topology) -> None:
        logging.getLogger("aiokafka").addHandler(logging.NullHandler())  # we report its errors ourselves
        self._cluster, self._topology = cluster, topology
        self._store, self._lock = RedisStore(cluster), threading.Lock()
        self._opened: Broker | None = None
        self._topics = topology.topics
        self._topics_exist = False
        self._weak: list[str] = []
        self._weak_until = -float("inf")
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    @property
    def view(self) -> View:
        single = {stage.name for stage in self._topology.stages if not stage.topics[0].partitioned}
        return View(self._store, self._generation().partitions, single)

    @property
    def generation(self) -> str:
        return self._generation().id

    def send(self, inputs: Iterable[Input]) -> None:
        self._run(self._create_input_topics())
        receipts: list[asyncio.Future[Any]] = []
        size = 0
        try:
            # Each goes to the producer at once, since the next may be long in coming.
            for record in inputs:
                receipts.append(self._run(self._hand_over(record)))
                size += len(record.value)
                if len(receipts) >= CHUNK_RECORDS or size >= CHUNK_BYTES:
                    waiting, receipts, size = receipts, [], 0
                    self._run(self._acknowledged(waiting))
        finally:
            self._run(self._acknowledged(receipts))

    def settle(self, timeout: float) -> bool:
        try:
            self._run(asyncio.wait_for(self._monitor().settle(self._topology.stages), timeout))
        except TimeoutError:
            return False
        return True

    def status(self) -> Status:
        status = self._run(self._monitor().status())
        status.warnings = [*self.notes(WARNINGS).values(), *self._run(self._weaknesses(self.generation))]
        return status

    def notes(self, name: str) -> MutableMapping[str, str]:
        return RedisNotes(self._store, name)

    def lease(self, name: str, holder: str, seconds: float) -> bool:
        return take_lease(self._store, name, holder, seconds)

    def close(self) -> None:
        if sys.is_finalizing():  # a client was left open, and the loop's thread has stopped for good
            return
        if self._opened:
            self._run(self._opened.close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._store.close()

    def _generation(self) -> Generation:
        if generation := read_generation(self._store):
            return generation
        raise Unavailable(
            f"Redis at {self._cluster.redis_address} holds no state under the prefix {self._cluster.prefix}. "
            "Start the service with `newsloom up`, or a worker with `newsloom worker`."
        )

    @property
    def _broker(self) -> "Broker":
        """Most commands read only Redis, and importing aiokafka would take an eighth of their time."""
        from stream.kafka.broker import Broker

        with self._lock:
            self._opened = self._opened or Broker(self._cluster)
            return self._opened

    def _monitor(self) -> "Monitor":
        from stream.kafka.monitor import Monitor

        return Monitor(self._cluster, self._topology, self.generation, self._store, self._broker)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _weaknesses(self, generation: str) -> list[str]:
        if time.monotonic() >= self._weak_until:
            try:
                found = await self._broker.weaknesses(await self._broker.specs(self._topology, generation))
            except UserError as error:  # the rest of the status is still worth showing
                return [str(error)]
            self._weak, self._weak_until = list(map(str, found)), time.monotonic() + TOPIC_CHECK_SECONDS
        return self._weak

    async def _create_input_topics(self) -> None:
        """So that users can publish before any worker has run."""
        if not self._topics_exist:
            specs = await self._broker.specs(self._topology)
            await self._broker.create_topics([spec for spec in specs if spec.is_input])
            self._topics_exist = True

    async def _hand_over(self, record: Input) -> asyncio.Future[Any]:
        topic = self._topics[record.topic]
        name = self._cluster.topic_name(topic, "" if topic.public else self.generation)
        if len(record.value) > (most := record_limit([(await self._broker.message_limits([name]))[name]])):
            raise UserError(
                f"{record.sender or 'A record'} has {len(record.value):,} bytes, more than Kafka takes "
                f"({most:,}). The records before it were sent. "
                "Remove it and publish again: repeats count once."
            )
        producer = await self._broker.producer()
        async with self._broker.within(SEND_SECONDS):
            receipt: asyncio.Future[Any] = await producer.send(
                name,
                record.value,
                key=record.key.encode(errors="replace") or None,
                partition=record.partition if topic.partitioned else 0,
                headers=input_headers(record),
            )
        return receipt

    async def _acknowledged(self, receipts: list[asyncio.Future[Any]]) -> None:
        async with self._broker.within(SEND_SECONDS):
            await asyncio.shield(asyncio.gather(*receipts))
