"""What a task sends to the changelog of a table."""

import asyncio
import json
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import AsyncMock

from stream.agent import Agent, Stage
from stream.changelog import Changelog
from stream.kafka.changelogs import ChangelogKeeper
from stream.memory import MemoryStore
from stream.tables import Table
from stream.task import Progress, Task
from stream.topics import Message, Topic
from tests.stream.bank import BANK, REFUSED

ORDERS = Topic("orders", tuple[str, int | None])
STOCK = Table("shop.stock", int)


class Shop(Agent):
    def __init__(self, context):
        self.stock = context.table(STOCK, capacity=2)

    def process(self, record):
        name, count = record
        if count is None:
            del self.stock[name]
        else:
            self.stock[name] = count


def published(*batches):
    """For each batch, the keys and values that it sent to the changelog, and how many it rejected."""
    stage = Stage("shop", (ORDERS,), Shop, [Changelog("stock", STOCK, lambda count: {"each": 12 // count})])
    store, results = MemoryStore(), []
    task = Task(replace(BANK, stages=(stage,)), stage, 2, store, Progress())
    for batch in batches:
        values, start, outputs = [json.dumps(order).encode() for order in batch], task.committed.offset, []
        messages = [
            Message(topic="orders", partition=2, offset=offset, value=value, arrived=0)
            for offset, value in enumerate(values, start)
        ]
        for commit in task.run(messages):
            store.apply(2, commit.changes)
            outputs += commit.outputs
        logged = [output for output in outputs if output.topic != REFUSED.name]
        assert {(output.topic, output.partition) for output in logged} == {("stock.changelog", 2)}
        results.append(([(o.key, json.loads(bytes(o.value))) for o in logged], len(outputs) - len(logged)))
    return results


def test_a_commit_has_the_last_value_of_each_row_and_null_for_one_deleted_or_evicted():
    assert published([("a", 1), ("b", 2), ("a", 3)], [("c", 4)], [("a", None)]) == [
        ([("a", {"each": 4}), ("b", {"each": 6})], 0),
        ([("b", None), ("c", {"each": 3})], 0),
        ([("a", None)], 0),
    ]


def test_a_row_that_cannot_be_published_rejects_its_record_and_no_other():
    assert published([("a", 1), ("b", 0), ("c", 2)]) == [([("a", {"each": 12}), ("c", {"each": 6})], 1)]


def test_a_repair_sends_only_the_differences_and_withdraws_a_row_that_cannot_be_published():
    store, tp, relay = MemoryStore(), ("prefix.stock", 0), AsyncMock()
    store.apply(0, {STOCK.name: {"same": (1, b"1"), "stale": (2, b"2"), "lost": (3, b"3"), "bad": (4, b"0")}})
    topic = [("same", b"6"), ("same", b"12"), ("stale", b"1"), ("bad", b"1"), ("gone", b"1"), ("null", None)]

    async def read(*_):
        for key, value in topic:
            yield SimpleNamespace(key=key.encode(), value=value)

    store.key = lambda *parts: ""
    keeper = ChangelogKeeper(store, SimpleNamespace(read=read, start_offset=AsyncMock()), relay, {}, 1)
    asyncio.run(keeper._repair(tp, len(topic), Changelog("stock", STOCK, lambda count: 12 // count)))
    sent = {record.key: record.value for record in relay.send.call_args.args[0]}
    assert sent == {b"stale": b"6", b"lost": b"4", b"bad": b"null", b"gone": b"null"}
