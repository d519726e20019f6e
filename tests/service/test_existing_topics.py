"""Topics that a client or an operator made before the service did."""

import asyncio
import json

from aiokafka import AIOKafkaProducer
from aiokafka.admin import NewTopic

from agents.stories.tables import WATCHES
from newsloom.wiring import cluster, topology
from stream.kafka.broker import Broker
from stream.kafka.generation import open_generation
from stream.kafka.store import RedisStore
from stream.kafka.topic_admin import TopicAdmin
from stream.kafka.topic_config import DAY_MS
from tests.live import Service, until
from tests.service.test_recovery import admin


def create(service, name, partitions=1, **config):
    config = {key.replace("_", "."): str(value) for key, value in config.items()}
    topic = NewTopic(f"{service.settings.prefix}.{name}", partitions, 1, topic_configs=config)
    admin(service, lambda client: client.create_topics([topic]))
    until(lambda: topic.name in admin(service, lambda client: client.list_topics()))


def config(service, name):
    full = f"{service.settings.prefix}.{name}"
    return admin(service, lambda client: TopicAdmin(cluster(service.settings), client).describe([full]))[
        full
    ].values


def open_as_a_worker(settings):
    async def run():
        stores = cluster(settings)
        broker = Broker(stores)
        try:
            return await open_generation(stores, topology(settings), RedisStore(stores), broker)
        finally:
            await broker.close()

    return until(lambda: asyncio.run(run()))


def test_a_topic_that_would_lose_records_is_mended_and_the_operators_choices_stay(environment):
    with Service(environment) as service:
        create(service, "watches")
        create(service, "corrections", cleanup_policy="compact", retention_bytes=1000, flush_ms=77)
        create(service, "articles")
        create(service, "tweets", retention_ms=DAY_MS)
        open_as_a_worker(service.settings)
        for name in ("watches", "corrections"):
            until(lambda name=name: config(service, name)["retention.ms"] == "-1")
            found = config(service, name)
            assert (found["retention.bytes"], found["cleanup.policy"]) == ("-1", "delete")
            assert (found["message.timestamp.type"], found["max.message.bytes"]) == (
                "LogAppendTime",
                "16777216",
            )
        assert config(service, "corrections")["flush.ms"] == "77"

        for asked, kept in ((30, 30), (90, 90), (10, 90)):
            with Service(environment, prefix=service.settings.prefix, kafka_retention_days=asked) as changed:
                open_as_a_worker(changed.settings)
            until(lambda kept=kept: config(service, "articles")["retention.ms"] == str(kept * DAY_MS))
        assert config(service, "tweets")["retention.ms"] == str(DAY_MS)


def test_instructions_in_several_partitions_are_all_applied_in_their_order(environment):
    async def publish():
        async with AIOKafkaProducer(bootstrap_servers=service.settings.kafka) as producer:
            for partition, name, query in (
                (2, "a", "ferry"),
                (1, "b", "flood"),
                (0, "a", None),
                (2, "c", "dam"),
            ):
                value = json.dumps({"id": name, "query": query}).encode()
                await producer.send_and_wait(f"{service.settings.prefix}.watches", value, partition=partition)
                await asyncio.sleep(0.002)  # Kafka's times are in milliseconds

    with Service(environment) as service:
        create(service, "watches", 3)
        asyncio.run(publish())
        service.start()
        service.settle()
        assert sorted(service.view.keys(WATCHES)) == ["b", "c"]
