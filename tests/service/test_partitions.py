"""Raising the number of partitions, on real Kafka and Redis."""

import asyncio
import contextlib
import dataclasses
import itertools
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec import structs

from agents.chains.tables import WINDOWS
from agents.novelty.tables import STORIES as NOVELTY_STORIES
from newsloom.settings import load_settings
from newsloom.wiring import cluster, topology
from stream.codec import encode
from stream.engine import WorkerStatus
from stream.errors import Unavailable, UserError
from stream.kafka import repartition
from stream.kafka.broker import Broker
from stream.kafka.client import KafkaEngine
from stream.kafka.generation import open_generation, read_generation
from stream.kafka.headers import message_of, origin_of
from stream.kafka.monitor import Monitor
from stream.kafka.relay import Relay
from stream.kafka.store import RedisStore
from stream.kafka.task_store import TaskCommit, TaskStore
from stream.placement import PARTITION_NOTES, Placement
from stream.task import Task, task_name
from stream.topics import Input, Message, partition_of
from stream.view import View
from tests.live import PATIENCE, Service, until
from tests.service.bank import Bank
from tests.stream.bank import ACCOUNTING, BALANCES, BANK, CHECKING, REFUSALS, UNLUCKY, payment
from tests.support import EmbeddedService, sample

ACCOUNTS = [f"account {n}" for n in range(12)]
MOVABLE = dataclasses.replace(ACCOUNTING, placements=lambda view: [Placement(BALANCES, lambda key, _: key)])
FLOW = dataclasses.replace(BANK, stages=(CHECKING, MOVABLE, BANK.stages[2]), partitions=2)


class Stopped:
    """A bank with no worker. The test runs its first agent by hand, and so decides what is left unsent."""

    def __init__(self, environment, flow=FLOW):
        settings = load_settings(environment | {"NEWSLOOM_PREFIX": f"bank-{uuid.uuid4().hex[:8]}"})
        self.cluster, self.flow = cluster(settings), flow
        self.store = RedisStore(self.cluster)
        self.id = until(self.open).id
        self.tasks = TaskStore(self.store, self.id)

    def with_broker(self, action):
        async def run():
            broker = Broker(self.cluster)
            try:
                return await action(broker)
            finally:
                await broker.close()

        return asyncio.run(run())

    def open(self):
        return self.with_broker(lambda broker: open_generation(self.cluster, self.flow, self.store, broker))

    @property
    def partitions(self):
        return read_generation(self.store).partitions

    def pay(self, amount, *, sent):
        """Pay into every account. The outputs stay in the outbox, even if they are `sent` too."""
        name, flow = "checker:payments:0", dataclasses.replace(FLOW, partitions=self.partitions)
        progress, unsent = self.tasks.claim(name, "test")
        messages = [
            Message(topic="payments", partition=0, offset=at, value=payment(account, amount).value, arrived=0)
            for at, account in enumerate(ACCOUNTS, progress.offset)
        ]
        [commit] = Task(flow, CHECKING, 0, self.store, progress).run(messages)
        unsent += self.tasks.commit([TaskCommit(name, 0, "test", commit)])

        async def send(broker):
            names = {name: self.cluster.topic_name(topic, self.id) for name, topic in FLOW.topics.items()}
            relay = Relay(broker, self.tasks, FLOW, names)
            await relay.send(relay._record(output) for batch in unsent for output in batch.outputs)

        if sent:
            self.with_broker(send)

    def records(self, topic, partition=0):
        tp = self.cluster.topic_name(self.flow.topics[topic], self.id), partition

        async def read(broker):
            return [record async for record in broker.read(tp, 0, (await broker.end_offsets([tp]))[tp])]

        return self.with_broker(read)

    def work_off(self, stage, partition=0):
        """As a worker does, except that the outputs stay in the outbox."""
        [topic] = stage.topics
        progress, _ = self.tasks.claim(name := task_name(stage.name, topic.name, partition), "test")
        messages = [message_of(r, topic.name) for r in self.records(topic.name, partition)[progress.offset :]]
        for commit in Task(FLOW, stage, partition, self.store, progress).run(messages):
            self.tasks.commit([TaskCommit(name, partition, "test", commit)])

    @contextlib.contextmanager
    def undone_in_redis(self):
        """A backup is taken before the block, and restored after it."""
        with self.store.connection() as client:
            backup = {key: client.dump(key) for key in self.keys()}
            yield
            client.delete(*self.keys())
            for key, dumped in backup.items():
                client.restore(key, 0, dumped)

    def raise_to(self, count, report=lambda step: None):
        return asyncio.run(repartition.raise_partitions(self.cluster, FLOW, count, report))

    def balances(self):
        """It checks that each row is in its own partition, and in no other."""
        view, count = View(self.store, 8), self.partitions
        found = [(key, row, p) for p in range(8) for key, row in view.rows(BALANCES, p)]
        assert all(p == partition_of(key, count) for key, _, p in found)
        return {key: row for key, row, _ in found}

    def keys(self, pattern="*"):
        with self.store.connection() as client:
            return list(client.scan_iter(self.store.key(pattern), count=1000))


