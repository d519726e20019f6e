"""Sends each endpoint its alerts in order, at least once."""

import logging
import random
import threading
import time
from typing import Any

import httpx
from msgspec import Struct

from agents.alerts.queries import AlertFilter, AlertReader
from agents.alerts.tables import ALERTS
from agents.core.alerts import Alert
from newsloom.webhooks.config import Webhook, WebhooksConfig
from newsloom.webhooks.failed import ENDPOINTS, Refusal, Refusals
from newsloom.webhooks.messages import request, webhook_id
from stream.codec import decode, encode
from stream.engine import Engine
from stream.errors import Unavailable

log = logging.getLogger(__name__)
POLL_SECONDS, DIGEST_POLL_SECONDS = 0.2, 2.0
PRUNE_SECONDS = 60
TIMEOUT_SECONDS = 15
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1.0, 600.0
# A new endpoint is not sent the history, but it is sent what was raised while the server started.
CATCH_UP_SECONDS = 300
DIGEST_ALERTS = 500
_PERIODS = {"hourly": 3600, "daily": 86_400}
# With these an endpoint refuses the message itself. It is set aside, so as not to hold up later ones.
_REFUSALS, TRIES_IF_REFUSED = (400, 413, 422), 3


class _Place(Struct):
    """How far an endpoint has come, and how it fares."""

    generation: str
    since: float
    cursor: int = 0
    delivered: int = 0
    refused: int = 0
    expired: int = 0  # left retention, or were forgotten, before the endpoint took them
    failures: int = 0  # in a row
    last_error: str | None = None


def endpoints(engine: Engine, settings: WebhooksConfig) -> list[dict[str, Any]]:
    """Fields: `name`; `delivered`, `refused` and `expired` (alerts); `failures` (in a row), `last_error`."""
    notes, shown = engine.notes(ENDPOINTS), ("delivered", "refused", "failures", "last_error", "expired")
    places = {h.name: decode(notes[h.name].encode(), _Place) for h in settings.webhooks if h.name in notes}
    return [{"name": name} | {key: getattr(place, key) for key in shown} for name, place in places.items()]


class Courier:
    def __init__(self, engine: Engine, hook: Webhook) -> None:
        self._engine, self._hook, self._notes = engine, hook, engine.notes(ENDPOINTS)
        self._wanted = AlertFilter(
            kinds=hook.kinds, story=hook.story, watch=hook.watch, min_score=hook.min_score
        )
        self._refusals, self._next_prune = Refusals(engine, hook.name), 0.0
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS, headers={"user-agent": "newsloom"})

    def run(self, stop: threading.Event) -> None:
        pause = 0.0
        while not stop.wait(pause):
            try:
                pause = self.step(time.time())
            except Unavailable:
                pause = FIRST_PAUSE_SECONDS

    def step(self, now: float) -> float:
        """Try to send the next message that is due. Returns the seconds to wait before the next step."""
        place = self._place(now)
        if now >= self._next_prune:
            self._prune(place)
            self._next_prune = now + PRUNE_SECONDS
        if queued := next(iter(self._refusals.queued), None):
            return self._resend(queued, place, now)
        self._skip_expired(place)
        alerts, cursor = self._due(place, now)
        if not alerts and cursor == place.cursor:
            return DIGEST_POLL_SECONDS if self._hook.digest else POLL_SECONDS
        error, status, retry_after = self._post(alerts, now) if alerts else (None, 0, 0)
        if self._place(now) != place:  # this server lost its lease meanwhile, and another has gone on
            return FIRST_PAUSE_SECONDS
        if error:
            pause = self._failed(place, error, retry_after)
            if status not in _REFUSALS or place.failures < TRIES_IF_REFUSED:
                return pause
            self._refusals.put(webhook_id(self._hook, alerts), Refusal([a.id for a in alerts], now, error))
            place.refused += len(alerts)
        else:
            place.delivered += len(alerts)
        place.cursor, place.failures = cursor, 0
        self._save(place)
        return 0

    def _resend(self, id: str, place: _Place, now: float) -> float:
        refusal = self._refusals.get(id)
        stored = self._engine.view.many(ALERTS, refusal.alerts) if refusal else {}
        if not (refusal and stored):
            self._refusals.queued.pop(id, None)
            return 0
        # A digest goes one alert at a time if its endpoint no longer takes digests.
        alerts = [row.alert for row in stored.values()][: DIGEST_ALERTS if self._hook.digest else 1]
        error, status, retry_after = self._post(alerts, now)
        if self._place(now) != place:
            return FIRST_PAUSE_SECONDS
        if error and status not in _REFUSALS:
            return self._failed(place, error, retry_after)
        sent = set() if error else {alert.id for alert in alerts}
        left = [alert for alert in refusal.alerts if alert not in sent]
        self._refusals.put(id, Refusal(left, now, error or refusal.error))
        if error or not left:
            self._refusals.queued.pop(id, None)
        place.delivered, place.refused = place.delivered + len(sent), place.refused - len(sent)
        place.failures = 0
        self._save(place)
        return 0

    def _failed(self, place: _Place, error: str, retry_after: float) -> float:
        """Record a failure. Returns the seconds to wait."""
        place.failures, place.last_error = place.failures + 1, error
        log.warning("The webhook %s %s", self._hook.name, error)
        self._save(place)
        pause: float = FIRST_PAUSE_SECONDS * 2 ** min(place.failures - 1, 20) * random.uniform(1, 1.25)
        return min(max(pause, retry_after), LONGEST_PAUSE_SECONDS)

    def _prune(self, place: _Place) -> None:
        """A refused message is kept as long as its alerts are, so their retention is its bound."""
        kept = self._refusals.all()
        stored = set(self._engine.view.keys(ALERTS)) if kept else set()
        for id, refusal in kept.items():
            left = [alert for alert in refusal.alerts if alert in stored]
            if gone := len(refusal.alerts) - len(left):
                place.refused -= gone
                self._count_expired(place, gone)
                self._refusals.put(id, Refusal(left, refusal.at, refusal.error))

    def _skip_expired(self, place: _Place) -> None:
        """Writes are numbered in a row, so a gap before the oldest alert bounds those never read."""
        if not (place.cursor or place.failures):  # before the first alert, the writes are of mutes
            return
        for oldest, _, _ in self._engine.view.since(ALERTS, 0, 1):
            if (gone := oldest - 1 - place.cursor) > 0:
                place.cursor += gone
                self._count_expired(place, gone)

    def _count_expired(self, place: _Place, alerts: int) -> None:
        place.expired += alerts
        log.warning("%d alerts expired before the webhook %s took them", alerts, self._hook.name)
        self._save(place)

    def _place(self, now: float) -> _Place:
        generation, stored = self._engine.generation, self._notes.get(self._hook.name)
        place: _Place | None = decode(stored.encode(), _Place) if stored else None
        if not place or place.generation != generation:
            start = next((oldest - 1 for oldest, _, _ in self._engine.view.since(ALERTS, 0, 1)), 0)
            place = _Place(generation, since=now - CATCH_UP_SECONDS, cursor=start)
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
