"""Sends each endpoint its alerts in order, at least once, in a thread of its own."""

import logging
import random
import threading
import time
from typing import Any

import httpx
from msgspec import Struct

from agents.records.alerts import Alert
from newsloom.views.alerts import AlertFilter, AlertReader
from newsloom.webhooks.config import Webhook, WebhooksConfig
from newsloom.webhooks.messages import request
from stream.codec import decode, encode
from stream.engine import Engine
from stream.errors import Unavailable

log = logging.getLogger(__name__)
POLL_SECONDS, DIGEST_POLL_SECONDS = 0.2, 30.0
TIMEOUT_SECONDS = 15
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1.0, 600.0
# A new endpoint is not sent the history, but it is sent what was raised while the server started.
CATCH_UP_SECONDS = 300
DIGEST_ALERTS = 500
_PERIODS = {"hourly": 3600, "daily": 86_400}
# With these an endpoint refuses the message itself. Trying for ever would hold up all later ones.
_REFUSALS, TRIES_IF_REFUSED = (400, 413, 422), 3


class _Place(Struct):
    """How far an endpoint has come, and how it fares."""

    generation: str
    since: float
    cursor: int = 0
    delivered: int = 0
    refused: int = 0
    failures: int = 0  # in a row
    last_error: str | None = None


def deliver_alerts(engine: Engine, settings: WebhooksConfig, stop: threading.Event) -> None:
    """Until `stop` is set."""
    for hook in settings.webhooks:
        threading.Thread(target=Courier(engine, hook).run, args=(stop,), daemon=True).start()
    stop.wait()


def endpoints(engine: Engine, settings: WebhooksConfig) -> list[dict[str, Any]]:
    """Fields: `name`, `delivered` and `refused` (alerts), `failures` (in a row), `last_error`."""
    notes, shown = engine.notes("webhooks"), ("delivered", "refused", "failures", "last_error")
    places = {h.name: decode(notes[h.name].encode(), _Place) for h in settings.webhooks if h.name in notes}
    return [{"name": name} | {key: getattr(place, key) for key in shown} for name, place in places.items()]


class Courier:
    def __init__(self, engine: Engine, hook: Webhook) -> None:
        self._engine, self._hook, self._notes = engine, hook, engine.notes("webhooks")
        self._wanted = AlertFilter(
            kinds=hook.kinds, story=hook.story, watch=hook.watch, min_score=hook.min_score
        )
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS, headers={"user-agent": "newsloom"})

    def run(self, stop: threading.Event) -> None:
        pause = 0.0
        with self._client:
            while not stop.wait(pause):
                try:
                    pause = self.step(time.time())
                except Unavailable:
                    pause = FIRST_PAUSE_SECONDS
                except Exception:  # if this thread ended, the alerts would stop unnoticed
                    log.exception("The webhook %s failed", self._hook.name)
                    pause = LONGEST_PAUSE_SECONDS

    def step(self, now: float) -> float:
        """Try to send the next message that is due. Returns the seconds to wait before the next step."""
        place = self._place(now)
        alerts, cursor = self._due(place, now)
        if not alerts and cursor == place.cursor:
            return DIGEST_POLL_SECONDS if self._hook.digest else POLL_SECONDS
        error, status, retry_after = self._post(alerts, now) if alerts else (None, 0, 0)
        if error:
            place.failures, place.last_error = place.failures + 1, error
            log.warning("The webhook %s %s", self._hook.name, error)
            if status not in _REFUSALS or place.failures < TRIES_IF_REFUSED:
                self._save(place)
                pause = FIRST_PAUSE_SECONDS * 2 ** min(place.failures - 1, 20) * random.uniform(1, 1.25)
                return min(max(pause, retry_after), LONGEST_PAUSE_SECONDS)
            place.refused += len(alerts)
        else:
            place.delivered += len(alerts)
        place.cursor, place.failures = cursor, 0
        self._save(place)
        return 0

    def _place(self, now: float) -> _Place:
        generation, stored = self._engine.generation, self._notes.get(self._hook.name)
        place: _Place | None = decode(stored.encode(), _Place) if stored else None
        if not place or place.generation != generation:
            place = _Place(generation, since=now - CATCH_UP_SECONDS)
            self._save(place)
        return place

    def _save(self, place: _Place) -> None:
        self._notes[self._hook.name] = encode(place).decode()

    def _due(self, place: _Place, now: float) -> tuple[list[Alert], int]:
        """The alerts of the next message, and the cursor after them. A digest waits for its period's end."""
        digest, reader = self._hook.digest, AlertReader(self._engine.view, self._wanted, place.cursor)
        period = _PERIODS[digest] if digest else 0
        before = now - now % period if period else float("inf")
        alerts: list[Alert] = []
        for stored in reader.read():
            if stored.arrived >= before:
                return alerts, reader.cursor - 1
            if stored.arrived >= place.since and not stored.replayed:
                alerts.append(stored.alert)
                if period:  # one period a message, so that a late retry is still the same message
                    before = min(before, stored.arrived - stored.arrived % period + period)
            if len(alerts) == (DIGEST_ALERTS if digest else 1):
                break
        return alerts, reader.cursor

    def _post(self, alerts: list[Alert], now: float) -> tuple[str | None, int, float]:
        """What went wrong, if anything did; the status; and how long the endpoint asks to be left alone."""
        body, headers = request(self._hook, alerts, int(now))
        try:
            with self._client.stream("POST", self._hook.url, content=body, headers=headers) as response:
                status, wait = response.status_code, response.headers.get("retry-after", "")
        except httpx.HTTPError as error:  # its message may hold the URL
            return f"could not be reached ({type(error).__name__})", 0, 0
        return (
            None if response.is_success else f"answered {status}",
            status,
            int(wait) if wait.isdecimal() else 0,
        )
