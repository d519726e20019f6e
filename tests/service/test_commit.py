"""The commit and the lanes against real Redis, with the test in the place of Kafka."""

import asyncio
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
from stream.kafka.lanes import WAITING_BYTES, Lanes
from stream.kafka.ledger import Entry, Fenced, Ledger
from stream.kafka.store import RedisStore
from stream.kafka.watchdog import STALL_SECONDS, Watchdog
from stream.task import Task
from stream.topics import Message
from stream.view import View
from tests.live import until
from tests.stream.ledgers import ACCOUNTING, BALANCES, BANK, CHECKING, UNLUCKY, Checker, payment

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
    progress, unsent = Ledger(store, "first").claim(TASK, owner)
    task = Task(BANK, ACCOUNTING, 0, store, progress)

    def process(*offsets):
        [commit] = task.run([message(offset) for offset in offsets])
        return Ledger(store, "first").commit([Entry(TASK, 0, owner, commit)])[0]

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
    ledger, entries = Ledger(store, "first"), []
    for partition in (0, 1):
        task = f"accountant:checked:{partition}"
        [commit] = Task(BANK, ACCOUNTING, partition, store, ledger.claim(task, "first")[0]).run([message(0)])
        entries.append(Entry(task, partition, "first", commit))
    ledger.claim(entries[stale].task, "second")
    with pytest.raises(Fenced):
        ledger.commit(entries)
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
    parcel = process(0)
    with store.connection() as client:
        client.set(store.key("generation"), generation) if generation else client.delete(
            store.key("generation")
        )
    ledger = Ledger(store, "first")
    for write in (
        lambda: process(1),
        lambda: ledger.claim(TASK, "again"),
        lambda: ledger.mark_sent([parcel]),
    ):
        with pytest.raises(Fenced):
            write()
    assert ledger.states([TASK])[TASK].unsent == 1


def test_a_fetch_that_spans_a_rebalance_is_dropped(lanes, monkeypatch):
    """It may return records from Kafka's own offset, which must not pass for the next in line."""
    thread = ConsumerThread.__new__(ConsumerThread)
    thread.owner, thread.follows = SimpleNamespace(lanes=lanes), {PLACE: 0}
    thread.consumer = SimpleNamespace(flow_active=True)

    async def rebalancing(*_):
        thread.follows = {}
        return {PLACE: [SimpleNamespace(offset=900, headers=())]}

    monkeypatch.setattr(ConsumerThread.__base__, "_fetch_records", rebalancing)
    assert asyncio.run(thread._fetch_records(SimpleNamespace(assignment=set), {PLACE})) == {}


def test_the_next_owner_finds_what_was_committed_but_not_sent(store):
    process, _, _ = owned_by(store, "first")
    parcels = [process(0), process(1, 2), process(3)]
    Ledger(store, "first").mark_sent(parcels[:1])
    assert Ledger(store, "first").states([TASK])[TASK].sent_up_to == 1
    assert owned_by(store, "second")[2] == parcels[1:]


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
    Ledger(store, "first").claim(TASK, "only")
    [commit] = Task(BANK, ACCOUNTING, 0, store, Ledger(store, "first").states([TASK])[TASK].progress).run(
        [message(n, account=str(n)) for n in range(5000)]
    )
    Ledger(store, "first").commit([Entry(TASK, 0, "only", commit)])
    assert [key for _, key, _ in View(store, 1).since(BALANCES, View(store, 1).cursor(BALANCES) - 2)] == [
        "4998",
        "4999",
    ]
    assert View(store, 1).count(BALANCES) == 5000


@pytest.fixture
def lanes(store):
    lanes = Lanes(BANK, store, Ledger(store, "first"), lambda parcel: None, lambda *_: None)
    lanes.claim([(PLACE, ACCOUNTING, "checked")])
    return lanes


def start(*loops):
    for loop in loops:
        threading.Thread(target=loop, daemon=True).start()


