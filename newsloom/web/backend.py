"""What all requests share."""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated, Generic, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from agents.alerts.tables import ALERTS
from newsloom.client import Client
from newsloom.settings import Settings
from newsloom.web.sessions import Sessions
from stream.engine import Engine
from stream.errors import Unavailable

T = TypeVar("T")
STATUS_SECONDS, HEAD_SECONDS, CHECKS_SECONDS = 0.5, 0.1, 2


class Threads:
    """For work that may take long. Neither plain reads nor the stop of the server wait for it."""

    def __init__(self, count: int) -> None:
        self._limiter = CapacityLimiter(count)

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        return await to_thread.run_sync(work, *arguments, abandon_on_cancel=True, limiter=self._limiter)


class Shared(Generic[T]):
    """A blocking call whose outcome serves every client for a moment. Those who wait hold no thread."""

    def __init__(self, call: Callable[[], T], seconds: float) -> None:
        self._call, self._seconds = call, seconds
        self._lock, self._thread, self._expires = asyncio.Lock(), Threads(1), -math.inf
        self._outcome: T | Unavailable

    async def get(self) -> T:
        async with self._lock:
            if time.monotonic() >= self._expires:
                try:
                    self._outcome = await self._thread.run(self._call)
                except Unavailable as error:
                    self._outcome = error
                self._expires = time.monotonic() + self._seconds
        if isinstance(self._outcome, Unavailable):
            raise Unavailable(str(self._outcome))
        return self._outcome


class Backend:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.engine, self.settings = engine, settings
        self.client = Client(settings, engine=engine)
        self.embedded, self.search = self.client.embedded, self.client.search_index()
        self.sessions, self.admitting = Sessions(engine, settings.http_token), Threads(8)
        self.stopping = threading.Event()
        self.status = Shared(self.client.status, STATUS_SECONDS)
        # Each opens connections of its own to Kafka, so however many ask, one call runs at a time.
        self.checks = Shared(self.client.doctor, CHECKS_SECONDS)
        self.topics = {s: Shared(partial(self.client.topics, spare=s), CHECKS_SECONDS) for s in (False, True)}
        self.head = Shared(self._head, HEAD_SECONDS)
        self.posting, self.streaming = Threads(16), Threads(4)
        self.searching, self.computing = Threads(4), Threads(2)

    def _head(self) -> tuple[str, int]:
        """The generation, and the cursor of its latest alert."""
        return self.engine.generation, self.engine.view.cursor(ALERTS)


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


Back = Annotated[Backend, Depends(_backend)]