@pytest.fixture
def bank(environment):
    return Stopped(environment)


def test_killed_at_any_point_and_run_again_it_loses_and_doubles_nothing(bank, monkeypatch):
    class Killed(BaseException):
        pass

    connection = RedisStore.connection

    @contextlib.contextmanager
    def mortal(store):
        """Once the command is dead, nothing of it reaches Redis, not even its cleaning up."""
        if store is not bank.store and next(uses_left) <= 0:
            raise Killed
        with connection(store) as client:
            yield client

    bank.pay(1, sent=True)
    bank.pay(2, sent=False)
    monkeypatch.setattr(RedisStore, "connection", mortal)
    left_rows = False
    for lifetime in itertools.count():
        uses_left = itertools.count(lifetime, -1)
        with contextlib.suppress(Killed):
            bank.raise_to(3)
            break
        assert all(row in ([1], [1, 2]) for row in bank.balances().values())
        left_rows |= bool(bank.keys("staged:*"))
    assert left_rows
    assert (bank.partitions, bank.balances()) == (3, {account: [1, 2] for account in ACCOUNTS})
    assert bank.keys("staged*") == []
    assert len({origin_of(record) for record in bank.records("receipts")}) == 2 * len(ACCOUNTS)


def test_a_worker_that_runs_or_starts_meanwhile_stops_it(bank, monkeypatch):
    monitor, worker = Monitor(bank.cluster, FLOW, bank.id, bank.store, None), WorkerStatus(77, "here", [], [])
    bank.pay(1, sent=True)
    with monkeypatch.context() as patch:
        patch.setattr(repartition, "SILENT_SECONDS", -1)
        patch.setattr("stream.kafka.monitor.SILENT_SECONDS", 600)
        monitor.heartbeat(worker)
        with pytest.raises(UserError, match=r"Workers are running \(77 on here\)"):
            bank.raise_to(4)
    monitor.deregister(worker)
    for intrusion in (bank.open, lambda: bank.tasks.claim("clerk:refused:0", "another")):
        thread = ThreadPoolExecutor(1)
        with thread, pytest.raises(Unavailable, match="took over"):
            bank.raise_to(
                4, lambda step, act=intrusion, on=thread: "Adding" in step and on.submit(act).result()
            )
        assert (bank.open().partitions, bank.keys("staged*")) == (2, [])
    assert bank.raise_to(4).rows == len(ACCOUNTS)
    assert bank.raise_to(4).before == 4
    with pytest.raises(UserError, match="has 4 partitions, and Kafka cannot lower"):
        bank.raise_to(3)