def test_a_lane_takes_each_record_once_whatever_faust_drops_or_repeats(store, lanes):
    start(lanes.run, lanes.store)
    for follows, offset in [(0, 0), (1, 1), (1, 1), (3, 3)]:  # 1 comes twice, and 2 is dropped
        lanes.offer(PLACE, follows, message(offset))
    assert lanes.take_seeks() == {PLACE: 2}
    for follows, offset in [(2, 2), (3, 3), (4, 7)]:  # Kafka has nothing from 4 to 6
        lanes.offer(PLACE, follows, message(offset))
    lanes.skip(PLACE, 8, 10)
    until(lambda: Ledger(store, "first").states([TASK])[TASK].progress.offset == 10)
    assert View(store, 1).get(BALANCES, "a") == [100, 101, 102, 103, 107]


def test_other_lanes_go_on_while_a_commit_waits_for_the_disk(store, lanes):
    places = [PLACE, ("checked", 1)]
    lanes.claim([(place, ACCOUNTING, "checked") for place in places])
    start(lanes.run)
    for offset in (0, 1):
        for place in places:
            lanes.offer(place, offset, message(offset))
        until(lambda: all(lane.storing for lane in lanes.owned.values()))
    assert [len(lane.waiting) for lane in lanes.owned.values()] == [1, 1]
    start(lanes.store)
    until(
        lambda: all(store.values(BALANCES.name, partition, ["a"]) == [b"[100,101]"] for partition in (0, 1))
    )


def test_later_stages_run_between_the_records_of_a_batch_of_input(store, monkeypatch):
    committed, entry = [], ("payments", 0)
    lanes = Lanes(
        BANK, store, Ledger(store, "first"), lambda parcel: None, lambda name, *_: committed.append(name)
    )
    lanes.claim([(entry, CHECKING, "payments"), (PLACE, ACCOUNTING, "checked")])
    monkeypatch.setattr(Checker, "process", lambda *_: lanes.offer(PLACE, 0, message(0)))
    for offset in (0, 1):
        lanes.offer(entry, offset, replace(message(offset), topic="payments"))
    start(lanes.run, lanes.store)
    until(lambda: len(committed) == 2)
    assert committed == ["accountant", "checker"]


def test_a_batch_that_is_run_in_parts_builds_on_the_parts_before(store, lanes):
    for offset, amount in enumerate([1, UNLUCKY, 2]):
        lanes.offer(PLACE, offset, replace(message(offset), value=payment("a", amount).value))
    start(lanes.run)
    until(lambda: lanes.owned[PLACE].storing)
    start(lanes.store)
    until(lambda: Ledger(store, "first").states([TASK])[TASK].progress.offset == 3)
    assert View(store, 1).get(BALANCES, "a") == [1, 2]


def test_the_agent_of_a_partition_that_has_gone_to_another_worker_is_freed(store, lanes):
    start(lanes.run, lanes.store)
    lanes.offer(PLACE, 0, message(0))
    until(lambda: View(store, 1).count(BALANCES))
    lane = lanes.owned[PLACE]  # as the worker's other threads may hold it
    agent = weakref.ref(lane.task._agent)
    lanes.release()
    lanes.claim([])
    assert agent() is None


def test_a_burst_stays_in_kafka(lanes):
    taken = 0
    while lanes.with_room():
        lanes.offer(PLACE, taken, message(taken, account="a" * 10_000))
        taken += 1
    assert taken <= WAITING_BYTES / 10_000


def test_the_watchdog_ends_a_worker_that_is_sent_nothing_while_records_wait(lanes, monkeypatch):
    watchdog, now = Watchdog(lanes), 0
    monkeypatch.setattr("stream.kafka.watchdog.monotonic", lambda: now)
    watchdog.unassigned_since = None
    for now in (0, 10 * STALL_SECONDS):  # noqa: B007
        watchdog.check({PLACE: 0})
    watchdog.check({PLACE: 5})
    now += STALL_SECONDS / 2
    watchdog.check({PLACE: 5})
    assert lanes.take_seeks() == {PLACE: 0}
    now += STALL_SECONDS
    with pytest.raises(Unavailable, match="records waiting"):
        watchdog.check({PLACE: 5})
