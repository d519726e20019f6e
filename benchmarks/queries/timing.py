"""Times the calls on one service."""

import math
import os
import re
import statistics
import subprocess
import sys
import time
from functools import partial
from typing import NamedTuple

from starlette.testclient import TestClient

from agents.core.stories import DOCUMENTS
from benchmarks.queries import calls
from newsloom.web.app import create_app
from newsloom.web.backend import Backend
from newsloom.wiring import cluster
from stream.errors import UserError
from stream.kafka.store import RedisStore


class Time(NamedTuple):
    elapsed: float
    cpu: float  # of the caller and of Redis
    first: float  # the CPU time of the first call, which loads libraries and indexes


def timed_calls(service, repeats: int, only: str = ""):
    """The kind and name of each call, with its time. Before each, a document is written, as in live use."""
    backend = Backend(service.engine, service.settings)
    client, store = backend.client, RedisStore(cluster(service.settings))
    examples = calls.Examples(client)

    def write():
        [(key, number)] = store.keys(DOCUMENTS.name, 0, limit=1, newest=True)
        [row] = store.values(DOCUMENTS.name, 0, [key])
        for command in store.commands_for(DOCUMENTS.name, 0, [(key, (number + 1, row))]):
            service.redis.execute_command(*command)

    def clocks():
        redis, own = service.redis.info("cpu"), os.times()
        others = redis["used_cpu_user"] + redis["used_cpu_sys"] + own.children_user + own.children_system
        return time.monotonic(), time.process_time() + others

    def once(work):
        write()
        before = clocks()
        try:
            work()
        except (AssertionError, UserError) as error:
            print(f"FAILED: {work.args[0]}: {error}", flush=True)
            return math.inf, math.inf
        return [after - start for after, start in zip(clocks(), before, strict=True)]

    def get(path, given):
        answer = http.get(path, params=given)
        assert answer.is_success or path == "/readyz", answer.text

    def run(name, words):
        command = [sys.executable, "-m", "newsloom", *name.split(), *words]
        done = subprocess.run(command, env=service.environment, capture_output=True, text=True)
        # No worker is running, which `status` reports as a failure.
        assert not done.returncode or (name == "status" and done.stdout), done.stderr

    http = TestClient(create_app(backend), f"http://{service.settings.http}")
    for kind, found, call in (
        ("method", calls.methods(examples), lambda name, given: getattr(client, name)(**given)),
        ("route", calls.routes(examples, http.get("/openapi.json").json()), get),
        ("command", [("--help", []), *calls.commands(examples)], run),
    ):
        for name, given in found:
            if re.search(only, f"{kind} {name}"):
                work = partial(call, name, given)
                first = None if kind == "command" else once(work)[1]  # every command is a first call
                runs = [once(work) for _ in range(repeats)]
                elapsed, cpu = map(statistics.median, zip(*runs, strict=True))
                yield kind, name, given, Time(elapsed, cpu, first or cpu)
