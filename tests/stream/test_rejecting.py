import gc
from dataclasses import replace

import pytest

from stream import task as tasks
from stream.agent import Agent, Stage
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.errors import Rejection
from stream.kafka.outbox import PART_BYTES, pack, unpack
from stream.memory import MemoryStore
from stream.task import Progress, Task
from stream.topics import Message
from tests.stream.bank import BALANCES, BANK, CHECKED, PAYMENTS, RECEIPTS, REFUSALS, Checker, payment


def test_a_reported_record_is_listed_under_each_name_and_still_counts():
    class Reporter(Checker):
        def process(self, record):
            super().process(record)
            self.context.report("auditor", "no receipt")
            self.context.report("tax", "no rate")

    engine = EmbeddedEngine(replace(BANK, stages=(Stage("checker", (PAYMENTS,), Reporter), *BANK.stages[1:])))
    engine.send([payment("ann", 1)])
    listed = [(row.agent, row.reason, row.topic) for _, row in engine.view.rows(REFUSALS)]
    assert listed == [("auditor", "no receipt", "payments"), ("tax", "no rate", "payments")]
    assert engine.view.get(BALANCES, "ann") == [1]
    assert (engine.status().accepted, engine.status().rejected) == (1, 0)


def run(agent, amounts, batch_size):
    """The commits and the rows of one task, and the reasons that it rejected records for."""
    store, commits = MemoryStore(), []
    task = Task(BANK, Stage("accountant", (CHECKED,), agent), 0, store, Progress())
    messages = [
        Message(topic="checked", partition=0, offset=offset, value=payment("a", amount).value, arrived=0)
        for offset, amount in enumerate(amounts)
    ]
    for at in range(0, len(messages), batch_size):
        for commit in task.run(messages[at : at + batch_size]):
            store.apply(0, commit.changes)
            commits.append(commit)
    return commits, dict(store.dump().get((BALANCES.name, 0), []))


def sent(commits, topic):
    return [bytes(o.value) for commit in commits for o in commit.outputs if o.topic == topic]


@pytest.mark.parametrize("batch_size", [1, 3])
@pytest.mark.parametrize("change", ["assign", "delete", "alter", "emit", None])
def test_a_rejection_is_undone_and_costs_a_rebuild_only_if_it_changed_something(change, batch_size):
    builds = []

    class Hasty(Agent):
        def __init__(self, context):
            builds.append(self)
            self.context, self.rows = context, context.table(BALANCES)
            self.total = sum(self.rows.get("a", []))

        def process(self, record):
            amounts = self.rows.get("a", [])
            self.total += record.amount if change or record.amount > 0 else 0
            if record.amount > 0:
                self.rows["a"] = [*amounts, record.amount]
                self.context.emit(RECEIPTS, self.total)
                return
            match change:
                case "assign":
                    self.rows["b"] = [0]
                case "delete":
                    del self.rows["a"]
                case "alter":
                    amounts.append(0)
                case "emit":
                    self.context.emit(RECEIPTS, 0)
            raise Rejection("it is negative")

    commits, rows = run(Hasty, [1, -5, 2], batch_size)
    assert (rows, sent(commits, "receipts")) == ({"a": b"[1,2]"}, [b"1", b"3"])
    [refusal] = sent(commits, "refused")
    assert b'"reason":"it is negative"' in refusal
    assert (commits[-1].after.processed, commits[-1].after.rejected) == (3, 1)
    assert (len(builds) > 1) == bool(change)


class Writer(Agent):
    def __init__(self, context):
        self.rows = context.table(BALANCES)

    def process(self, record):
        self.rows["a"] = [0] * (record.amount // 2)


class Emitter(Agent):
    def __init__(self, context):
        self.context = context

    def process(self, record):
        for number in range(record.amount // 1000):
            self.context.emit(RECEIPTS, f"{number:0850}")


class Broadcaster(Emitter):
    def process(self, record):
        for _ in range(record.amount // 1000):
            self.context.emit(CHECKED, "x" * 20_000, key=None)


@pytest.mark.parametrize("agent", [Writer, Emitter, Broadcaster])
def test_a_record_over_a_limit_is_rejected_whatever_the_batch(agent, monkeypatch):
    monkeypatch.setattr(tasks, "MAX_STORED_BYTES", 100_000)
    monkeypatch.setattr(tasks, "MAX_SENT_BYTES", 5_000_000)
    monkeypatch.setattr(tasks, "COMMIT_BYTES", 50_000)
    amounts, results = [60_000, 120_000, *[30_000] * 10], []
    for batch_size in (1, len(amounts)):
        commits, rows = run(agent, amounts, batch_size)
        [refusal] = sent(commits, "refused")
        assert b"over the limit" in refusal
        assert b'"offset":1,' in refusal
        assert max(commit.size for commit in commits) < 100_000
        results.append((rows, [output for commit in commits for output in commit.outputs], commits[-1].after))
    assert results[0] == results[1]


def test_an_outbox_holds_equal_payloads_once_and_no_large_value():
    [copies], _ = run(Broadcaster, [100_000], 1)
    assert sum(map(len, pack(copies.outputs))) < len(encode(copies.outputs)) / 50
    [distinct], _ = run(Emitter, [3_000_000], 1)
    assert max(map(len, pack(distinct.outputs))) < 2 * PART_BYTES
    outputs = copies.outputs + distinct.outputs + copies.outputs
    assert unpack(pack(outputs)) == unpack([encode(outputs)]) == outputs  # the second as in format 1


def test_the_embedded_engine_leaves_the_garbage_collector_of_its_host_alone():
    before = gc.get_threshold()
    gc.set_threshold(701, 11, 12)
    try:
        EmbeddedEngine(BANK).send([payment("ann", 1)])
        assert gc.get_threshold() == (701, 11, 12)
    finally:
        gc.set_threshold(*before)
