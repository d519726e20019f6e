"""Real Redis servers that lose their last commits. They have no append-only file, and refuse CONFIG."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from benchmarks.chaos.links import Links
from benchmarks.chaos.redis_group import ACCOUNT, NAME, SERVERS, RedisGroup
from newsloom.admin import _redis_findings
from newsloom.local.supervisor import Supervisor
from newsloom.settings import load_settings
from newsloom.wiring import cluster
from stream.errors import Unavailable, Unreachable, UserError
from stream.kafka import replicas
from stream.kafka.attempts import MAX_ATTEMPTS
from stream.kafka.persistence import rewrite
from stream.kafka.redis_checks import redis_findings, require_fit_redis
from stream.kafka.store import RedisNotes, RedisStore
from tests.live import PATIENCE, addresses, free_port, until
from tests.service.bank import Bank
from tests.service.test_recovery import admin
from tests.stream.bank_worker import JOURNAL

PRIMARY, REPLICA = SERVERS
NEVER_MS = 600_000


@contextmanager
def started(home, **options):
    with Links() as links, Supervisor(home / "run", print) as supervisor:
        group = RedisGroup(home, links, **options)
        group.links, group.supervisor, group.home = links, supervisor, home
        supervisor.start(*group.programs)
        until(group.roles)
        yield group


@pytest.fixture
def group(tmp_path):
    """Its Sentinel starts no failover until a test says so, however slow the machine is."""
    with started(tmp_path, sentinels=1, down_after_ms=NEVER_MS) as group:
        yield group


def process(group, name):
    return psutil.Process(int((group.home / "run" / f"{name}.pid").read_text()))


def lagging(group, delay=None):
    return group.links.harming(
        lambda: [process(group, REPLICA).pid], [group.ports[PRIMARY]], delay, lose=True
    )


def store_at(group, url=None, **options):
    environment = addresses(group.home) | {"NEWSLOOM_REDIS": url or group.url}
    return RedisStore(cluster(load_settings(environment)), **options)


def own_url(group, name):
    return f"redis://{ACCOUNT}@{group.address(name)}/0"


def work(bank, name):
    """From several partitions and an instruction, so that the journal's order is the outcome of a race."""
    for number in range(8):
        bank.send("payments", f"{name} {number}", partition=number % 4)
    bank.send("rules", f"{name} rule")
    bank.settle()
    return bank.engine.view.since(JOURNAL, 0)


def check_the_next_worker_goes_on(bank, before_the_loss):
    """Each row is back with the cursor that it had, so a reader that holds one misses and repeats nothing."""
    assert bank.workers[-1].wait(PATIENCE) == 1
    until(lambda: len(bank.journal()) < len(before_the_loss))
    bank.spawn()
    rows = work(bank, "later")
    assert rows[: len(before_the_loss)] == before_the_loss
    assert len(bank.journal()) == len(before_the_loss) + 9


def test_sentinel_promotes_a_replica_that_lags(environment, group):
    with Bank(environment | {"NEWSLOOM_REDIS": group.url}) as bank:
        bank.spawn()
        work(bank, "kept")
        group.snapshot()
        with lagging(group):
            rows = work(bank, "lost")
            process(group, PRIMARY).kill()
        group.direct["sentinel-1"].sentinel_set(NAME, "down-after-milliseconds", 1000)
        until(lambda: group.direct[REPLICA].info()["role"] == "master")
        group.direct["sentinel-1"].sentinel_set(NAME, "down-after-milliseconds", NEVER_MS)
        check_the_next_worker_goes_on(bank, rows)


def test_the_address_moves_while_the_old_primary_still_takes_writes(environment, group):
    port = free_port()
    group.links.forward(port, group.own_ports[PRIMARY])
    process(group, "sentinel-1").suspend()  # a managed service has its own way to fail over
    with Bank(environment | {"NEWSLOOM_REDIS": f"redis://{ACCOUNT}@127.0.0.1:{port}/0"}) as bank:
        bank.spawn()
        work(bank, "kept")
        until(lambda: group.direct[REPLICA].exists(bank.store.key("generation")))
        group.direct[REPLICA].replicaof("no", "one")
        rows = work(bank, "lost")
        group.links.forward(port, group.own_ports[REPLICA])
        check_the_next_worker_goes_on(bank, rows)
    process(group, "sentinel-1").resume()


def test_a_loss_that_breaks_no_connection_is_noticed_and_a_deadly_record_stays_rejected(environment):
    with Bank(environment) as bank, bank.store.connection() as client:
        bank.send("payments", "deadly once")
        client.set(bank.store.key("generation"), '{"format":2,"id":"g","partitions":4,"replay_until":{}}')
        snapshot = client.dump(bank.store.key("generation"))
        client.hset(bank.store.key("attempts", "g", "teller:payments:0"), "0-0", MAX_ATTEMPTS)
        bank.spawn()
        rows, refusals = work(bank, "lost"), bank.refusals()
        assert [refusal.bytes for refusal in refusals] == [b'"deadly once"']

        with client.pipeline() as transaction:
            transaction.delete(*client.keys(bank.store.key("*")))
            transaction.restore(bank.store.key("generation"), 0, snapshot).execute()
        check_the_next_worker_goes_on(bank, rows)
        assert bank.refusals() == refusals
        assert bank.engine.status().agents[0].rejected == 1


SLOW_TO_CLAIM = """
import pathlib, runpy, sys, time
from stream.kafka import consumer, scheduler

def claim(*_):
    time.sleep(consumer.SESSION_SECONDS + 1)
    pathlib.Path(sys.argv[2]).touch()
    time.sleep(600)

scheduler.Scheduler.claim = claim
runpy.run_module("tests.stream.bank_worker", run_name="__main__")
"""


