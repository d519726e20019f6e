"""A plain consumer that reads the developments topic from its start has the service's developments."""

import asyncio
import json

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import RecordsToDelete

from tests.live import Service, until
from tests.service.test_existing_topics import config, create
from tests.service.test_recovery import admin
from tests.support import article, correction, plain

FLOOD = "The Arden River flooded Kessock on Wednesday and killed 12 people, police said."
NEWS = [
    article("flood", FLOOD, title="Arden River flood kills 12 in Kessock"),
    article(
        "again",
        "Twelve people were killed on Wednesday when the Arden River flooded Kessock, officials said.",
        title="Flood in Kessock kills 12 as Arden River bursts its banks",
        source="Herald",
        hours=1,
    ),
    article(
        "fire",
        "A fire destroyed the quillfeather mill in Tarn on Wednesday, the fire brigade said.",
        title="Fire destroys quillfeather mill in Tarn",
        hours=2,
    ),
    article(
        "mayor",
        "The mayor of Orlen resigned on Wednesday after an audit, her office said.",
        title="Orlen mayor resigns after audit",
        hours=3,
    ),
]


def records(service):
    return service.logs("developments.changelog")["developments.changelog"]


def wait_for_agreement(service, *first_reports):
    current = {each["id"]: each for each in plain(service.client.developments())}
    assert sorted(each["document"]["id"] for each in current.values()) == sorted(first_reports)
    until(lambda: service.changelog("developments") == current)


def test_the_topic_follows_the_state_through_a_late_write_a_restore_and_a_rebuild(environment):
    async def write_late(record):
        async with AIOKafkaProducer(bootstrap_servers=service.settings.kafka) as producer:
            await producer.send_and_wait(record.topic, record.value, record.key)

    with Service(environment, retain_articles=1) as service:
        service.start()
        service.send(NEWS[0]).send(NEWS[1])
        wait_for_agreement(service, "flood")
        assert service.client.mark_read(service.client.front_page().unread) == 1
        assert service.client.unread() == [] and service.client.front_page().read
        first, second = records(service)
        assert first.topic == f"{service.settings.prefix}.developments"
        assert first.key == second.key == json.loads(second.value)["id"].encode()
        asyncio.run(write_late(first))  # as a worker does that stalled before it could send
        wait_for_agreement(service, "flood")

        service.stop()
        count = len(records(service))
        assert (
            service.engine.notes("changelogs")[f"{first.topic}:0"] == str(count) == "4"
        )  # for the next worker
        backup = {key: service.redis.dump(key) for key in service.redis_keys()}
        service.start()
        service.send(NEWS[2]).send(NEWS[3])
        wait_for_agreement(service, "mayor")  # the others have left the retention

        # This time the service keeps more, so going over the same input does not give the same state.
        service.kill()
        service.wipe_redis()
        for key, value in backup.items():
            service.redis.restore(key, 0, value)
        service.environment["NEWSLOOM_RETAIN_ARTICLES"] = "10"
        service.start()
        service.settle()
        wait_for_agreement(service, "flood", "fire", "mayor")

        # And this rebuild never sees the developments that are on the topic.
        service.kill()
        drop_input(service)
        service.wipe_redis()
        service.start()
        service.send(article("other", FLOOD, title="Arden River flood kills 12 in Kessock"))
        wait_for_agreement(service, "other")


def drop_input(service):
    """As Kafka's retention does."""
    last = service.logs("articles")["articles"][-1]
    cut = {TopicPartition(last.topic, last.partition): RecordsToDelete(last.offset + 1)}
    admin(service, lambda client: client.delete_records(cut))


def test_forgotten_text_leaves_the_topic_though_no_more_news_comes(environment):
    with Service(environment, erase_minutes=0.05) as service:
        create(service, "developments")  # as a consumer's first request does on some brokers
        service.start()
        found = config(service, "developments")
        assert (found["cleanup.policy"], found["max.compaction.lag.ms"]) == ("compact", "1500")
        service.send(*NEWS[:3])
        assert b"quillfeather" in b"".join(record.value for record in records(service))
        service.send(correction("forget", source="Wire", id="fire"), correction("forget", source="Herald"))
        until(
            lambda: (
                not any(
                    b"quillfeather" in (r.value or b"") or b"Twelve" in (r.value or b"")
                    for r in records(service)
                )
            )
        )
        wait_for_agreement(service, "flood")
