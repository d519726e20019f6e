"""The work that runs beside the server, each job in a thread."""

import logging
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from newsloom.feeds.service import poll_feeds
from newsloom.web.backend import Backend
from newsloom.webhooks.delivery import AlertSender
from newsloom.webhooks.scheduled import ScheduledSender
from newsloom.wikipedia.fetcher import fetch_references
from stream.engine import Engine
from stream.errors import Unavailable

log = logging.getLogger(__name__)
Job = Callable[[threading.Event], None]  # runs until the event is set
INDEX_SECONDS, PAUSE_SECONDS = 3.0, 5.0
LEASE_SECONDS, RENEW_SECONDS = 10.0, 1.0
FINISH_SECONDS = 1.0  # for a job to end when the server stops


def start_jobs(backend: Backend) -> list[threading.Thread]:
    """Returns the threads that hold leases. They end soon after `backend.stopping` is set."""
    engine, settings, stop = backend.engine, backend.settings, backend.stopping

    def keep_index_current(stop: threading.Event) -> None:
        while not stop.is_set():
            with suppress(Unavailable):
                backend.search.refresh()
            stop.wait(INDEX_SECONDS)

    _start("index", persist, "index", keep_index_current, stop)
    # Each has a lease of its own, because two servers may have different settings.
    jobs: dict[str, Job] = {"feeds": partial(poll_feeds, engine, settings)}
    if settings.wikipedia:
        jobs["wikipedia"] = partial(fetch_references, engine, settings)
    if not backend.embedded:  # a run over files must not tell everyone of what it has just analysed
        for hook in settings.webhooks:
            sender = ScheduledSender(backend.client, hook) if hook.at else AlertSender(engine, hook)
            jobs[f"webhook:{hook.name}"] = sender.run
    return [_start(name, run_with_lease, engine, name, job, stop) for name, job in jobs.items()]


def run_with_lease(engine: Engine, name: str, job: Job, stop: threading.Event) -> None:
    """Until `stop` is set, run `job` whenever this server holds the lease, so that no other runs it too."""
    holder = uuid.uuid4().hex

    def lease(seconds: float) -> bool:
        try:
            return engine.lease(name, holder, seconds)
        except Unavailable:
            return False

    while not stop.is_set():
        if lease(LEASE_SECONDS):
            lost = threading.Event()
            running = _start(name, persist, name, job, lost)
            while not stop.wait(RENEW_SECONDS) and lease(LEASE_SECONDS):
                pass
            lost.set()
            running.join(FINISH_SECONDS if stop.is_set() else None)
        stop.wait(RENEW_SECONDS)
    lease(0)


def persist(name: str, job: Job, stop: threading.Event) -> None:
    """Run `job` until it returns, again after a pause each time that it raises."""
    while not stop.is_set():
        try:
            return job(stop)
        except Exception:
            if not stop.is_set():
                log.exception("The job %s failed, and starts again in %g seconds", name, PAUSE_SECONDS)
            stop.wait(PAUSE_SECONDS)
    return None


def _start(name: str, work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name=name, daemon=True)
    thread.start()
    return thread
