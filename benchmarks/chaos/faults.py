"""The faults. Each is a function of a `Round`, and says whether it really took effect.

Faults of one lane come one after another, and the lanes run side by side, so faults overlap.
"""

import resource
import signal
import time
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import psutil
import redis

from benchmarks.chaos import worker
from benchmarks.chaos.deployment import is_alive, send, state
from benchmarks.chaos.redis_group import NAME, SERVERS
from stream.topics import Input
from tests.live import until
from tests.support import article, inputs

WORKERS = "worker-1", "worker-2"
EFFECT_SECONDS = 30  # a fault that shows no effect for so long is not counted
BROKER_SECONDS = 400  # for one to start and catch up, on a busy machine


class Fault(NamedTuple):
    inject: object
    lane: str
    share: float  # of 100 faults


FAULTS = {}


def fault(lane, share):
    def register(inject):
        FAULTS[inject.__name__] = Fault(inject, lane, share)
        return inject

    return register


def within(condition, seconds=EFFECT_SECONDS, pause=0.0):
    """Whether the condition came true in time."""

    def checked():
        with suppress(redis.RedisError):
            return condition() or time.sleep(pause)

    with suppress(AssertionError):
        return bool(until(checked, seconds))
    return False


@fault("processes", 4)
def kill_worker(run):
    return (pid := run.busy_worker()) and send(pid, signal.SIGKILL)


@fault("processes", 3)
def kill_before_relay(run):
    return _die_at(run, worker.DIE_BEFORE_RELAY)


@fault("processes", 3)
def kill_before_trim(run):
    return _die_at(run, worker.DIE_BEFORE_TRIM)


def _die_at(run, trigger):
    if not (pid := run.busy_worker()):
        return False
    [name] = [name for name in WORKERS if run.deployment.pid(name) == pid] or [None]
    with run.deployment.holding(name):
        died = name and send(pid, trigger) and within(lambda: not is_alive(pid))
        return died and until(lambda: run.deployment.exit_code(name)) == -signal.SIGKILL


@fault("processes", 2)
def pause_worker(run, trigger=worker.FREEZE_BEFORE_COMMIT, task=""):
    """It wakes with a commit in hand, after the other worker has taken over and moved on."""
    if not (pid := run.busy_worker(task)) or not send(pid, trigger):
        return False
    try:
        run.traffic.feed()
        within(lambda: state(pid) == psutil.STATUS_STOPPED or not is_alive(pid))
        if frozen := state(pid) == psutil.STATUS_STOPPED:
            run.traffic.feed(20 if task else 3)
            within(lambda: run.service.engine.settle(5), 180 if task else EFFECT_SECONDS)
        return frozen
    finally:
        send(pid, signal.SIGCONT)
        within(lambda: not is_alive(pid), 5)  # with the fence removed, it may live on


@fault("processes", 2)
def join_and_leave(run):
    run.deployment.start("worker-3", run.service.environment, ["worker"], run.without, restart=False)
    pid = run.deployment.pid("worker-3")
    joined = within(lambda: not is_alive(pid) or pid in run.working(), pause=0.2) and is_alive(pid)
    send(pid, signal.SIGTERM)
    until(lambda: not is_alive(pid))
    return joined


@fault("processes", 2)
def kill_server(run):
    return run.readers.connected and run.deployment.kill("server")


@fault("processes", 4)
def poison(run):
    """The verifier checks that both records were rejected."""
    name = f"{worker.POISON}-{len(run.traffic.acknowledged)}"
    text = f"Test record {name} makes the novelty agent raise in Kessock. It is fictional."
    run.traffic.send([*inputs([article(name, text)]), Input("articles", f"{{ no JSON {name}".encode())])
    return True


@fault("kafka", 2.5)
def change_leaders(run):
    """A broker stands still until the others lead its partitions. It gets them back some seconds later."""
    kafka, name = run.deployment.kafka, run.random.choice(run.deployment.kafka.names)
    if not kafka.led_by(name) or not send(pid := run.deployment.pid(name), signal.SIGSTOP):
        return False
    try:
        return within(lambda: kafka.led_by(name) == 0, pause=0.5)
    finally:
        send(pid, signal.SIGCONT)
        _wait_for_broker(run, name)


@fault("kafka", 1.5)
def kill_broker(run):
    return _restart_broker(run, run.random.choice(run.deployment.kafka.names), signal.SIGKILL)


@fault("kafka", 1.5)
def rolling_restart(run):
    """One fault, in which every broker is restarted in turn."""
    return all(_restart_broker(run, name, signal.SIGTERM) for name in run.deployment.kafka.names)


@fault("kafka", 1.5)
def fill_broker_disk(run):
    name = run.random.choice(run.deployment.kafka.names)
    with _full_disk(pid := run.deployment.pid(name)):
        stopped = within(lambda: not is_alive(pid))
    _wait_for_broker(run, name)
    return stopped


def _restart_broker(run, name, how):
    stopped = send(pid := run.deployment.pid(name), how)
    if not within(lambda: not is_alive(pid), 90):
        send(pid, signal.SIGKILL)
    _wait_for_broker(run, name)
    return stopped


def _wait_for_broker(run, name):
    until(lambda: run.deployment.kafka.is_in_sync(name) or time.sleep(1), BROKER_SECONDS)


