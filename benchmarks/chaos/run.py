"""One round: a service of its own under a flow of news, to which faults are done."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import redis
from aiokafka.errors import KafkaError

from benchmarks.chaos.deployment import is_alive
from benchmarks.chaos.faults import FAULTS, WORKERS, within
from benchmarks.chaos.readers import Readers
from benchmarks.chaos.traffic import Traffic
from benchmarks.chaos.verifier import State, verify
from newsloom.wiring import cluster
from stream.codec import decode
from stream.kafka.monitor import Monitor
from stream.kafka.store import RedisStore
from stream.task import Progress
from tests.live import Service, until

LANES = "processes", "kafka", "redis", "links", "links"
TRIES = 30  # to make one fault take effect


class Round(ExitStack):
    def __init__(self, deployment, seed, *, without=(), report=lambda line: None, **settings):
        super().__init__()
        self.deployment, self.without, self.report = deployment, without, report
        self.random, self.readers = random.Random(seed), self.enter_context(Readers())
        self.callback(self._delete_data)
        self.service = self.enter_context(
            Service(deployment.environment, webhooks=self.readers.setting, **settings)
        )
        self.callback(deployment.end)
        self.traffic, self._store = (
            Traffic(self.service.engine, seed),
            RedisStore(cluster(self.service.settings)),
        )
        self.counted, self.links, self.losses, self.recoveries = Counter(), Counter(), [], []
        self.baseline, self._tasks, self._failed = State({}, {}, {}), [], threading.Event()

    def start_workers(self):
        for name in WORKERS:
            self.deployment.start(name, self.service.environment, ["worker"], self.without)

    def start(self):
        self.start_workers()
        self.deployment.start("server", self.service.environment, ["serve"])
        self.readers.follow(self.service.settings.http)

    def open(self):
        """Wait until faults can begin."""
        self.recover()
        self.report("has started")
        self.recoveries.clear()

    def inject(self, *names):
        """Do these faults while news flows, then wait until the service has recovered from them."""
        waiting = {lane: [name for name in names if FAULTS[name].lane == lane] for lane in LANES}

        def work_off(lane):
            try:
                while waiting[lane] and not self._failed.is_set():
                    self._strike(waiting[lane].pop())
            except BaseException:
                self._failed.set()
                raise

        with self.traffic.flowing(), ThreadPoolExecutor(len(LANES)) as pool:
            list(pool.map(work_off, LANES))
        self.recover()

    def recover(self):
        """Notes the seconds until all that was published has been through every agent."""
        started = time.monotonic()
        until(self._is_idle)
        self.recoveries.append(round(time.monotonic() - started, 1))
        until(lambda: self._is_whole() or time.sleep(0.4))
        self._tasks = until(lambda: self.on_primary(lambda client: client.keys(self._store.key("task", "*"))))
        assert within(lambda: self.deployment.redis.snapshot() is None, 180)

    def verify(self):
        until(self._is_idle)
        return verify(self.service, self.baseline, self.traffic.acknowledged, self.readers)

    def count(self, name):
        self.counted[name] += 1
        self.report(name)

    def wait_for_a_commit(self):
        seen = self.deployment.commits.value
        until(lambda: self.deployment.commits.value != seen or self._failed.is_set())

    def working(self):
        """The tasks of each live worker that has some, by its pid."""
        workers = Monitor(None, None, "", self._store, None).workers()
        return {found.pid: found.tasks for found in workers if found.tasks and is_alive(found.pid)}

    def busy_worker(self, task=""):
        found = until(lambda: [pid for pid, tasks in self.working().items() if not task or task in tasks])
        return self.random.choice(found)

    def redis_roles(self):
        """The primary and the replica, once the last fault is over and commits are being made again."""
        until(lambda: self.deployment.redis.roles() or time.sleep(0.4))
        self.wait_for_a_commit()
        return until(self.deployment.redis.roles)

    def processed(self, server):
        """The records that this Redis counts, over all tasks."""
        with self.deployment.redis.direct[server].pipeline() as pipeline:
            for key in self._tasks:
                pipeline.hget(key, "progress")
            return sum(decode(row.encode(), Progress).processed for row in pipeline.execute() if row)

    def note_loss(self, records):
        if records > 0:
            self.losses.append(records)
        return records > 0

    def _strike(self, name):
        for _ in range(TRIES):
            self.wait_for_a_commit()
            with suppress(redis.RedisError):  # a fault of another lane came between
                if self._failed.is_set() or FAULTS[name].inject(self):
                    return None if self._failed.is_set() else self.count(name)
        raise AssertionError(f"{name} never took effect")

    def _is_idle(self):
        return self.service.engine.settle(5) and not self.service.engine.status().lag

    def _is_whole(self):
        # Just after a rebalance, a worker's last heartbeat may still list tasks that it has handed over.
        working = self.working()
        tasks = [task for own in working.values() for task in own]
        return len(working) == len(WORKERS) and len(tasks) == len(set(tasks)) and self.readers.connected

    def on_primary(self, action):
        with self._store.connection() as client:
            return action(client)

    def _delete_data(self):
        """So that the servers have no more to do in the last round than in the first."""

        async def delete(admin):
            prefix = self.service.settings.prefix
            await admin.delete_topics([name for name in await admin.list_topics() if name.startswith(prefix)])

        with suppress(KafkaError, OSError, AssertionError):
            self.deployment.kafka.administer(delete)
            until(lambda: self.on_primary(lambda client: client.flushdb()))
