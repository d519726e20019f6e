"""What was stored under a larger limit on Kafka's messages must not stop a worker once it is lowered."""

import dataclasses

from msgspec import Raw

from stream.changelog import Changelog
from stream.codec import decode, encode
from stream.kafka.changelogs import ChangelogKeeper
from stream.kafka.generation import fitted, open_generation
from stream.kafka.headers import origin_of
from stream.kafka.relay import Relay
from stream.kafka.topic_config import LEAST_MESSAGE_BYTES
from stream.topics import Origin, Output, Rejected
from tests.service.test_partitions import FLOW, MOVABLE, Stopped
from tests.stream.bank import BALANCES

LOG = Changelog("balances", BALANCES)
LOGGED = dataclasses.replace(
    FLOW, stages=(FLOW.stages[0], dataclasses.replace(MOVABLE, changelogs=[LOG]), FLOW.stages[2])
)
LARGE = encode([1] * LEAST_MESSAGE_BYTES)


def test_a_row_that_no_longer_fits_is_withdrawn_and_a_waiting_output_is_rejected(environment):
    bank = Stopped(environment | {"NEWSLOOM_KAFKA_MESSAGE_BYTES": str(LEAST_MESSAGE_BYTES)}, LOGGED)
    for command in bank.store.commands_for(BALANCES.name, 0, [("large", (1, LARGE)), ("small", (2, b"[1]"))]):
        bank.store.write(*command)
    origin = Origin("accountant:checked:1", 7, 0)
    waiting = [
        Output(topic=topic, partition=0, key="waiting", value=Raw(LARGE), origin=origin, replayed=False)
        for topic in ("receipts", "balances.changelog")
    ]

    async def start_as_a_worker_does(broker):
        generation = await open_generation(bank.cluster, LOGGED, bank.store, broker)
        flow = await fitted(bank.cluster, LOGGED, generation, broker)
        names = {name: bank.cluster.topic_name(topic, bank.id) for name, topic in flow.topics.items()}
        relay = Relay(broker, bank.tasks, flow, names)
        await relay.send(map(relay._record, waiting))
        await ChangelogKeeper(bank.store, broker, relay, names, 60)._check(
            (names["balances.changelog"], 0), LOG
        )

    bank.with_broker(start_as_a_worker_does)
    published = {record.key: record.value for record in bank.records("balances.changelog")}
    assert published == {b"waiting": None, b"large": None, b"small": b"[1]"}
    [letter] = bank.records("refused")
    rejected = decode(letter.value, Rejected)
    assert (origin_of(letter), rejected.topic, rejected.partition, rejected.offset) == (
        origin,
        "checked",
        1,
        7,
    )
    assert f"receipts has {len(LARGE):,} bytes" in rejected.reason
