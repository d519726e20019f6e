"""Sends committed outputs to Kafka in order, then removes them from their outboxes."""

import asyncio
import threading
from collections.abc import Mapping

from stream.codec import encode
from stream.kafka.broker import Broker
from stream.kafka.outbox import in_parts
from stream.kafka.task_store import OutboxBatch, TaskStore

ORIGIN_HEADER, REPLAYED_HEADER, SENDER_HEADER = "origin", "replayed", "sender"
# Past either limit the agents wait, so that an outbox stays small while Kafka is slow or away.
MAX_BATCHES, MAX_UNSENT_BYTES = 64, 64 * 2**20
# Less than the producer's own time-out, after which it could drop one record and send the next.
SEND_SECONDS = 25


class Relay:
    def __init__(self, broker: Broker, task_store: TaskStore, topic_names: Mapping[str, str]) -> None:
        self._broker, self._task_store, self._topic_names = broker, task_store, topic_names
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[OutboxBatch] = asyncio.Queue()
        self._unsent: list[int] = []  # the bytes of each batch
        self._room = threading.Condition()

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
        producer = await self._broker.producer()
        while True:
            batches = [await self._queue.get()]
            batches += (self._queue.get_nowait() for _ in range(self._queue.qsize()))
            # The time limit is for a part, so that a large batch may take as long as it needs.
            for part in in_parts((o, len(o.value)) for batch in batches for o in batch.outputs):
                async with self._broker.within(SEND_SECONDS):
                    receipts = [
                        await producer.send(
                            self._topic_names[output.topic],
                            bytes(output.value),
                            key=output.key.encode() or None,
                            partition=output.partition,
                            headers=[(ORIGIN_HEADER, encode(output.origin))]
                            + [(REPLAYED_HEADER, b"")] * output.replayed,
                        )
                        for output in part
                        if output.topic in self._topic_names  # its agent may since have been uninstalled
                    ]
                    await asyncio.gather(*receipts)
            await asyncio.to_thread(self._task_store.mark_sent, batches)
            with self._room:
                del self._unsent[: len(batches)]
                self._room.notify_all()
            for _ in batches:
                self._queue.task_done()
