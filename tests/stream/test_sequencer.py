import asyncio
from unittest.mock import AsyncMock, Mock

from stream.agent import Stage
from stream.kafka import sequencer
from stream.kafka.cluster import Cluster
from stream.kafka.order import Order
from stream.topics import Topic

RULES = Topic("rules", bytes, partitioned=False, public=True)


def test_a_partition_that_is_added_to_a_topic_of_instructions_is_found(monkeypatch):
    """An instruction there could otherwise not run until another came on an older partition."""
    monkeypatch.setattr(sequencer, "PARTITIONS_SECONDS", -1)
    partitions, asked = {("rules", 0): ("bank.rules", 0)}, set()

    def end_offsets(tps):
        asked.update(ends := dict.fromkeys(tps, 0))
        return ends

    reader = sequencer.Sequencer(
        Cluster(kafka="", redis="", prefix="bank"),
        scheduler=Mock(order=Order(Stage("teller", [RULES], Mock()))),
        task_store=Mock(states=lambda names: dict.fromkeys(names, Mock(sent_up_to=0))),
        monitor=AsyncMock(**{"partitions_of.side_effect": lambda stage: partitions.copy()}),
        broker=AsyncMock(**{"end_offsets.side_effect": end_offsets}),
    )
    reader._consumer = Mock(assignment=list)
    asyncio.run(reader._read_barriers())
    partitions["rules", 1] = "bank.rules", 1
    asyncio.run(reader._read_barriers())
    assert ("bank.rules", 1) in asked
