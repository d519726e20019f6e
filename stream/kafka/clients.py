"""aiokafka's clients, made to bear what managed services do. They override private parts of aiokafka."""

import asyncio
import random
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaConnectionError, NodeNotReadyError

BATCH_BYTES = 2**20  # before compression; each batch sets off a fetch, and a commit of the next agent
FRAMING_BYTES = 400  # a record's headers, and at worst a batch and a topic's name of its own
# An idle consumer looks for work this often, in case aiokafka has missed an event. By default it is 200.
FETCHER_WAKE_MS = 1000


class Admin(AIOKafkaAdminClient):  # type: ignore[misc]
    """Repeats a request once if its connection closes, as an idle one or one whose token has expired does."""

    async def _send_request(self, request: Any, node_id: int | None = None) -> Any:
        """One that any broker can answer goes to each in turn, since aiokafka may pick one that is down."""
        nodes = [each.nodeId for each in self._client.cluster.brokers()] if node_id is None else []
        *first, last = (random.sample(nodes, len(nodes)) or [node_id]) * 2
        for node in first:
            with suppress(KafkaConnectionError, NodeNotReadyError):
                return await super()._send_request(request, node)
        return await super()._send_request(request, last)

    async def _send_to_controller(self, request: Any) -> Any:
        try:
            return await super()._send_to_controller(request)
        except KafkaConnectionError:
            return await super()._send_to_controller(request)


class Reader(AIOKafkaConsumer):  # type: ignore[misc]
    """Sends its next fetch as soon as the last has ended.

    aiokafka's fetcher may wake just after a fetch has ended, and before its broker is marked as free.
    It then sends nothing until its next time-out. So marking a broker as free wakes the fetcher here.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(consumer_timeout_ms=FETCHER_WAKE_MS, **options)

    async def start(self) -> None:
        await super().start()
        self._fetcher._in_flight = _BusyBrokers(self._fetcher)


class _BusyBrokers(set[int]):
    def __init__(self, fetcher: Any) -> None:
        super().__init__(fetcher._in_flight)
        self._fetcher = fetcher

    def discard(self, node: Any) -> None:
        super().discard(node)
        self._fetcher._notify(self._fetcher._wait_consume_future)


class OffsetReader(Reader):
    """Looks up all its topics at once. aiokafka finds one at a time, and pauses for 0.1 s after each."""

    async def end_offsets(self, partitions: list[Any]) -> Any:
        await asyncio.gather(*map(self._client.add_topic, {each.topic for each in partitions}))
        return await super().end_offsets(partitions)


class Producer(AIOKafkaProducer):  # type: ignore[misc]
    """Keeps each request within `max_request_size`. aiokafka checks only single records against it."""

    def __init__(self, *, max_request_size: int, **options: Any) -> None:
        super().__init__(max_request_size=max_request_size, **options)
        self._limit, self._unflushed, self._turn = max_request_size, 0, asyncio.Lock()

    async def send(
        self, topic: str, value: bytes | None, key: bytes | None = None, *more: Any, **options: Any
    ) -> Any:
        size = len(value or b"") + len(key or b"") + FRAMING_BYTES
        async with self._turn:
            if self._unflushed + size > self._limit:
                await self.flush()
                self._unflushed = 0
            self._unflushed += size
            return await super().send(topic, value, key, *more, **options)
