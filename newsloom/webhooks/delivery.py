"""Sends each endpoint its alerts in order, at least once."""

import logging
import random
import threading
import time

import httpx
from msgspec import Struct

from agents.alerts.queries import AlertFilter, AlertReader
from agents.alerts.tables import ALERTS
from agents.core.alerts import Alert
from agents.core.query import build
from newsloom.queries.service import WebhookHealth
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
# These statuses mean that the message is at fault. It is set aside, so that it holds up no later one.
_REFUSALS, TRIES_IF_REFUSED = (400, 413, 422), 3


class _Progress(Struct):
    """An endpoint's position in the alerts table, with its counts of deliveries and failures."""

    generation: str
    since: float
    cursor: int = 0
    delivered: int = 0
    refused: int = 0
    expired: int = 0  # left retention, or were forgotten, before the endpoint took them
    failures: int = 0  # in a row
    last_error: str | None = None


def endpoints(engine: Engine, settings: WebhooksConfig) -> list[WebhookHealth]:
    notes = engine.notes(ENDPOINTS)
    names = (hook.name for hook in settings.webhooks if hook.name in notes)
    return [build(WebhookHealth, decode(notes[name].encode(), _Progress), name=name) for name in names]


class WebhookSender:
    """Delivers alerts to one endpoint."""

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
        progress = self._progress(now)
        if now >= self._next_prune:
            self._prune(progress)
            self._next_prune = now + PRUNE_SECONDS
        if queued := next(iter(self._refusals.queued), None):
            return self._resend(queued, progress, now)
        self._skip_expired(progress)
        alerts, cursor = self._due(progress, now)
        if not alerts and cursor == progress.cursor:
            return DIGEST_POLL_SECONDS if self._hook.digest else POLL_SECONDS
        error, status, retry_after = self._post(alerts, now) if alerts else (None, 0, 0)
        if self._progress(now) != progress:  # this server lost its lease meanwhile, and another has gone on
            return FIRST_PAUSE_SECONDS
        if error:
            pause = self._failed(progress, error, retry_after)
            if status not in _REFUSALS or progress.failures < TRIES_IF_REFUSED:
                return pause
            self._refusals.put(webhook_id(self._hook, alerts), Refusal([a.id for a in alerts], now, error))
            progress.refused += len(alerts)
        else:
            progress.delivered += len(alerts)
        progress.cursor, progress.failures = cursor, 0
        self._save(progress)
        return 0

    def _resend(self, id: str, progress: _Progress, now: float) -> float:
        refusal = self._refusals.get(id)
        stored = self._engine.view.many(ALERTS, refusal.alerts) if refusal else {}
        if not (refusal and stored):
            self._refusals.queued.pop(id, None)
            return 0
        # A digest goes one alert at a time if its endpoint no longer takes digests.
        alerts = [row.alert for row in stored.values()][: DIGEST_ALERTS if self._hook.digest else 1]
        error, status, retry_after = self._post(alerts, now)
        if self._progress(now) != progress:
            return FIRST_PAUSE_SECONDS
        if error and status not in _REFUSALS:
            return self._failed(progress, error, retry_after)
        sent = set() if error else {alert.id for alert in alerts}
        left = [alert for alert in refusal.alerts if alert not in sent]
        self._refusals.put(id, Refusal(left, now, error or refusal.error))
        if error or not left:
            self._refusals.queued.pop(id, None)
        progress.delivered, progress.refused = progress.delivered + len(sent), progress.refused - len(sent)
        progress.failures = 0
        self._save(progress)
        return 0

    def _failed(self, progress: _Progress, error: str, retry_after: float) -> float:
        """Record a failure. Returns the seconds to wait."""
        progress.failures, progress.last_error = progress.failures + 1, error
        log.warning("The webhook %s %s", self._hook.name, error)
        self._save(progress)
        pause: float = FIRST_PAUSE_SECONDS * 2 ** min(progress.failures - 1, 20) * random.uniform(1, 1.25)
        return min(max(pause, retry_after), LONGEST_PAUSE_SECONDS)

    def _prune(self, progress: _Progress) -> None:
        """Remove from the refused messages the alerts that have expired or been forgotten."""
        kept = self._refusals.all()
        stored = set(self._engine.view.keys(ALERTS)) if kept else set()
        for id, refusal in kept.items():
            left = [alert for alert in refusal.alerts if alert in stored]
            if gone := len(refusal.alerts) - len(left):
                progress.refused -= gone
                self._count_expired(progress, gone)
                self._refusals.put(id, Refusal(left, refusal.at, refusal.error))

    def _skip_expired(self, progress: _Progress) -> None:
        """Count the alerts that expired unread, from the gap between the cursor and the oldest alert."""
        for oldest, _, _ in self._engine.view.since(ALERTS, 0, 1):
            if (gone := oldest - 1 - progress.cursor) > 0:
                begun, progress.cursor = progress.cursor or progress.failures, oldest - 1
                if begun:
                    self._count_expired(progress, gone)
                else:  # the writes before the first alert were to the agent's other tables
                    self._save(progress)

    def _count_expired(self, progress: _Progress, alerts: int) -> None:
        progress.expired += alerts
        log.warning("%d alerts expired before the webhook %s took them", alerts, self._hook.name)
        self._save(progress)

    def _progress(self, now: float) -> _Progress:
        generation, stored = self._engine.generation, self._notes.get(self._hook.name)
        progress: _Progress | None = decode(stored.encode(), _Progress) if stored else None
        if not progress or progress.generation != generation:
            start = next((oldest - 1 for oldest, _, _ in self._engine.view.since(ALERTS, 0, 1)), 0)
            progress = _Progress(generation, since=now - CATCH_UP_SECONDS, cursor=start)
            self._save(progress)
        return progress

    def _save(self, progress: _Progress) -> None:
        self._notes[self._hook.name] = encode(progress).decode()

    def _due(self, progress: _Progress, now: float) -> tuple[list[Alert], int]:
        """The alerts of the next message, and the cursor after them. A digest waits for its period's end."""
        digest, reader = self._hook.digest, AlertReader(self._engine.view, self._wanted, progress.cursor)
        period = _PERIODS[digest] if digest else 0
        before = now - now % period if period else float("inf")
        alerts: list[Alert] = []
        for stored in reader.read():
            if stored.arrived >= before:
                return alerts, reader.cursor - 1
            if stored.arrived >= progress.since and not stored.replayed:
                alerts.append(stored.alert)
                if period:  # one period a message, so that a late retry is still the same message
                    before = min(before, stored.arrived - stored.arrived % period + period)
            if len(alerts) == (DIGEST_ALERTS if digest else 1):
                break
        return alerts, reader.cursor

    def _post(self, alerts: list[Alert], now: float) -> tuple[str | None, int, float]:
        """Send one message. Returns the error if any, the HTTP status, and the seconds of `Retry-After`."""
        body, headers = request(self._hook, alerts, int(now))
        try:
            with self._client.stream("POST", self._hook.url, content=body, headers=headers) as response:
                status, wait = response.status_code, response.headers.get("retry-after", "")
        except httpx.HTTPError as error:  # its message may hold the URL
            return f"could not be reached ({type(error).__name__})", 0, 0
        fault = None if response.is_success else f"answered {status}"
        return fault, status, int(wait) if wait.isdecimal() else 0
