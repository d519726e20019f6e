"""The commit and the scheduler against real Redis, with the test in the place of Kafka."""

import asyncio
import dataclasses
import threading
import uuid
import weakref
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from newsloom.settings import load_settings
from newsloom.wiring import cluster
from stream.errors import Unavailable
from stream.kafka.consumer import ConsumerThread
from stream.kafka.scheduler import WAITING_BYTES, Scheduler
from stream.kafka.store import RedisStore
from stream.kafka.task_store import Fenced, TaskCommit, TaskStore
from stream.kafka.watchdog import STALL_SECONDS, Watchdog
from stream.task import Task
from stream.topics import Message
from stream.view import View
from tests.live import until
from tests.stream.bank import ACCOUNTING, BALANCES, BANK, CHECKING, UNLUCKY, Checker, payment
from tests.stream.bank_worker import FLOW

TASK, PLACE = "accountant:checked:0", ("checked", 0)


@pytest.fixture
def store(environment):
    store = RedisStore(cluster(load_settings(environment | {"NEWSLOOM_PREFIX": uuid.uuid4().hex})))
    with store.connection() as client:
        client.set(store.key("generation"), '{"id": "first"}')
    return store


def message(offset, account="a"):
    value = b'{"account": "%s", "amount": %d}' % (account.encode(), offset + 100)
    return Message(topic="checked", partition=0, offset=offset, value=value, arrived=0)


def owned_by(store, owner):
    """Claims the task, and gives the function that processes offsets as that owner."""
    progress, unsent = TaskStore(store, "first").claim(TASK, owner)
    task = Task(BANK, ACCOUNTING, 0, store, progress)

    def process(*offsets):
        [commit] = task.run([message(offset) for offset in offsets])
        return TaskStore(store, "first").commit([TaskCommit(TASK, 0, owner, commit)])[0]

    return process, progress, unsent


def test_a_stale_owner_is_refused_and_changes_nothing(store):
    stale, _, _ = owned_by(store, "first")
    stale(0)
    current, progress, _ = owned_by(store, "second")
    with pytest.raises(Fenced):
        stale(1, 2)
    current(1)
    assert (progress.offset, View(store, 1).get(BALANCES, "a")) == (1, [100, 101])


@pytest.mark.parametrize("stale", [0, 1])
def test_one_stale_owner_stops_all_that_is_stored_with_its_commit(store, stale):
    task_store, entries = TaskStore(store, "first"), []
    for partition in (0, 1):
        task = f"accountant:checked:{partition}"
        [commit] = Task(BANK, ACCOUNTING, partition, store, task_store.claim(task, "first")[0]).run(
            [message(0)]
        )
        entries.append(TaskCommit(task, partition, "first", commit))
    task_store.claim(entries[stale].task, "second")
    with pytest.raises(Fenced):
        task_store.commit(entries)
    assert View(store, 2).count(BALANCES) == 0


def test_a_commit_is_refused_when_redis_has_gone_back(store):
    process, _, _ = owned_by(store, "only")
    process(0)
    with store.connection() as client:
        client.hset(store.key("task", TASK), "offset", 0)
    with pytest.raises(Fenced):
        process(1)


@pytest.mark.parametrize("generation", [None, '{"id": "second"}'])
def test_a_worker_of_an_earlier_generation_can_write_nothing(store, generation):
    process, _, _ = owned_by(store, "only")
    batch = process(0)
    with store.connection() as client:
        client.set(store.key("generation"), generation) if generation else client.delete(
            store.key("generation")
        )
    task_store = TaskStore(store, "first")
    for write in (
        lambda: process(1),
        lambda: task_store.claim(TASK, "again"),
        lambda: task_store.mark_sent([batch]),
    ):
        with pytest.raises(Fenced):
            write()
    assert task_store.states([TASK])[TASK].unsent == 1