def test_a_worker_stays_in_the_group_while_a_slow_redis_hands_it_the_partitions(environment, tmp_path):
    with Bank(environment) as bank:
        command = [sys.executable, "-c", SLOW_TO_CLAIM, "1", tmp_path / "late"]
        bank.workers.append(subprocess.Popen(command, env=bank.environment))
        until((tmp_path / "late").exists)
        service = SimpleNamespace(settings=bank.cluster)
        [answer] = admin(service, lambda client: client.describe_consumer_groups([bank.cluster.prefix]))
        assert [group["state"] for group in answer.to_object()["groups"]] == ["Stable"]


def test_a_pinned_store_refuses_a_redis_that_has_restarted_and_any_other_goes_on(group):
    pinned, free = (store_at(group, own_url(group, PRIMARY), pinned=each) for each in (True, False))
    RedisNotes(pinned, "notes")["a"] = "saved"
    rewrite(free, "BGREWRITEAOF")
    assert not list(group.home.glob("*/appendonlydir"))
    rewrite(free, "BGSAVE")
    RedisNotes(pinned, "notes")["a"] = "lost"
    process(group, PRIMARY).kill()
    assert until(lambda: group.supervisor.tend() or RedisNotes(free, "notes")["a"] == "saved")
    for _ in range(2):
        with pytest.raises(Unreachable):
            RedisNotes(pinned, "notes")["a"]
    with pytest.raises(Unreachable, match="has restarted or failed over"):
        RedisNotes(pinned, "notes")["a"]


def test_a_write_waits_for_a_slow_replica_and_only_once_for_one_that_is_cut_off(group, monkeypatch):
    notes = RedisNotes(store_at(group), "notes")
    monkeypatch.setattr(replicas, "RECOUNT_SECONDS", PATIENCE)
    monkeypatch.setattr(replicas, "WAIT_MS", 4000)
    until(lambda: group.direct[PRIMARY].info()["slave0"]["state"] == "online")
    with group.links.harming(lambda: [process(group, REPLICA).pid], [group.ports[PRIMARY]], 0.1):
        notes["slow"] = "1"
        assert group.direct[REPLICA].hget("newsloom:notes:notes", "slow") == "1"
    monkeypatch.setattr(replicas, "WAIT_MS", 50)
    with lagging(group):
        for number in range(20):
            notes[f"cut {number}"] = "1"
    assert group.direct[PRIMARY].info("commandstats")["cmdstat_wait"]["calls"] == 2

    group.direct[PRIMARY].execute_command("ACL SETUSER", ACCOUNT.split(":")[0], "-wait")
    until(lambda: group.direct[PRIMARY].info().get("slave0", {}).get("state") == "online")
    RedisNotes(store_at(group), "notes")["refused"] = "1"
    assert notes["refused"] == "1"


def test_the_sentinel_with_the_latest_failover_is_believed(tmp_path):
    with (
        started(tmp_path, sentinels=2, down_after_ms=NEVER_MS) as group,
        group.links.harming(lambda: [process(group, "sentinel-1").pid], group.ports.values()),
        group.links.harming(lambda: [process(group, "sentinel-2").pid], [group.ports["sentinel-1"]]),
    ):
        group.direct["sentinel-2"].execute_command("SENTINEL FAILOVER", NAME)
        store = store_at(group)

        def reaches_the_new_primary():
            with store.connection() as client:
                return client.info()["tcp_port"] == group.own_ports[REPLICA]

        until(reaches_the_new_primary)
        assert group.direct["sentinel-1"].sentinel_master(NAME)["port"] == group.ports[PRIMARY]


def test_each_mistake_is_named(group):
    def findings(url=None):
        return until(lambda: [" ".join(str(finding) for finding in redis_findings(store_at(group, url)))])[0]

    until(lambda: findings() == "")
    assert "is a replica. Point" in findings(own_url(group, REPLICA))
    with pytest.raises(Unreachable, match="is a replica"):
        RedisNotes(store_at(group, own_url(group, REPLICA)), "notes")["a"] = "1"
    sentinel = store_at(group, f"redis://{group.address('sentinel-1')}")
    with pytest.raises(Unavailable, match="is a Sentinel"):
        require_fit_redis(sentinel)
    assert "is a Sentinel" in str(_redis_findings(sentinel.cluster)[0][0])  # though it has no state to read
    with pytest.raises(Unavailable, match="knows no primary named other"):
        require_fit_redis(store_at(group, group.url.removesuffix(NAME) + "other"))
    with pytest.raises(UserError, match="A Sentinel in NEWSLOOM_REDIS"):
        store_at(group, f"redis+sentinel://127.0.0.1/{NAME}")

    absent = f"127.0.0.1:{free_port()}"
    assert f"Sentinel at {absent} could not lead" in findings(group.url.replace("@", f"@{absent},"))
    with pytest.raises(Unreachable, match="Cannot reach any Sentinel"):
        require_fit_redis(store_at(group, f"redis+sentinel://{absent}/{NAME}"))

    process(group, REPLICA).kill()
    until(lambda: "has no append-only file and no replica" in findings())

    group.direct["sentinel-1"].execute_command("ACL SETUSER default resetpass >other")
    with pytest.raises(Unavailable, match="NEWSLOOM_REDIS_SENTINEL_PASSWORD"):
        require_fit_redis(store_at(group))
    until(
        lambda: not require_fit_redis(RedisStore(replace(store_at(group).cluster, sentinel_password="other")))
    )