@contextmanager
def _full_disk(pid):
    """Each write of that process to a file fails."""
    unlimited = resource.RLIM_INFINITY
    with suppress(ProcessLookupError):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, unlimited))
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))


@fault("redis", 2)
def fail_over_to_lagging_replica(run):
    """It counts only if commits were lost."""
    primary, replica = run.redis_roles()
    with run.deployment.holding(primary):
        with _cut(run, [replica], [primary], lose=True):
            if not _lags(run, primary, replica):
                return False
            lost = run.processed(primary) - run.processed(replica)
            run.deployment.kill(primary)
        return _promoted(run, replica) and run.note_loss(lost)


@fault("redis", 2)
def split_brain(run):
    """The old primary is cut off from its replica and the Sentinels, and goes on taking commits."""
    primary, replica = run.redis_roles()
    with _cut(run, [replica, *run.deployment.redis.sentinels], [primary], lose=True):
        lagged, survived = _lags(run, primary, replica), run.processed(replica)
        promoted = _promoted(run, replica)
        time.sleep(run.random.uniform(0, 3))
        return lagged and promoted and run.note_loss(run.processed(primary) - survived)


@fault("redis", 1.5)
def planned_failover(run):
    _, replica = run.redis_roles()
    sentinel = run.deployment.redis.direct[run.random.choice(run.deployment.redis.sentinels)]
    return sentinel.execute_command("SENTINEL FAILOVER", NAME) and _promoted(run, replica)


@fault("redis", 2)
def kill_both_redis(run):
    """If the primary is the one with no append-only file, both go back to its last snapshot."""
    primary, _ = run.redis_roles()
    before = run.processed(primary)
    killed = all(map(run.deployment.kill, SERVERS))
    run.note_loss(before - until(lambda: [run.processed(primary)])[0])
    return killed


@fault("redis", 2)
def kill_replica(run):
    return run.deployment.kill(run.redis_roles()[1])


@fault("redis", 2)
def kill_sentinel(run):
    run.redis_roles()
    return run.deployment.kill(run.random.choice(run.deployment.redis.sentinels))


@fault("redis", 2)
def fill_redis_memory(run):
    server = run.deployment.redis.direct[run.redis_roles()[0]]
    before = _errors(server, "OOM")
    try:
        server.config_set("maxmemory", 1)
        return within(lambda: _errors(server, "OOM") > before)
    finally:
        # A Sentinel may have had the limit written to the server's file meanwhile.
        assert within(lambda: server.config_set("maxmemory", 0) and server.config_rewrite(), 180)


@fault("redis", 2)
def fill_redis_disk(run):
    name = run.redis_roles()[0]
    server, pid = run.deployment.redis.direct[name], run.deployment.pid(name)
    before = _errors(server, "MISCONF")
    with _full_disk(pid):
        within(server.bgsave)
        refused = within(lambda: not is_alive(pid) or _errors(server, "MISCONF") > before)
    assert within(server.save, 180)  # Redis refuses writes until a snapshot succeeds
    return refused


def _errors(server, kind):
    return server.info("errorstats").get(f"errorstat_{kind}", {"count": 0})["count"]


def _lags(run, primary, replica):
    return within(lambda: run.processed(primary) > run.processed(replica) + 20, 15, pause=0.2)


def _promoted(run, name):
    return within(lambda: run.deployment.redis.direct[name].info("replication")["role"] == "master")


@fault("links", 26)
def slow_link(run):
    return _harm_a_link(run, run.random.uniform(1, 3), delay=run.random.uniform(0.05, 0.5))


@fault("links", 20)
def cut_link(run):
    """What was sent meanwhile arrives late. One cut in six outlasts the sessions of workers and brokers."""
    return _harm_a_link(run, run.random.uniform(*run.random.choice([(0.5, 2.5)] * 5 + [(5, 9)])))


@fault("links", 11.5)
def break_link(run):
    """What was sent meanwhile is lost, requests and answers alike, and the connections are closed."""
    return _harm_a_link(run, run.random.uniform(0.2, 1), lose=True)


def _harm_a_link(run, seconds, **how):
    brokers, sentinels = run.deployment.kafka.names, run.deployment.redis.sentinels
    clients = [*WORKERS, *WORKERS, "server", "publisher"]
    pairs = [(clients, brokers), (clients, SERVERS), (brokers, brokers)] * 3
    pairs += [(clients, sentinels), (SERVERS, SERVERS), (sentinels, SERVERS), (sentinels, sentinels)]
    one, other = map(run.random.choice, run.random.choice(pairs))
    if one == other:
        return False
    with _cut(run, [one], [other], **how) as harms:
        if other not in sentinels and not any(harm.connections for harm in harms):
            return False
        time.sleep(seconds)
    if felt := any(harm.bytes for harm in harms):
        run.links[" and ".join(name.partition("-")[0] for name in (one, other))] += 1
    return felt


@contextmanager
def _cut(run, these, those, **how):
    deployment = run.deployment
    with ExitStack() as stack:
        yield [
            stack.enter_context(
                deployment.links.harming(lambda names=sources: map(deployment.pid, names), ports, **how)
            )
            for sources, targets in ((these, those), (those, these))
            if (ports := [port for name in targets for port in deployment.ports(name)])
        ]
