"""Alerts as they come."""

import asyncio
import math
import threading
import time
from collections import deque
from typing import Self

from agents.alerts.queries import AlertFilter, AlertReader
from agents.alerts.tables import ALERTS
from agents.core.alerts import Alert
from newsloom.client.base import BaseClient
from stream.errors import Unavailable

POLL_SECONDS = 0.2


class Subscription:
    """For `for` or `async for`. It waits out an outage, and a later loop goes on where the last stopped."""

    def __init__(self, client: BaseClient, wanted: AlertFilter, history: bool, timeout: float | None) -> None:
        self._client, self._wanted, self._timeout = client, wanted, math.inf if timeout is None else timeout
        state, self._lock, self._away = client.state, threading.Lock(), False
        self._generation = state.generation
        self._reader = AlertReader(state.view, wanted, 0 if history else state.view.cursor(ALERTS))
        self._waiting = deque(stored.alert for stored in (self._reader.read() if history else ()))

    def __iter__(self) -> Self:
        return self

    def __aiter__(self) -> Self:
        return self

    def __next__(self) -> Alert:
        deadline = time.monotonic() + self._timeout
        while not (self._waiting or self._poll()):
            if time.monotonic() >= deadline:
                raise StopIteration
            time.sleep(POLL_SECONDS)
        return self._waiting.popleft()

    async def __anext__(self) -> Alert:
        deadline = time.monotonic() + self._timeout
        while not self._waiting and not await asyncio.to_thread(self._poll):
            if time.monotonic() >= deadline:
                raise StopAsyncIteration
            await asyncio.sleep(POLL_SECONDS)
        return self._waiting.popleft()

    def _poll(self) -> bool:
        """Queues the new alerts, so that none is lost if the task that asked is cancelled."""
        with self._lock:
            try:
                if (state := self._client.state).generation != self._generation:
                    self._generation, self._reader = state.generation, AlertReader(state.view, self._wanted)
                self._waiting.extend(stored.alert for stored in self._reader.read() if not stored.replayed)
                self._away = False
            except Unavailable as error:
                if not self._away:
                    self._client.reporter.warn(f"{error} Waiting for it.")
                self._away = True
        return bool(self._waiting)