def test_a_fetch_that_spans_a_rebalance_is_dropped(scheduler, monkeypatch):
    """It may return records from Kafka's own offset, which must not pass for the next in line."""
    thread = ConsumerThread.__new__(ConsumerThread)
    thread.owner, thread.follows = SimpleNamespace(scheduler=scheduler), {PLACE: 0}
    thread.consumer = SimpleNamespace(flow_active=True)

    async def rebalancing(*_):
        thread.follows = {}
        return {PLACE: [SimpleNamespace(offset=900, headers=())]}

    monkeypatch.setattr(ConsumerThread.__base__, "_fetch_records", rebalancing)
    consumer = SimpleNamespace(assignment=lambda: {PLACE}, _fetcher=SimpleNamespace())
    assert asyncio.run(thread._fetch_records(consumer, {PLACE})) == {}


def test_the_next_owner_finds_what_was_committed_but_not_sent(store):
    process, _, _ = owned_by(store, "first")
    batches = [process(0), process(1, 2), process(3)]
    TaskStore(store, "first").mark_sent(batches[:1])
    assert TaskStore(store, "first").states([TASK])[TASK].sent_up_to == 1
    assert owned_by(store, "second")[2] == batches[1:]


def test_a_full_redis_stores_none_of_a_commit(store):
    process, _, _ = owned_by(store, "only")
    with store.connection() as client:
        client.config_set("maxmemory", 1)
        try:
            with pytest.raises(Unavailable, match="out of memory"):
                process(0)
        finally:
            client.config_set("maxmemory", 0)
    assert (View(store, 1).count(BALANCES), owned_by(store, "next")[1].offset) == (0, 0)


def test_a_batch_may_change_more_rows_than_lua_can_unpack(store):
    TaskStore(store, "first").claim(TASK, "only")
    [commit] = Task(BANK, ACCOUNTING, 0, store, TaskStore(store, "first").states([TASK])[TASK].progress).run(
        [message(n, account=str(n)) for n in range(5000)]
    )
    TaskStore(store, "first").commit([TaskCommit(TASK, 0, "only", commit)])
    assert [key for _, key, _ in View(store, 1).since(BALANCES, View(store, 1).cursor(BALANCES) - 2)] == [
        "4998",
        "4999",
    ]
    assert View(store, 1).count(BALANCES) == 5000


@pytest.fixture
def scheduler(store):
    scheduler = Scheduler(BANK, store, TaskStore(store, "first"), lambda batch: None, lambda *_: None)
    scheduler.claim([(PLACE, ACCOUNTING, "checked")])
    return scheduler


def start(*loops):
    for loop in loops:
        threading.Thread(target=loop, daemon=True).start()


def test_a_queue_takes_each_record_once_whatever_faust_drops_or_repeats(store, scheduler):
    start(scheduler.run, scheduler.store)
    for follows, offset in [(0, 0), (1, 1), (1, 1), (3, 3)]:  # 1 comes twice, and 2 is dropped
        scheduler.offer(PLACE, follows, message(offset))
    assert scheduler.take_seeks() == {PLACE: 2}
    for follows, offset in [(2, 2), (3, 3), (4, 7)]:  # Kafka has nothing from 4 to 6
        scheduler.offer(PLACE, follows, message(offset))
    scheduler.skip(PLACE, 8, 10)
    until(lambda: TaskStore(store, "first").states([TASK])[TASK].progress.offset == 10)
    assert View(store, 1).get(BALANCES, "a") == [100, 101, 102, 103, 107]


def test_other_partitions_go_on_while_a_commit_waits_for_the_disk(store, scheduler):
    places = [PLACE, ("checked", 1)]
    scheduler.claim([(place, ACCOUNTING, "checked") for place in places])
    start(scheduler.run)
    for offset in (0, 1):
        for place in places:
            scheduler.offer(place, offset, message(offset))
        until(lambda: all(queue.storing for queue in scheduler.owned.values()))
    assert [len(queue.waiting) for queue in scheduler.owned.values()] == [1, 1]
    start(scheduler.store)
    until(
        lambda: all(store.values(BALANCES.name, partition, ["a"]) == [b"[100,101]"] for partition in (0, 1))
    )


