"""Real Kafka, real Redis and real worker processes, for the tests and benchmarks that need them."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack, suppress
from itertools import groupby
from pathlib import Path

import redis
from aiokafka import AIOKafkaConsumer, TopicPartition
from msgspec.structs import replace

from newsloom.connection import connect
from newsloom.local import servers
from newsloom.local.supervisor import Supervisor
from newsloom.settings import load_settings
from newsloom.wiring import cluster, topology
from stream.compression import decompressed
from stream.errors import Unavailable
from stream.kafka.primary import redis_client
from tests.support import Results, inputs

ROOT = Path(__file__).parent.parent
PATIENCE = 180  # seconds; only a failing test waits this long


def free_port(count=1):
    """The first of `count` free ports in a row, below those that the system hands out by itself."""
    # A port may be bound long after it is chosen, so each of pytest-xdist's processes has its own range.
    share = 18_000 // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    lowest = 12_000 + share * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    while True:
        first = lowest + uuid.uuid4().int % (share - count)
        with suppress(OSError), ExitStack() as sockets:
            for port in range(first, first + count):
                sockets.enter_context(socket.create_server(("127.0.0.1", port)))
            return first


def until(condition, seconds=PATIENCE):
    """Wait for `condition` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(Unavailable, redis.ConnectionError):
            if result := condition():
                return result
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)


def addresses(home):
    """The environment of a service with ports and data of its own."""
    return {
        **{
            name: value
            for name, value in os.environ.items()
            if name == "NEWSLOOM_CACHE" or "NEWSLOOM" not in name
        },
        "PYTHONPATH": str(ROOT),
        "NEWSLOOM_SETTINGS": os.devnull,
        "NEWSLOOM_HOME": str(home),
        "NEWSLOOM_KAFKA": f"127.0.0.1:{free_port(2)}",
        "NEWSLOOM_REDIS": f"redis://127.0.0.1:{free_port()}/0",
        "NEWSLOOM_HTTP": f"127.0.0.1:{free_port()}",
    }


def start_servers(environment, kafka=None, redis=None):
    """Kafka and Redis, under a supervisor to be used in a `with`. Their options may be overruled."""
    settings = load_settings(environment)
    programs = servers.redis(settings, redis), servers.kafka(settings, kafka)
    with ExitStack() as on_failure, connect(settings) as engine:
        supervisor = on_failure.enter_context(Supervisor(settings.home / "run", print))
        supervisor.start(*programs)
        until(lambda: engine.send([]) is None)
        on_failure.pop_all()
    return supervisor


def newsloom(*arguments, environment, check=True, **options):
    command = [sys.executable, "-m", "newsloom", *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, **options)
    assert not check or done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Service(Results):
    """A service under a prefix of its own. Keywords are settings. It reads like a `EmbeddedService`."""

    def __init__(self, environment, **settings):
        self.environment = {
            **environment,
            "NEWSLOOM_PREFIX": f"test-{uuid.uuid4().hex[:8]}",
            "NEWSLOOM_HTTP": f"127.0.0.1:{free_port()}",
            **{f"NEWSLOOM_{name.upper()}": str(value) for name, value in settings.items()},
        }
        self.settings = load_settings(self.environment)
        self.redis = redis_client(cluster(self.settings))
        self.processes = []
        self._cleanup = ExitStack()
        super().__init__(self._cleanup.enter_context(connect(self.settings)))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()
        self._cleanup.close()

    def spawn(self, *arguments, **options):
        """Start a long-running command, such as `worker` or `serve`. Its log goes to the test's output."""
        command = [sys.executable, "-m", "newsloom", *arguments]
        self.processes.append(subprocess.Popen(command, env=self.environment, **options))
        return self.processes[-1]

    def start(self, *arguments):
        """Add a worker, and wait until it has partitions."""
        worker = self.spawn("worker", *arguments)

        def has_tasks():
            assert worker.poll() is None, "the worker has exited"
            return any(found.pid == worker.pid and found.tasks for found in self.engine.status().workers)

        until(has_tasks)
        return worker

    def stop(self):
        """SIGTERM to every process started here. Returns their exit codes."""
        processes, self.processes = self.processes, []
        for process in processes:
            process.terminate()
        return [process.wait(PATIENCE) for process in processes]

    def kill(self):
        while self.processes:
            process = self.processes.pop()
            process.kill()
            process.wait()

    def restart(self):
        self.stop()
        self.start()

    def send(self, *records):
        """Publish records so that they are taken in this order, and wait until they have been."""
        for _, run in groupby(self.in_order(records), key=lambda record: record.topic):
            self.engine.send(run)
            self.settle()
        return self

    @staticmethod
    def in_order(records):
        return [replace(record, partition=0) for record in inputs(records)]

    def settle(self):
        assert self.engine.settle(PATIENCE)

    def catch_up(self):
        """Wait as `status --wait` does, which includes the catch-up of a new analysis."""
        assert self.client.status(wait=PATIENCE).lag == 0

    def run(self, *arguments, extra=None, **options):
        return newsloom(*arguments, environment=self.environment | (extra or {}), **options)

    def json(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments, "--json").stdout.splitlines()]

    def logs(self, *names, since=0):
        """The records now on these topics, or on all, as a plain consumer reads them."""
        flow, generation, logs = topology(self.settings), self.engine.generation, defaultdict(list)
        places = {
            TopicPartition(cluster(self.settings).topic_name(flow.topics[name], generation), partition): name
            for name in names or flow.topics
            for partition in range(flow.partitions_of(flow.topics[name]))
        }

        async def read():
            async with AIOKafkaConsumer(bootstrap_servers=self.settings.kafka) as consumer:
                consumer.assign(list(places))
                starts = await consumer.offsets_for_times(dict.fromkeys(places, int(since * 1000)))
                ends = await consumer.end_offsets(list(places))
                for place, end in ends.items():
                    consumer.seek(place, starts[place].offset if starts[place] else end)
                for place, end in ends.items():
                    while await consumer.position(place) < end:
                        logs[places[place]] += (await consumer.getmany(place, timeout_ms=1000)).get(place, [])

        asyncio.run(read())
        return logs

    def topic(self, name):
        return [json.loads(record.value) for record in self.logs(name)[name]]

    def changelog(self, name):
        """What a reader has who takes a compacted topic from its start."""
        latest = {r.key.decode(): r.value for r in self.logs(f"{name}.changelog")[f"{name}.changelog"]}
        return {key: json.loads(value) for key, value in latest.items() if value is not None}

    def redis_keys(self, pattern="*"):
        return sorted(self.redis.scan_iter(f"{self.settings.prefix}:{pattern}", count=1000))

    def wipe_redis(self):
        self.redis.delete(*self.redis_keys())

    def stored_text(self):
        """Every Redis key of this service, with all that it holds."""
        read = {
            b"hash": lambda key: {name: decompressed(row) for name, row in self.redis.hgetall(key).items()},
            b"string": self.redis.get,
            b"stream": self.redis.xrange,
            b"zset": lambda key: self.redis.zrange(key, 0, -1),
            b"none": lambda key: "",
        }
        return "\n".join(f"{key} {read[self.redis.type(key)](key)}" for key in self.redis_keys())
