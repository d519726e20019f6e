"""The work that runs beside the server, each job in a thread."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from newsloom.feeds.service import poll_feeds
from newsloom.settings import Settings
from newsloom.web.backend import Backend
from newsloom.webhooks.delivery import deliver_alerts
from newsloom.wikipedia import fetch_references
from stream.engine import Engine
from stream.errors import Unavailable

log = logging.getLogger(__name__)
Job = Callable[[Engine, Settings, threading.Event], None]
INDEX_SECONDS, PAUSE_SECONDS = 3.0, 5.0


def start_jobs(backend: Backend) -> None:
    def keep_index_current(engine: Engine, settings: Settings, stop: threading.Event) -> None:
        while not stop.is_set():
            with suppress(Unavailable):
                backend.search.refresh()
            stop.wait(INDEX_SECONDS)

    jobs: list[Job] = [keep_index_current, poll_feeds, fetch_references]
    if not backend.embedded:  # a run over files must not tell everyone of what it has just analysed
        jobs.append(deliver_alerts)
    for job in jobs:
        arguments = (job, backend.engine, backend.settings, backend.stopping)
        threading.Thread(target=persist, args=arguments, name=job.__name__, daemon=True).start()


def persist(job: Job, engine: Engine, settings: Settings, stop: threading.Event) -> None:
    """Run `job` until it returns, again after a pause each time that it raises."""
    while not stop.is_set():
        try:
            return job(engine, settings, stop)
        except Exception:
            if not stop.is_set():
                log.exception("%s failed, and starts again in %g seconds", job.__name__, PAUSE_SECONDS)
            stop.wait(PAUSE_SECONDS)
    return None