@pytest.mark.parametrize(
    ("patience", "order"), [(3600, ["checker", "accountant"]), (-1, ["accountant", "checker"])]
)
def test_a_stage_that_is_not_urgent_goes_last_until_it_is_overdue(store, monkeypatch, patience, order):
    monkeypatch.setattr("stream.kafka.scheduler.DEFERRED_SECONDS", patience)
    committed, entry, deferred = [], ("payments", 0), dataclasses.replace(ACCOUNTING, urgent=False)
    flow = dataclasses.replace(BANK, stages=(CHECKING, deferred))
    scheduler = Scheduler(
        flow, store, TaskStore(store, "first"), lambda batch: None, lambda name, *_: committed.append(name)
    )
    scheduler.claim([(entry, CHECKING, "payments"), (PLACE, deferred, "checked")])
    scheduler.offer(PLACE, 0, message(0))
    scheduler.offer(entry, 0, replace(message(0), topic="payments"))
    start(scheduler.run, scheduler.store)
    until(lambda: len(committed) == 2)
    assert committed == order


def test_input_after_an_idle_time_waits_until_the_order_is_read_again(store):
    entry, record = ("payments", 0), replace(message(0), topic="payments")
    scheduler = Scheduler(FLOW, store, TaskStore(store, "first"), lambda batch: None, lambda *_: None)
    scheduler.claim([(entry, FLOW.stages[0], "payments")])
    scheduler.set_barriers({})
    assert scheduler.order.allows(record) and not scheduler.drop_barriers_if_idle(3600)
    assert scheduler.drop_barriers_if_idle(0)
    scheduler.offer(entry, 0, record)
    assert scheduler.barriers_needed.is_set() and not scheduler.order.allows(record)
    scheduler.set_barriers({})
    assert not scheduler.drop_barriers_if_idle(0) and scheduler.order.allows(record)


def test_later_stages_run_between_the_records_of_a_batch_of_input(store, monkeypatch):
    committed, entry = [], ("payments", 0)
    scheduler = Scheduler(
        BANK, store, TaskStore(store, "first"), lambda batch: None, lambda name, *_: committed.append(name)
    )
    scheduler.claim([(entry, CHECKING, "payments"), (PLACE, ACCOUNTING, "checked")])
    monkeypatch.setattr(Checker, "process", lambda *_: scheduler.offer(PLACE, 0, message(0)))
    for offset in (0, 1):
        scheduler.offer(entry, offset, replace(message(offset), topic="payments"))
    start(scheduler.run, scheduler.store)
    until(lambda: len(committed) == 2)
    assert committed == ["accountant", "checker"]


def test_a_batch_that_is_run_in_parts_builds_on_the_parts_before(store, scheduler):
    for offset, amount in enumerate([1, UNLUCKY, 2]):
        scheduler.offer(PLACE, offset, replace(message(offset), value=payment("a", amount).value))
    start(scheduler.run)
    until(lambda: scheduler.owned[PLACE].storing)
    start(scheduler.store)
    until(lambda: TaskStore(store, "first").states([TASK])[TASK].progress.offset == 3)
    assert View(store, 1).get(BALANCES, "a") == [1, 2]


def test_the_agent_of_a_partition_that_has_gone_to_another_worker_is_freed(store, scheduler):
    start(scheduler.run, scheduler.store)
    scheduler.offer(PLACE, 0, message(0))
    until(lambda: View(store, 1).count(BALANCES))
    queue = scheduler.owned[PLACE]  # as the worker's other threads may hold it
    agent = weakref.ref(queue.task._agent)
    scheduler.release()
    scheduler.claim([])
    assert agent() is None


def test_a_burst_stays_in_kafka(scheduler):
    taken = 0
    while scheduler.fetchable():
        scheduler.offer(PLACE, taken, message(taken, account="a" * 10_000))
        taken += 1
    assert taken <= WAITING_BYTES / 10_000


def test_the_watchdog_ends_a_worker_that_is_sent_nothing_while_records_wait(scheduler, monkeypatch):
    watchdog, now = Watchdog(scheduler), 0
    monkeypatch.setattr("stream.kafka.watchdog.monotonic", lambda: now)
    watchdog.unassigned_since = None
    for now in (0, 10 * STALL_SECONDS):  # noqa: B007
        watchdog.check({PLACE: 0})
    watchdog.check({PLACE: 5})
    now += STALL_SECONDS / 2
    watchdog.check({PLACE: 5})
    assert scheduler.take_seeks() == {PLACE: 0}
    now += STALL_SECONDS
    with pytest.raises(Unavailable, match="records waiting"):
        watchdog.check({PLACE: 5})
