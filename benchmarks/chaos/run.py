"""A supervised service under a steady flow of news, and the faults that can be done to it."""

import random
import signal
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil

from benchmarks.chaos import worker
from newsloom.local.supervisor import Program
from stream.topics import Input
from tests.live import Service, addresses, start_servers, until
from tests.support import article, inputs

FAULTS = (
    "kill_worker",
    "kill_before_relay",
    "kill_before_trim",
    "pause_worker",
    "join_and_leave",
    "kill_kafka",
    "kill_redis",
    "fill_redis",
    "poison",
)
SECONDS_BETWEEN_RECORDS = 0.5
WORKERS = ("worker-1", "worker-2")


class Chaos:
    """Each fault returns when the clock for its recovery starts."""

    def __init__(self, service, folder, records, seed):
        self.service, self._folder, self._records = service, folder, iter(records)
        self._random, self._taking = random.Random(seed), threading.Lock()
        self._poisoned = 0
        self.acknowledged = set()

    def inject(self, fault):
        """Returns the seconds from the fault until all news published by then had been worked off."""
        with self._flowing():
            until(lambda: self._is_whole(len(WORKERS)))
            time.sleep(self._random.uniform(0, 1))
            with getattr(self, f"_{fault}")():
                struck = time.monotonic()
                self.feed()
                until(lambda: self.service.engine.settle(5))
                seconds = time.monotonic() - struck
        until(lambda: self.service.engine.settle(5))
        return seconds

    def wake_a_stale_owner_of_stories(self):
        """With no news flowing when it wakes, nothing can write over what it damages."""
        until(lambda: self._is_whole(len(WORKERS)))
        [owner] = (w for w in self.service.engine.status().workers if "stories:accepted:0" in w.tasks)
        victim = psutil.Process(owner.pid)
        victim.send_signal(worker.FREEZE_STORIES)
        self.feed()
        until(lambda: _state(victim) == psutil.STATUS_STOPPED)
        self.feed(20)
        until(lambda: self.service.engine.settle(5))
        _wake(victim)

    def feed(self, count=1):
        """A send that fails is made again, so Kafka may hold a record twice, as it may a user's."""
        with self._taking:
            batch = inputs([next(self._records) for _ in range(count)])
        self._send(batch)

    @contextmanager
    def _flowing(self):
        stop = threading.Event()

        def flow():
            while not stop.wait(SECONDS_BETWEEN_RECORDS):
                self.feed()

        with ThreadPoolExecutor(1) as pool:
            flowing = pool.submit(flow)
            try:
                yield
            finally:
                stop.set()
        flowing.result()

    def _send(self, batch):
        keyed = [Input(record.topic, record.value, key=str(zlib.crc32(record.value))) for record in batch]
        until(lambda: self.service.engine.send(keyed) is None)
        self.acknowledged |= {record.value for record in batch}

    def _is_whole(self, workers):
        status = self.service.engine.status()
        working = [found for found in status.workers if found.tasks and _is_alive(found.pid)]
        # Just after a rebalance, a worker's last heartbeat may still list tasks that it has handed over.
        tasks = [task for found in working for task in found.tasks]
        return len(working) == workers and len(tasks) == len(set(tasks)) and not status.problems

    def _process(self, name=None):
        return psutil.Process(int((self._folder / f"{name or self._random.choice(WORKERS)}.pid").read_text()))

    @contextmanager
    def _killing(self, name=None):
        self.feed(3)  # so that it dies with work in hand
        time.sleep(self._random.uniform(0, 0.2))
        self._process(name).kill()
        yield

    def _kill_worker(self):
        return self._killing()

    def _kill_kafka(self):
        return self._killing("kafka")

    def _kill_redis(self):
        return self._killing("redis")

    @contextmanager
    def _triggering(self, trigger):
        victim = self._process()
        victim.send_signal(trigger)
        until(lambda: not _is_alive(victim.pid))
        yield

    def _kill_before_relay(self):
        return self._triggering(worker.DIE_BEFORE_RELAY)

    def _kill_before_trim(self):
        return self._triggering(worker.DIE_BEFORE_TRIM)

    @contextmanager
    def _pause_worker(self):
        """It wakes with a commit in hand, after the other worker has taken over and moved on."""
        victim = self._process()
        victim.send_signal(worker.FREEZE_BEFORE_COMMIT)
        until(lambda: _state(victim) == psutil.STATUS_STOPPED)
        try:
            self.feed(8)
            yield
        finally:
            _wake(victim)

    @contextmanager
    def _join_and_leave(self):
        third = psutil.Popen(self.command, env=self.service.environment)
        try:
            until(lambda: self._is_whole(len(WORKERS) + 1))
            self.feed(3)
            third.terminate()
            yield
            assert third.wait(60) == 0
        finally:
            with suppress(psutil.NoSuchProcess):
                third.kill()

    @contextmanager
    def _fill_redis(self):
        """Recovery counts from when Redis has memory again."""
        self.service.redis.config_set("maxmemory", 1)
        self.feed(3)
        time.sleep(self._random.uniform(1, 4))
        self.service.redis.config_set("maxmemory", 0)
        yield

    @contextmanager
    def _poison(self):
        self._poisoned += 1
        text = f"Test record {self._poisoned} makes the novelty agent raise in Kessock. It is fictional."
        records = [
            *inputs([article(f"{worker.POISON}-{self._poisoned}", text)]),
            Input("articles", b"{ no JSON"),
        ]
        self._send(records)
        yield


def _wake(victim):
    victim.send_signal(signal.SIGCONT)
    with suppress(AssertionError):  # with the fence removed, it may live on
        until(lambda: not _is_alive(victim.pid), 10)


def _is_alive(pid):
    """A worker that has just exited still has its heartbeat, and its pid until it is restarted."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def _state(process):
    with suppress(psutil.NoSuchProcess):
        return process.status()


@contextmanager
def chaos(home, records, *, seed=0, without=()):
    """Two workers on four partitions. Whatever dies is restarted by the supervisor that `up` uses."""
    environment, stop = addresses(home), threading.Event()
    with ExitStack() as stack:
        supervisor = stack.enter_context(start_servers(environment))
        service = stack.enter_context(Service(environment))
        run = Chaos(service, home / "run", records, seed)
        run.command = [sys.executable, "-m", worker.__name__, *without]
        supervisor.start(*(Program(name, run.command, environment=service.environment) for name in WORKERS))

        def tend():
            while not stop.wait(0.2):
                supervisor.tend()

        tending = threading.Thread(target=tend)
        tending.start()
        stack.callback(tending.join)
        stack.callback(stop.set)
        yield run
