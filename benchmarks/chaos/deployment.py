"""The servers and the service's own processes. Whatever dies is restarted, unless a fault holds it down."""

import multiprocessing
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil

from benchmarks.chaos import worker
from benchmarks.chaos.kafka_group import KafkaGroup
from benchmarks.chaos.links import Links
from benchmarks.chaos.redis_group import RedisGroup
from newsloom.local.supervisor import Supervisor
from tests.live import addresses, until

RESTART_SECONDS = 1  # at least, between two starts of one process
# A process is forked from one that has loaded the models, which saves seconds at each of its many starts.
FORKS = multiprocessing.get_context("forkserver")


class Deployment(ExitStack):
    def __init__(self, home, *, brokers=3, sentinels=3, down_after_ms=4000):
        super().__init__()
        FORKS.set_forkserver_preload(["benchmarks.chaos.preload"])
        self.home, self.commits = home, FORKS.RawValue("q")  # that the workers have made
        self._supervisors, self._forks, self._held, self._lock = {}, {}, set(), threading.RLock()
        with ExitStack() as stack:
            self.links = stack.enter_context(Links())
            self.kafka = KafkaGroup(home, self.links, brokers)
            self.redis = RedisGroup(
                home, self.links, sentinels=sentinels, logged=["redis-2"], down_after_ms=down_after_ms
            )
            for program in (*self.redis.programs, *self.kafka.programs):
                self._supervisors[program.name] = stack.enter_context(
                    Supervisor(home / "run", lambda _: None)
                )
                program.address = None  # a broker listens only with a quorum
                self._supervisors[program.name].start(program)
                stack.callback(lambda name=program.name: self.kill(name))
            stack.callback(self.end)
            stop = threading.Event()
            tending = threading.Thread(target=self._tend, args=[stop], daemon=True)
            tending.start()
            stack.callback(lambda: stop.set() or tending.join())
            self.environment = addresses(home) | {
                "NEWSLOOM_KAFKA": self.kafka.address,
                "NEWSLOOM_REDIS": self.redis.url,
                "NEWSLOOM_REPLICATION": str(brokers),
            }
            until(self.redis.roles)
            until(lambda: self._registered() == brokers)
            self.push(stack.pop_all())

    def start(self, name, environment, arguments, without=(), *, restart=True, death=None):
        """Run a command of newsloom's."""
        job = self.home / "run" / f"{name}.log", environment, arguments, without, self.commits, death
        with self._lock:
            process = FORKS.Process(target=worker.run, args=job, daemon=True)
            process.start()
            self._forks[name] = process, time.monotonic(), job[1:4] if restart else None

    def exit_code(self, name):
        with self._lock:
            return self._forks[name][0].exitcode

    def end(self, *names):
        """Kill these commands for good, or all."""
        with self._lock:
            for name in names or list(self._forks):
                process, _, _ = self._forks.pop(name)
                process.kill()
                process.join()

    def pid(self, name):
        if name == "publisher":
            return psutil.Process().pid
        if name in self._supervisors:
            return until(lambda: int((self.home / "run" / f"{name}.pid").read_text() or 0))
        return self._forks[name][0].pid

    def ports(self, name):
        """The proxy's ports in front of this part."""
        return [self.redis.ports[name]] if name in self.redis.ports else self.kafka.ports.get(name, [])

    def kill(self, name):
        """Says whether it was running."""
        return is_alive(pid := self.pid(name)) and send(pid, 9)

    @contextmanager
    def holding(self, *names):
        """These are not restarted meanwhile."""
        with self._lock:
            self._held |= {*names}
        try:
            yield
        finally:
            self._held -= {*names}

    def _registered(self):
        with suppress(Exception):
            return len(self.kafka.administer(lambda admin: admin.describe_cluster())["brokers"])
        return time.sleep(1)

    def _tend(self, stop):
        while not stop.wait(0.3):
            with self._lock:
                for name in self._supervisors.keys() - self._held:
                    self._supervisors[name].tend()
                for name, (process, started, again) in list(self._forks.items()):
                    due = again and name not in self._held and time.monotonic() > started + RESTART_SECONDS
                    if due and not process.is_alive():
                        self.start(name, *again)


def send(pid, signal):
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).send_signal(signal)
        return True
    return False


def state(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status()
    return psutil.STATUS_DEAD


def is_alive(pid):
    return state(pid) not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
