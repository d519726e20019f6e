"""Runs the whole service on this machine."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from newsloom.connection import connect
from newsloom.files import private_folder
from newsloom.local import servers
from newsloom.local.supervisor import Program, Supervisor
from newsloom.models import fetch_models
from newsloom.settings import Settings, loopback_address
from newsloom.web.access import checked_address
from stream.disk import full_disk
from stream.engine import Engine, Status
from stream.errors import UserError


def run_locally(settings: Settings, workers: int, report: Callable[[str], None]) -> None:
    """Run Kafka, Redis, the workers and the HTTP server until Ctrl-C or SIGTERM."""
    if os.name != "posix":
        raise UserError("`up` needs Linux or macOS. On Windows, use WSL or docker-compose.yml.")
    if settings.kafka_security != "PLAINTEXT" or settings.redis.startswith(("rediss", "redis+")):
        raise UserError(
            "`up` serves no TLS, SASL or Sentinel. For your own servers, run `newsloom worker` and `serve`."
        )
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with sole_use_of(settings.home), suppress(KeyboardInterrupt):
        _supervise(settings, workers, report)
    report(f"Stopped. The data stays in {settings.home}.")


@contextmanager
def sole_use_of(home: Path) -> Iterator[None]:
    if full := full_disk(private_folder(home)):
        raise UserError(full)
    try:
        with FileLock(home / "up.lock", timeout=0):
            yield
    except Timeout:
        raise UserError(f"A `newsloom up` is running in {home}. Stop it, or change NEWSLOOM_HOME.") from None


@contextmanager
def stores_running(settings: Settings, report: Callable[[str], None]) -> Iterator[None]:
    """If Kafka and Redis are those of an `up` that is stopped, run them for the length of this block."""
    with ExitStack() as running:
        if _is_stopped_up(settings):
            running.enter_context(sole_use_of(settings.home))
            report("Starting Kafka and Redis ...")
            supervisor = running.enter_context(Supervisor(settings.home / "run", report))
            supervisor.start(servers.redis(settings), servers.kafka(settings))
            with connect(settings) as engine:
                supervisor.wait_until(lambda: _answers(engine))
        yield


def _supervise(settings: Settings, workers: int, report: Callable[[str], None]) -> None:
    http = checked_address(settings)
    servers.require_free(*http, "the HTTP server", "NEWSLOOM_HTTP")
    stores = servers.redis(settings), servers.kafka(settings)
    # The models are downloaded here rather than in a worker, so that the user sees progress and errors.
    fetch_models(settings.cache)
    # -P keeps a folder named like one of our packages, where the user happens to be, off the path.
    command = [sys.executable, "-P", "-m", "newsloom"]
    with Supervisor(settings.home / "run", report) as supervisor, connect(settings) as engine:
        report("Starting Kafka and Redis ...")
        supervisor.start(*stores)
        supervisor.wait_until(lambda: _answers(engine))
        supervisor.start(
            *(
                Program(f"worker-{n + 1}", [*command, "worker"], environment=_health_address(settings, n))
                for n in range(workers)
            ),
            Program("server", [*command, "serve"], address=http),
        )
        supervisor.wait_until(lambda: _is_working(engine.status(), workers))
        report(f"newsloom is up: http://{settings.http}, with Kafka on {settings.kafka}. Ctrl-C stops it.")
        try:
            while True:
                supervisor.tend()
                time.sleep(0.5)
        finally:
            report("Stopping ...")


def _is_stopped_up(settings: Settings) -> bool:
    """Whether `up` last ran its Redis at the address in the settings, and nothing listens there now."""
    config, url = settings.home / "redis" / "redis.conf", urlsplit(settings.redis)
    with suppress(OSError, UserError):
        if url.scheme == "redis" and (host := loopback_address(url.hostname or "")):
            servers.require_free(host, port := url.port or 6379, "Redis", "NEWSLOOM_REDIS")
            return (
                f'port "{port}"' in config.read_text().splitlines() and (settings.home / "up.lock").exists()
            )
    return False


def _health_address(settings: Settings, worker: int) -> dict[str, str]:
    if not settings.worker_http:
        return {}
    host, _, port = settings.worker_http.rpartition(":")
    return {"NEWSLOOM_WORKER_HTTP": f"{host}:{int(port) + worker}"}


def _answers(engine: Engine) -> bool:
    """Try both Redis and Kafka, which listen for some time before they have loaded their data."""
    len(engine.notes("up"))
    engine.send([])
    return True


def _is_working(status: Status, workers: int) -> bool:
    return not status.problems and len(status.workers) >= workers
