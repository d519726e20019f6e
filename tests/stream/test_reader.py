"""aiokafka's own fetcher, with a broker that is always empty. Time is counted in turns of the event loop."""

import asyncio
from contextlib import suppress
from unittest.mock import Mock

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.consumer.fetcher import Fetcher

from stream.kafka.clients import Reader

TP = TopicPartition("payments", 0)


@pytest.fixture(autouse=True)
def unconnected(monkeypatch):
    async def start(consumer):
        consumer._subscription.assign_from_user([TP])
        consumer._subscription.seek(TP, 0)
        client = Mock(_metadata_max_age_ms=0, **{"cluster.leader_for_partition.return_value": 1})
        consumer._fetcher = Fetcher(
            client, consumer._subscription, fetcher_timeout=consumer._consumer_timeout
        )

    monkeypatch.setattr(AIOKafkaConsumer, "start", start)


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


@pytest.mark.parametrize("gap", range(4))
def test_the_next_fetch_is_sent_at_once_however_the_last_ones_end_is_timed(gap):
    async def run():
        fetches = []

        async def fetch(*_):
            fetches.append(None)
            await turns(5)
            reader._fetcher._notify(reader._fetcher._wait_consume_future)  # as a seek does
            await turns(gap)

        reader = Reader()
        await reader.start()
        reader._fetcher._proc_fetch_request = fetch
        await turns(100)
        with suppress(asyncio.CancelledError):  # of the fetch under way
            await reader.stop()
        return len(fetches)

    assert asyncio.run(run()) >= 5


def test_a_paused_reader_looks_for_work_each_second():
    """Any longer, and a missed event could outlast the time for which a worker waits for Kafka."""

    async def run():
        reader = Reader()
        await reader.start()
        reader.pause(TP)
        _, _, timeout, *_ = reader._fetcher._get_actions_per_node(
            reader._subscription.subscription.assignment
        )
        await reader.stop()
        return timeout

    assert asyncio.run(run()) == 1