def test_a_worker_that_missed_the_change_exits(environment):
    with Bank(environment) as bank:
        worker = bank.spawn()
        bank.send("payments", "first")
        bank.settle()
        changed = structs.replace(read_generation(bank.store), partitions=5)
        bank.store.write("SET", bank.store.key("generation"), encode(changed))
        assert worker.wait(PATIENCE) == 1


def test_a_backup_from_before_is_raised_again(bank):
    bank.pay(1, sent=True)
    with bank.undone_in_redis():
        bank.raise_to(5)
        bank.pay(2, sent=True)
    with pytest.raises(UserError, match=r"from before they were raised\. Run `newsloom partitions 5`"):
        bank.open()
    bank.raise_to(5)
    assert bank.open().partitions == 5
    bank.pay(2, sent=False)  # as a worker does, which reads that input again
    bank.raise_to(6)
    assert bank.balances() == {account: [1, 2] for account in ACCOUNTS}


def test_after_a_restore_and_a_second_raise_no_later_agent_gets_an_output_twice(bank):
    with bank.undone_in_redis():
        bank.pay(UNLUCKY, sent=True)
        bank.raise_to(3)  # the accountant rejects each payment
    bank.raise_to(3)
    bank.pay(UNLUCKY, sent=True)
    bank.raise_to(4)  # and does so again, at other offsets
    bank.work_off(FLOW.stages[2])
    assert len(bank.records("refused")) == 2 * len(ACCOUNTS)
    assert View(bank.store, 4).count(REFUSALS) == len(ACCOUNTS)


def test_it_waits_until_the_commits_that_redis_lost_have_been_made_again(bank):
    """The new partitions would not know which of the repeated records the old ones have had."""
    with bank.undone_in_redis():
        bank.pay(1, sent=True)
    for partition in range(2):
        bank.work_off(MOVABLE, partition)
    with pytest.raises(UserError, match="Start the workers"):
        bank.raise_to(3)
    bank.pay(1, sent=True)
    bank.raise_to(3)
    assert bank.balances() == {account: [1] for account in ACCOUNTS}


def test_a_record_that_is_sent_again_keeps_the_keys_that_it_is_for(bank):
    bank.raise_to(3)
    bank.raise_to(4)
    with contextlib.closing(KafkaEngine(bank.cluster, FLOW)) as engine:
        assert engine.notes(PARTITION_NOTES)["first"] == "2"
        engine.send([Input("checked", b"{}", partition=3, shares=((1, 2),))])
    assert [message_of(record, "checked").shares for record in bank.records("checked", 3)] == [((1, 2),)]


def test_the_service_goes_on_as_one_that_always_had_that_number(environment):
    records = [{"kind": "watch", "id": f"w{n}", "query": "said"} for n in range(3)] + sample()[::3]
    always = EmbeddedService(*records, partitions=3)
    with Service(environment, partitions=2) as service:
        service.start("--agents", "intake,stories")  # so the analyses' records are left waiting
        for _, run in itertools.groupby(service.in_order(records[:14]), key=lambda record: record.topic):
            service.engine.send(run)
            until(lambda: not any(agent.lag for agent in service.engine.status().agents[:2]))
        service.stop()
        assert [(done["before"], done["after"]) for done in service.json("partitions", "3")] == [(2, 3)]
        service.start()
        service.send(*records[14:])
        assert service.rejected == []
        assert sorted(a["id"] for a in service.alerts()) == sorted(a["id"] for a in always.alerts())
        store = RedisStore(cluster(service.settings))
        moving = {stage.name for stage in topology(service.settings).stages if stage.topics[0].partitioned}
        tables = {table for table, _ in always.engine.store.dump() if table.partition(".")[0] in moving}
        for table, partition in itertools.product(tables, range(3)):
            ours, theirs = (dict(each.keys(table, partition)) for each in (store, always.engine.store))
            assert ours.keys() == theirs.keys(), table
        for table in (NOVELTY_STORIES, WINDOWS):
            assert dict(service.view.rows(table)) == dict(always.view.rows(table))
