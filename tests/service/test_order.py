"""Instructions keep their place among the other input, whichever workers hold the partitions."""

import asyncio
import json
import time

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from stream.topics import Input
from tests.coverage_news import MAY, NEWS, WATCHES
from tests.live import Service
from tests.service.bank import Bank
from tests.support import article


@pytest.fixture
def bank(environment):
    with Bank(environment) as bank:
        yield bank


def publish_rounds(bank, rounds):
    """Returns groups of names. The groups have an order, and the names within one have none."""
    groups = []
    for turn in rounds:
        # One partition is slow, and another each time, so that the others would run ahead.
        names = [
            (f"{'slow' if p == turn % 4 else 'quick'} {turn} {p} {n}", p) for p in range(4) for n in range(5)
        ]
        bank.engine.send(Input("payments", json.dumps(name).encode(), partition=p) for name, p in names)
        groups.append({name for name, _ in names})
        for topic in ("notices", "rules"):
            time.sleep(0.002)  # Kafka's timestamps are in milliseconds
            bank.send(topic, f"{topic} {turn}")
            groups.append({f"{topic} {turn}"})
        time.sleep(0.002)
    return groups


def in_groups(names, groups):
    names = iter(names)
    return [{next(names) for _ in group} for group in groups]


def test_instructions_keep_their_place_in_any_backlog_on_two_workers(bank):
    groups = publish_rounds(bank, range(16))
    # Each worker has only its share, from the first record to the last.
    bank.spawn("2"), bank.spawn("2")
    bank.settle()
    assert sum(any("payments" in task for task in w.tasks) for w in bank.engine.status().workers) == 2
    assert in_groups(bank.journal(), groups) == groups

    # The service is live now, and falls behind by a few seconds in one partition.
    bank.send("payments", *(f"slow burst {n}" for n in range(100)), partition=1)
    time.sleep(0.002)
    bank.send("rules", "after the burst")
    time.sleep(0.002)
    bank.send("notices", "last")
    bank.settle()
    assert bank.journal()[-2:] == ["after the burst", "last"]


def test_a_flood_of_records_that_need_no_order_is_taken_in_batches(bank):
    for n in range(300):
        # The first are slow, so that the rest are fetched meanwhile and their batches depend less on timing.
        bank.send("payments", f"{'slow' if n < 40 else 'quick'} {n}", partition=n % 4)
        bank.send("rules", f"remark {n}")
    time.sleep(0.002)
    bank.send("rules", "last")
    before = bank.scripts_run()
    bank.spawn()
    bank.settle()
    assert (len(bank.journal()), bank.journal()[-1]) == (601, "last")
    assert bank.scripts_run() - before < 100


def test_timestamps_that_producers_chose_stall_nothing(bank):
    seconds = {"payments": [5, -9, 7, -3], "rules": [6, -8, 900, 1], "notices": [4, 8, -20, 2]}

    async def publish():
        admin = AIOKafkaAdminClient(bootstrap_servers=bank.cluster.kafka)
        await admin.start()
        await admin.create_topics([NewTopic(f"{bank.cluster.prefix}.{topic}", 2, 1) for topic in seconds])
        await admin.close()
        async with AIOKafkaProducer(bootstrap_servers=bank.cluster.kafka) as producer:
            for topic, shifts in seconds.items():
                for n, shift in enumerate(shifts * 2):
                    await producer.send_and_wait(
                        f"{bank.cluster.prefix}.{topic}",
                        json.dumps(f"{topic} {n}").encode(),
                        partition=n // 4,
                        timestamp_ms=int((time.time() + shift) * 1000),
                    )

    asyncio.run(publish())
    bank.spawn()
    bank.settle()
    assert len(bank.journal()) == 24


def test_a_rebuild_gives_watches_and_feedback_their_first_effect(environment):
    def ferry(id, text, hours):
        return article(id, f"The Kessock ferry {text}", hours=hours, source=id)

    with Service(environment) as service:
        service.start()
        service.send(
            ferry("before", "ran aground in thick fog near the lighthouse on Monday.", 0),
            {"kind": "watch", "id": "ferry", "query": "ferry"},
            ferry("during", "will stay in dock while divers inspect its hull.", 1),
            {"kind": "feedback", "document": {"source": "during", "id": "during"}, "watch": "ferry"}
            | {"label": "relevant", "value": True},
            ferry("also", "company has promised refunds to 300 passengers.", 2),
            {"kind": "watch", "id": "ferry", "query": None},
            ferry("after", "captain was cleared of blame by an inquiry.", 3),
        )

        def effects():
            accepted = [record.value for record in service.logs("accepted")["accepted"]]
            watched = [alert["evidence"] for alert in service.alerts() if alert["watch"]]
            return accepted, watched, service.rejected

        first = effects()
        assert (len(first[0]), first[2]) == (7, [])
        service.stop()
        service.wipe_redis()
        service.start()
        service.settle()
        assert effects() == first


def test_a_watch_reads_the_archive_and_is_reported_on(service):
    service.send(*NEWS[:5], *(watch | {"archive": True} for watch in WATCHES), *NEWS[5:])
    service.catch_up()
    assert not any(watch.reading_archive for watch in service.client.watches())
    [report] = service.json("report", "orrin", "kessock", "--since", MAY["since"], "--until", MAY["until"])
    counts = [(each["current"]["documents"], each["previous"]["documents"]) for each in report["watches"]]
    assert counts == [(6, 1), (2, 0)]
    assert [each["name"] for each in report["watches"][0]["criticism"]["holders"]] == ["Ilona Varga"]
    alerted = {alert.evidence[0].document.id for alert in service.client.alerts(watch="orrin")}
    assert alerted.isdisjoint(each["id"] for each in NEWS[:5])
