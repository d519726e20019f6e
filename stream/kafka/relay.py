"""Sends committed outputs to Kafka in order, then removes them from their outboxes."""

import asyncio
import hashlib
import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from aiokafka.codec import lz4_encode
from msgspec import Raw
from msgspec.structs import replace

from stream.agent import Topology
from stream.codec import encode
from stream.kafka.broker import Broker
from stream.kafka.cluster import SEND_SECONDS
from stream.kafka.headers import output_headers
from stream.kafka.outbox import in_parts
from stream.kafka.task_store import OutboxBatch, TaskStore
from stream.topics import NULL, Output, Rejected

log = logging.getLogger(__name__)
# Past either limit the agents wait, so that an outbox stays small while Kafka is slow or away.
MAX_BATCHES, MAX_UNSENT_BYTES = 64, 64 * 2**20
# aiokafka has no option for the level. Its own, 9, takes eight times the CPU to save a sixth of the bytes.
lz4_encode.__defaults__ = (1,)


class Record(NamedTuple):
    tp: tuple[str, int]  # a Kafka topic and partition
    key: bytes
    value: bytes
    headers: Sequence[tuple[str, bytes]] = ()


class Relay:
    def __init__(
        self, broker: Broker, task_store: TaskStore, topology: Topology, topic_names: Mapping[str, str]
    ) -> None:
        self._broker, self._task_store, self._topic_names = broker, task_store, topic_names
        self._topology = topology
        self._compacted = {topic_names[name] for name, topic in topology.topics.items() if topic.compacted}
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
        for part in in_parts((record, len(record.value)) for record in map(self._fitted, records)):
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
        if self._is_too_large(output.value) and self._topic_names[output.topic] not in self._compacted:
            output = self._dead_letter(output)
        tp = self._topic_names[output.topic], output.partition
        return Record(tp, output.key.encode(), bytes(output.value), output_headers(output))

    def _is_too_large(self, value: bytes | Raw) -> bool:
        """A task makes no such value, but the limit may have been lowered since it was stored."""
        return len(value) > self._topology.max_record_bytes

    def _fitted(self, record: Record) -> Record:
        """A changelog's row that does not fit is withdrawn, so that no older value of it stays."""
        if not (self._is_too_large(record.value) and record.tp[0] in self._compacted):
            return record
        log.warning("The row %r is too large for the topic %s, and is withdrawn", record.key, record.tp[0])
        return record._replace(value=NULL)

    def _dead_letter(self, output: Output) -> Output:
        """It takes the output's place, and names the record that the output stems from."""
        agent, topic, partition = output.origin.task.split(":")
        size, most = len(output.value), self._topology.max_record_bytes
        rejected = Rejected(
            id=hashlib.sha256(encode(output.origin)).hexdigest()[:16],
            agent=agent,
            reason=f"its record for {output.topic} has {size:,} bytes, and the limit is now {most:,}",
            topic=topic,
            partition=int(partition),
            offset=output.origin.offset,
            sender="",
            arrived=time.time(),
            size=size,
            bytes=b"",
        )
        dead_letters = self._topology.dead_letters.name
        return replace(output, topic=dead_letters, partition=0, key="", value=Raw(encode(rejected)))
