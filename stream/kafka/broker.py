"""Talking to Kafka outside Faust: topics, offsets and producers."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import TopicPartition, errors
from aiokafka.errors import KafkaError

from stream.agent import Topology
from stream.errors import Unavailable, Unreachable
from stream.findings import Finding
from stream.kafka.clients import BATCH_BYTES, Admin, OffsetReader, Producer, Reader
from stream.kafka.cluster import SET_UP_SECONDS, Cluster
from stream.kafka.credentials import NoToken
from stream.kafka.topic_admin import ASK_ADMINISTRATOR, TopicAdmin
from stream.kafka.topic_checks import weak_replication, wrong_configuration
from stream.kafka.topic_config import TopicSpec, message_limit, topic_specs

CONNECT_SECONDS = 8
REQUEST_SECONDS = 15
_FORBIDDEN = (
    errors.TopicAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
)


class Broker:
    """Holds the Kafka clients, each of which starts when first needed."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._clients: dict[type, Any] = {}
        self._starting = asyncio.Lock()
        self._limits: dict[str, int] = {}

    @asynccontextmanager
    async def within(self, seconds: float = REQUEST_SECONDS) -> AsyncIterator[None]:
        """Turns Kafka's errors, and its silence, into advice."""
        try:
            async with asyncio.timeout(seconds):
                yield
        except (KafkaError, OSError) as error:
            raise self.explained(error, seconds) from error

    def explained(self, error: KafkaError | OSError, seconds: float = REQUEST_SECONDS) -> Unavailable:
        where = f"Kafka at {self._cluster.kafka}"
        if isinstance(error, NoToken):
            return Unreachable(str(error))
        if isinstance(error, errors.KafkaStorageError):
            return Unavailable(f"{where} cannot write to its disk, which is probably full.")
        if isinstance(error, _FORBIDDEN):
            return Unavailable(f"{where} denies a right that is needed ({error}). {ASK_ADMINISTRATOR}")
        if isinstance(error, errors.MessageSizeTooLargeError | errors.RecordListTooLargeError):
            return Unavailable(
                f"{where} refused a record as too large. Raise max.message.bytes on the topics, and let "
                "NEWSLOOM_KAFKA_MESSAGE_BYTES be no more than that."
            )
        cause = str(error) or f"no answer in {seconds:.0f} seconds"
        secured = "" if self._cluster.security == "PLAINTEXT" else " Check the TLS and SASL settings too."
        return Unreachable(
            f"Cannot reach {where} ({cause}). {self._cluster.advice('NEWSLOOM_KAFKA')}{secured}"
        )

    async def producer(self) -> Any:
        """Idempotent, so that its retries neither repeat nor reorder records."""
        if Producer in self._clients:
            return self._clients[Producer]
        limits = (await self.message_limits()).values() or [message_limit(self._cluster, None)]
        return await self._client(
            Producer,
            enable_idempotence=True,
            compression_type=None if self._cluster.compression == "none" else self._cluster.compression,
            max_batch_size=min(BATCH_BYTES, min(limits) // 2),
            max_request_size=max(limits),
        )

    async def message_limits(self, needed: Collection[str] = ()) -> dict[str, int]:
        """The largest message of each topic. Kafka is asked again only if one that is `needed` is new."""
        if not self._limits or any(name not in self._limits for name in needed):
            topics = await self.topics()
            async with self.within():
                names = await topics.partitions()
                found = await topics.describe(names)
            self._limits = {name: message_limit(self._cluster, found.get(name)) for name in (*names, *needed)}
        return self._limits

    async def admin(self) -> Any:
        return await self._client(Admin)

    async def topics(self) -> TopicAdmin:
        return TopicAdmin(self._cluster, await self.admin())

    async def specs(self, topology: Topology, generation: str = "") -> list[TopicSpec]:
        """The service's topics, as they would be created on this cluster."""
        topics = await self.topics()
        async with self.within():
            return topic_specs(self._cluster, topology, generation, await topics.replicas())

    async def create_topics(self, specs: Collection[TopicSpec], *, validate_only: bool = False) -> None:
        """Create the topics that are missing, and wait until Kafka lists them."""
        topics, present = await self.topics(), await self.partition_counts()
        if missing := [spec for spec in specs if spec.name not in present]:
            async with self.within(SET_UP_SECONDS):
                await topics.create(missing, validate_only=validate_only)
                while not validate_only and {s.name for s in missing} - (await topics.partitions()).keys():
                    await asyncio.sleep(0.05)

    async def add_partitions(self, specs: Collection[TopicSpec], *, validate_only: bool = False) -> None:
        """Give each topic at least its number of partitions, and wait until Kafka lists them."""
        topics, counts = await self.topics(), await self.partition_counts()
        if short := {spec.name: spec.partitions for spec in specs if counts[spec.name] < spec.partitions}:
            async with self.within(SET_UP_SECONDS):
                await topics.add_partitions(short, validate_only=validate_only)
                while not validate_only and any(counts[name] < count for name, count in short.items()):
                    await asyncio.sleep(0.05)
                    counts = await self.partition_counts()

    async def weaknesses(self, specs: Collection[TopicSpec]) -> list[Finding]:
        """Of those topics that exist."""
        topics = await self.topics()
        async with self.within():
            partitions = await topics.partitions()
            present = [spec for spec in specs if spec.name in partitions]
            found = await topics.describe([spec.name for spec in present])
        replicas = {n: min((len(p["replicas"]) for p in own), default=0) for n, own in partitions.items()}
        return [
            *weak_replication(present, replicas, found),
            *wrong_configuration(self._cluster, present, found),
        ]

    async def partition_counts(self) -> dict[str, int]:
        topics = await self.topics()
        async with self.within():
            return {name: len(partitions) for name, partitions in (await topics.partitions()).items()}

    async def end_offsets(self, partitions: Iterable[tuple[str, int]]) -> dict[tuple[str, int], int]:
        """An open transaction's records are not counted, since they cannot be read yet."""
        consumer = await self._client(OffsetReader, isolation_level="read_committed")
        async with self.within():
            return dict(await consumer.end_offsets([TopicPartition(*tp) for tp in partitions]))

    async def start_offset(self, tp: tuple[str, int]) -> int:
        consumer = await self._client(OffsetReader, isolation_level="read_committed")
        async with self.within():
            return int((await consumer.beginning_offsets([TopicPartition(*tp)]))[tp])

    async def read(self, tp: tuple[str, int], start: int, end: int) -> AsyncIterator[Any]:
        """The committed records from `start` up to `end`. It fails if they are deleted meanwhile."""
        partition, options = TopicPartition(*tp), self._cluster.client_options()
        consumer = Reader(**options, isolation_level="read_committed", auto_offset_reset="none")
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
                        # aiokafka would hide why there is no token.
                        if tokens := self._cluster.security_options.get("sasl_oauth_token_provider"):
                            await tokens.token()
                        await client.start()
                except Unavailable:
                    await _stop(client)
                    raise
                self._clients[kind] = client
        return self._clients[kind]


async def _stop(client: Any) -> None:
    # A producer would wait for ever to flush to a broker that is gone.
    stopping = client.close() if isinstance(client, Admin) else client.stop()
    await asyncio.wait([asyncio.ensure_future(stopping)], timeout=2)
