"""Sends committed outputs to Kafka in order, then removes them from their outboxes."""

import asyncio
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from aiokafka.codec import lz4_encode

from stream.codec import encode
from stream.kafka.broker import Broker
from stream.kafka.outbox import in_parts
from stream.kafka.task_store import OutboxBatch, TaskStore
from stream.topics import NULL, Output

ORIGIN_HEADER, REPLAYED_HEADER, SENDER_HEADER = "origin", "replayed", "sender"
# Past either limit the agents wait, so that an outbox stays small while Kafka is slow or away.
MAX_BATCHES, MAX_UNSENT_BYTES = 64, 64 * 2**20
# Less than the producer's own time-out, after which it could drop one record and send the next.
SEND_SECONDS = 25
# aiokafka has no option for the level. Its own, 9, takes eight times the CPU to save a sixth of the bytes.
lz4_encode.__defaults__ = (1,)


class Record(NamedTuple):
    tp: tuple[str, int]  # a Kafka topic and partition
    key: bytes
    value: bytes
    headers: Sequence[tuple[str, bytes]] = ()


class Relay:
    def __init__(self, broker: Broker, task_store: TaskStore, topic_names: Mapping[str, str]) -> None:
        self._broker, self._task_store, self._topic_names = broker, task_store, topic_names
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[OutboxBatch] = asyncio.Queue()
        self._unsent: list[int] = []  # the bytes of each batch
        self._room = threading.Condition()
        self.sending = asyncio.Lock()  # while another holds it, no outbox is sent
        self.sent: Counter[tuple[str, int]] = Counter()  # the records that each partition has acknowledged

    def add(self, batch: OutboxBatch) -> None:
        """Queue a batch for sending. It may block, so never call it on the event loop."""
        with self._room:
            self._room.wait_for(
                lambda: len(self._unsent) < MAX_BATCHES and sum(self._unsent) < MAX_UNSENT_BYTES
            )
            self._unsent.append(sum(len(output.value) for output in batch.outputs))
            self._loop.call_soon_threadsafe(self._queue.put_nowait, batch)

    async def drained(self) -> None:
        await self._queue.join()

    async def run(self) -> None:
        await self._broker.producer()
        while True:
            batches = [await self._queue.get()]
            batches += (self._queue.get_nowait() for _ in range(self._queue.qsize()))
            async with self.sending:
                await self.send(
                    self._record(output)
                    for batch in batches
                    for output in batch.outputs
                    if output.topic in self._topic_names  # its agent may since have been uninstalled
                )
            await asyncio.to_thread(self._task_store.mark_sent, batches)
            with self._room:
                del self._unsent[: len(batches)]
                self._room.notify_all()
            for _ in batches:
                self._queue.task_done()

    async def send(self, records: Iterable[Record]) -> None:
        """Return once Kafka has them all."""
        producer = await self._broker.producer()
        # The time limit is for a part, so that a large batch may take as long as it needs.
        for part in in_parts((record, len(record.value)) for record in records):
            async with self._broker.within(SEND_SECONDS):
                receipts = [
                    await producer.send(
                        topic, None if value == NULL else value, key, partition, headers=list(headers)
                    )
                    for (topic, partition), key, value, headers in part
                ]
                await asyncio.gather(*receipts)
            self.sent.update(record.tp for record in part)

    def _record(self, output: Output) -> Record:
        headers = [(ORIGIN_HEADER, encode(output.origin))] + [(REPLAYED_HEADER, b"")] * output.replayed
        tp = self._topic_names[output.topic], output.partition
        return Record(tp, output.key.encode(), bytes(output.value), headers)
