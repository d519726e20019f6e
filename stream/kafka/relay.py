"""Sends committed outputs to Kafka in order, then removes them from their outboxes."""

import asyncio
import threading
from collections.abc import Mapping

from stream.codec import encode
from stream.kafka.broker import Broker
from stream.kafka.ledger import Ledger, Parcel
from stream.kafka.outbox import in_parts

ORIGIN_HEADER, REPLAYED_HEADER, SENDER_HEADER = "origin", "replayed", "sender"
# Past either limit the agents wait, so that an outbox stays small while Kafka is slow or away.
MAX_PARCELS, MAX_UNSENT_BYTES = 64, 64 * 2**20
# Less than the producer's own time-out, after which it could drop one record and send the next.
SEND_SECONDS = 25


class Relay:
    def __init__(self, broker: Broker, ledger: Ledger, topic_names: Mapping[str, str]) -> None:
        self._broker, self._ledger, self._topic_names = broker, ledger, topic_names
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[Parcel] = asyncio.Queue()
        self._unsent: list[int] = []  # the bytes of each parcel
        self._room = threading.Condition()

    def add(self, parcel: Parcel) -> None:
        """From any thread but the event loop's."""
        with self._room:
            self._room.wait_for(
                lambda: len(self._unsent) < MAX_PARCELS and sum(self._unsent) < MAX_UNSENT_BYTES
            )
            self._unsent.append(sum(len(output.value) for output in parcel.outputs))
            self._loop.call_soon_threadsafe(self._queue.put_nowait, parcel)

    async def drained(self) -> None:
        await self._queue.join()

    async def run(self) -> None:
        producer = await self._broker.producer()
        while True:
            parcels = [await self._queue.get()]
            parcels += (self._queue.get_nowait() for _ in range(self._queue.qsize()))
            # The time limit is for a part, so that a large parcel may take as long as it needs.
            for part in in_parts((o, len(o.value)) for parcel in parcels for o in parcel.outputs):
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
            await asyncio.to_thread(self._ledger.mark_sent, parcels)
            with self._room:
                del self._unsent[: len(parcels)]
                self._room.notify_all()
            for _ in parcels:
                self._queue.task_done()
