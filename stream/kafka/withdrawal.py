"""Removes records from a permanent topic, whatever their keys. `copies.py` describes how."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.errors import TopicAuthorizationFailedError

from stream.errors import UserError
from stream.kafka.broker import Broker
from stream.kafka.copies import HEADER, Copy, counts
from stream.kafka.topic_config import DAY_MS

# Given a record's value and its time of arrival, the values that stay in its place.
Filter = Callable[[bytes, float], Sequence[bytes]]
CONFIG_SECONDS = 1  # for the brokers to learn of a changed configuration


async def withdraw(
    broker: Broker, tp: tuple[str, int], keep: Filter, read: Callable[[], Awaitable[None]]
) -> None:
    """`read` waits until the topic's readers have reached its end. A crash at any step loses nothing."""
    start, end = await broker.start_offset(tp), (await broker.end_offsets([tp]))[tp]
    changed = False
    async for record, values in _filtered(broker, tp, start, end, keep):
        changed |= values != [record.value]
    if not changed:
        return
    await _delete_before(broker, tp, start)  # this deletes nothing, but fails now if it is not allowed
    marker = await _append_marker(broker, tp)
    producer, receipts = await broker.producer(), []
    async for record, values in _filtered(broker, tp, start, marker, keep):
        headers = [header for header in record.headers if header[0] != HEADER and header[1] is not None]
        headers.append(Copy(marker, record.timestamp).header())
        async with broker.within():
            for value in values:
                receipts.append(await producer.send(tp[0], value, record.key, tp[1], headers=headers))
    async with broker.within():
        await asyncio.gather(*receipts)
    await read()
    await _delete_before(broker, tp, marker)


async def _filtered(
    broker: Broker, tp: tuple[str, int], start: int, end: int, keep: Filter
) -> AsyncIterator[tuple[Any, list[bytes]]]:
    async for record in broker.read(tp, start, end):
        if counts(record, start) and record.value:
            yield record, list(keep(record.value, record.timestamp / 1000))


async def _append_marker(broker: Broker, tp: tuple[str, int]) -> int:
    """As the first record of a new segment, since Kafka frees the disk only of whole segments.

    Where Kafka forbids that, the deleted records cannot be read, and their files go when the segment does.
    """
    topics, producer = await broker.topics(), await broker.producer()
    async with broker.within():
        try:
            await topics.change(tp[0], {"segment.ms": "1"})
            await asyncio.sleep(CONFIG_SECONDS)
            sent = await producer.send_and_wait(tp[0], b"", partition=tp[1], headers=[Copy().header()])
        finally:
            await topics.change(tp[0], {"segment.ms": str(DAY_MS)})
    await asyncio.sleep(CONFIG_SECONDS)
    return int(sent.offset)


async def _delete_before(broker: Broker, tp: tuple[str, int], offset: int) -> None:
    admin = await broker.admin()
    async with broker.within():
        try:
            await admin.delete_records({TopicPartition(*tp): RecordsToDelete(offset)})
        except TopicAuthorizationFailedError as error:
            raise UserError(f"Kafka must allow the workers Delete on {tp[0]}.") from error
