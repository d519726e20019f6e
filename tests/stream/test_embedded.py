import weakref
from collections import OrderedDict
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.agent import Agent, Stage
from stream.embedded import EmbeddedEngine
from stream.errors import Unavailable
from stream.memory import MemoryStore
from stream.tables import Rows, Table
from stream.task import MAX_GARBAGE_ROWS, Progress, Task
from stream.topics import MAX_RECORD_BYTES, Input, Message, Origin
from stream.view import View
from tests.stream.bank import ACCOUNTING, BALANCES, BANK, CHECKED, REFUSALS, UNLUCKY, UNWRITABLE, payment

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
amounts = st.sampled_from([1, 2, 3, 5, -1, UNLUCKY, UNWRITABLE])


@seeded
@given(st.lists(st.tuples(st.sampled_from("abcdef"), amounts), max_size=40), st.integers(1, 12))
def test_a_record_that_raises_is_undone_and_the_rest_count_once(payments, batch_size):
    engine = EmbeddedEngine(BANK, batch_size=batch_size)
    engine.send(payment(*row) for row in payments)

    expected = {}
    for account, amount in payments:
        if amount in (1, 2, 3, 5):
            expected.setdefault(account, []).append(amount)
    assert dict(engine.view.rows(BALANCES)) == expected
    blamed = sorted(rejected.agent for _, rejected in engine.view.rows(REFUSALS))
    assert blamed == sorted(
        "checker" if n < 0 else "accountant" for _, n in payments if n not in (1, 2, 3, 5)
    )
    assert engine.status().accepted == sum(amount > 0 for _, amount in payments)


def test_the_memory_of_a_large_agent_that_raised_is_freed():
    built = []

    def build(context):
        agent = ACCOUNTING.build(context)
        agent.itself = agent
        built.append(weakref.ref(agent))
        return agent

    def message(offset, amount):
        return Message(
            topic="checked", partition=0, offset=offset, value=payment(str(offset), amount).value, arrived=0
        )

    task = Task(BANK, Stage("accountant", (CHECKED,), build), 0, MemoryStore(), Progress())
    list(task.run([message(offset, 1) for offset in range(MAX_GARBAGE_ROWS)]))
    next(task.run([message(MAX_GARBAGE_ROWS, 1), message(MAX_GARBAGE_ROWS + 1, UNLUCKY)]))
    assert [agent() is None for agent in built] == [True, False]


def test_a_rejected_record_keeps_its_reason_place_and_bytes():
    engine = EmbeddedEngine(BANK)
    engine.send([payment("a", 1), Input("payments", b"\xff{", sender="file:2"), payment("a", 2)])
    [(_, rejected)] = engine.view.rows(REFUSALS)
    assert (rejected.bytes, rejected.sender, rejected.offset) == (b"\xff{", "file:2", 1)
    assert rejected.reason.startswith("UnicodeDecodeError")
    assert engine.view.get(BALANCES, "a") == [1, 2]


def test_an_output_too_large_for_kafka_rejects_its_input():
    engine = EmbeddedEngine(BANK)
    engine.send([payment("a" * MAX_RECORD_BYTES, 1)])
    [(_, rejected)] = engine.view.rows(REFUSALS)
    assert "over the limit" in rejected.reason
    assert len(rejected.bytes) < 10**6 < rejected.size


def test_several_processes_give_what_one_does():
    payments = [payment("abc"[n % 3], n % 20 - 1) for n in range(200)]
    one, two = EmbeddedEngine(BANK, batch_size=10), EmbeddedEngine(BANK, batch_size=10, workers=2)
    for engine in (one, two):
        engine.send(payments)
    assert dict(two.view.rows(BALANCES)) == dict(one.view.rows(BALANCES))
    assert two.view.keys(REFUSALS) == one.view.keys(REFUSALS)
    assert two.status().rejected == 30


def checked(offset, amount, origin):
    value = b'{"account": "a", "amount": %d}' % amount
    return Message(
        topic="checked", partition=0, offset=offset, value=value, arrived=0, origin=Origin(*origin)
    )


def test_a_repeat_from_upstream_is_dropped_and_outputs_do_not_depend_on_batches():
    origins = [("x", 0, 0), ("x", 0, 1), ("y", 0, 0), ("x", 0, 0), ("x", 0, 1), ("x", 1, 0), ("y", 0, 0)]
    messages = [checked(offset, offset + 1, origin) for offset, origin in enumerate(origins)]
    results = []
    for batches in ([messages], [[message] for message in messages]):
        store, progress, outputs = MemoryStore(), Progress(), []
        for batch in batches:  # each by a new task, as after a crash
            for commit in Task(BANK, ACCOUNTING, 0, store, progress).run(batch):
                store.apply(0, commit.changes)
                progress = commit.after
                outputs += commit.outputs
        assert View(store, 1).get(BALANCES, "a") == [1, 2, 3, 6]
        results.append((progress, outputs))
    assert results[0] == results[1]


def test_a_failure_of_the_infrastructure_rejects_no_record():
    class Offline(Agent):
        def process(self, record):
            raise Unavailable("the model could not be downloaded")

    task = Task(BANK, Stage("offline", (CHECKED,), lambda _: Offline()), 0, MemoryStore(), Progress())
    with pytest.raises(Unavailable):
        list(task.run([checked(0, 1, ("x", 0, 0))]))
    assert task.committed == Progress()


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(["set", "set", "del", "commit", "crash"]), st.sampled_from("abcdef")))
)
def test_a_table_is_a_dict_that_evicts_its_least_recently_written_row(steps):
    table, store, writes = Table("t", int, cached=1), MemoryStore(), count(1)
    evicted, model, model_evicted = [], OrderedDict(), []

    def opened():
        return Rows(table, store, 0, writes.__next__, 3, lambda *row: evicted.append(row))

    rows = opened()
    for value, (step, key) in enumerate(steps):
        if step == "set":
            rows[key] = model[key] = value
            model.move_to_end(key)
            model_evicted += [model.popitem(last=False)] if len(model) > 3 else []
        elif step == "del":
            assert rows.pop(key, None) == model.pop(key, None)
        else:
            store.apply(0, {"t": rows.flush()})
            rows = opened() if step == "crash" else rows
            assert [(key, row) for _, key, row in View(store, 1).since(table, 0)] == list(model.items())
        assert list(rows.scan()) == list(rows.items()) == list(model.items())
    assert evicted == model_evicted


def test_an_error_in_the_work_that_a_task_gave_way_to_rejects_none_of_its_records():
    task = Task(BANK, ACCOUNTING, 0, MemoryStore(), Progress())
    with pytest.raises(ZeroDivisionError):
        list(task.run([checked(0, 1, ("x", 0, 0))], give_way=lambda: 1 / 0))
    assert task.committed == Progress()
