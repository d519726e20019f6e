"""Talking to Kafka outside Faust: topics, offsets and producers."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, KafkaStorageError, TopicAlreadyExistsError, for_code

from stream.agent import Topology
from stream.errors import Unavailable, Unreachable
from stream.kafka.cluster import Cluster
from stream.kafka.topic_config import (
    BROKER_LIMIT_BYTES,
    IN_SYNC,
    SAFE_IN_SYNC,
    SAFE_REPLICAS,
    TopicConfigs,
    new_topic_config,
)
from stream.topics import Topic

CONNECT_SECONDS = 8
REQUEST_SECONDS = 15


class Broker:
    """Holds the Kafka clients, each of which starts when first needed."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._clients: dict[type, Any] = {}
        self._starting = asyncio.Lock()

    @asynccontextmanager
    async def within(self, seconds: float = REQUEST_SECONDS) -> AsyncIterator[None]:
        """Turns Kafka's errors, and its silence, into advice."""
        try:
            async with asyncio.timeout(seconds):
                yield
        except (KafkaError, OSError) as error:
            if isinstance(error, KafkaStorageError):
                raise Unavailable(
                    f"Kafka at {self._cluster.kafka} cannot write to its disk, which is probably full."
                ) from error
            cause = str(error) or f"no answer in {seconds:.0f} seconds"
            secured = "" if self._cluster.security == "PLAINTEXT" else " Check the TLS and SASL settings too."
            raise Unreachable(
                f"Cannot reach Kafka at {self._cluster.kafka} ({cause}). "
                f"{self._cluster.advice('NEWSLOOM_KAFKA')}{secured}"
            ) from error

    async def producer(self) -> Any:
        """Idempotent, so that its retries neither repeat nor reorder records."""
        return await self._client(
            AIOKafkaProducer,
            enable_idempotence=True,
            compression_type="lz4",
            max_batch_size=2**18,
            max_request_size=BROKER_LIMIT_BYTES,
        )

    async def admin(self) -> Any:
        return await self._client(AIOKafkaAdminClient)

    async def configs(self) -> TopicConfigs:
        return TopicConfigs(self._cluster, await self.admin())

    async def create_topics(
        self, topology: Topology, topics: Iterable[Topic[Any]], generation: str = ""
    ) -> None:
        """Create the topics that are missing, and wait until Kafka lists them."""
        admin, configs = await self.admin(), await self.configs()
        wanted = {self._cluster.topic_name(topic, generation): topic for topic in topics}
        async with self.within():
            if missing := wanted.keys() - set(await admin.list_topics()):
                replicas = await configs.replicas()
                in_sync = {IN_SYNC: str(SAFE_IN_SYNC)} if replicas >= SAFE_REPLICAS else {}
                new = [
                    NewTopic(
                        name,
                        topology.partitions_of(wanted[name]),
                        replicas,
                        topic_configs=new_topic_config(self._cluster, wanted[name]) | in_sync,
                    )
                    for name in missing
                ]
                for name, code, *message in (await admin.create_topics(new)).topic_errors:
                    if code not in (0, TopicAlreadyExistsError.errno):
                        reason = next(iter(message), None) or for_code(code).__name__
                        raise Unavailable(f"Kafka would not create the topic {name}: {reason}")
            while wanted.keys() - set(await admin.list_topics()):
                await asyncio.sleep(0.05)

    async def partition_counts(self) -> dict[str, int]:
        """The partition count of every topic. Asking for topics by name could make Kafka create them."""
        admin = await self.admin()
        async with self.within():
            return {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics()}

    async def end_offsets(self, partitions: Iterable[tuple[str, int]]) -> dict[tuple[str, int], int]:
        """An open transaction's records are not counted, since they cannot be read yet."""
        consumer = await self._client(AIOKafkaConsumer, isolation_level="read_committed")
        async with self.within():
            return dict(await consumer.end_offsets([TopicPartition(*tp) for tp in partitions]))

    async def start_offset(self, tp: tuple[str, int]) -> int:
        consumer = await self._client(AIOKafkaConsumer, isolation_level="read_committed")
        async with self.within():
            return int((await consumer.beginning_offsets([TopicPartition(*tp)]))[tp])

    async def read(self, tp: tuple[str, int], start: int, end: int) -> AsyncIterator[Any]:
        """The committed records from `start` up to `end`. It fails if they are deleted meanwhile."""
        partition, options = TopicPartition(*tp), self._cluster.client_options()
        consumer = AIOKafkaConsumer(**options, isolation_level="read_committed", auto_offset_reset="none")
        try:
            async with self.within():
                await consumer.start()
                consumer.assign([partition])
                consumer.seek(partition, start)
            while await consumer.position(partition) < end:
                records: list[Any] = []
                async with self.within():
                    while not records and await consumer.position(partition) < end:
                        records = (await consumer.getmany(timeout_ms=200)).get(partition, [])
                for record in records:
                    if record.offset < end:
                        yield record
        finally:
            await _stop(consumer)

    async def group_offsets(self) -> dict[tuple[str, int], tuple[int, str]]:
        """The offsets that workers have committed, each with its metadata."""
        admin = await self.admin()
        async with self.within():
            while True:
                try:
                    offsets = await admin.list_consumer_group_offsets(self._cluster.prefix)
                    return {tp: (saved.offset, saved.metadata) for tp, saved in offsets.items()}
                except KafkaError as error:
                    if not error.retriable:  # a new broker takes a moment to have a coordinator
                        raise
                    await asyncio.sleep(0.2)

    async def close(self) -> None:
        clients, self._clients = self._clients, {}
        await asyncio.gather(*map(_stop, clients.values()))

    async def _client(self, kind: type, **options: Any) -> Any:
        async with self._starting:
            if kind not in self._clients:
                client = kind(**self._cluster.client_options(), **options)
                try:
                    async with self.within(CONNECT_SECONDS):
                        await client.start()
                except Unavailable:
                    await _stop(client)
                    raise
                self._clients[kind] = client
        return self._clients[kind]


async def _stop(client: Any) -> None:
    # A producer would wait for ever to flush to a broker that is gone.
    stopping = client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop()
    await asyncio.wait([asyncio.ensure_future(stopping)], timeout=2)
