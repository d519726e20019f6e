"""Sends each endpoint its alerts in order, at least once."""

import logging

from agents.alerts.queries import AlertFilter, AlertReader
from agents.alerts.tables import ALERTS
from agents.core.alerts import Alert
from newsloom.webhooks.config import Webhook
from newsloom.webhooks.failed import Refusal, Refusals
from newsloom.webhooks.messages import alerts_message
from newsloom.webhooks.sender import FIRST_PAUSE_SECONDS, Progress, Sender
from stream.engine import Engine

log = logging.getLogger(__name__)
POLL_SECONDS, DIGEST_POLL_SECONDS = 0.2, 2.0
PRUNE_SECONDS = 60
# A new endpoint is not sent the history, but it is sent what was raised while the server started.
CATCH_UP_SECONDS = 300
DIGEST_ALERTS = 500
_PERIODS = {"hourly": 3600, "daily": 86_400}
TRIES_IF_REFUSED = 3  # then the message is set aside, so that it holds up no later one


class AlertSender(Sender):
    def __init__(self, engine: Engine, hook: Webhook) -> None:
        super().__init__(engine, hook)
        self._wanted = AlertFilter(
            kinds=hook.kinds, story=hook.story, watch=hook.watch, entity=hook.entity, min_score=hook.min_score
        )
        self._refusals, self._next_prune = Refusals(engine, hook.name), 0.0

    def step(self, now: float) -> float:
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
        message = alerts_message(self._hook, alerts) if alerts else None
        fault = self._channel.send(message, now) if message else None
        if self._progress(now) != progress:  # this server lost its lease meanwhile, and another has gone on
            return FIRST_PAUSE_SECONDS
        if message and fault:
            pause = self._failed(progress, fault)
            if not fault.refused or progress.failures < TRIES_IF_REFUSED:
                return pause
            self._refusals.put(message.id, Refusal([a.id for a in alerts], now, fault.error))
            progress.refused += len(alerts)
        else:
            progress.delivered += len(alerts)
        progress.cursor, progress.failures = cursor, 0
        self._save(progress)
        return 0

    def _resend(self, id: str, progress: Progress, now: float) -> float:
        refusal = self._refusals.get(id)
        stored = self._engine.view.many(ALERTS, refusal.alerts) if refusal else {}
        if not (refusal and stored):
            self._refusals.queued.pop(id, None)
            return 0
        # A digest goes one alert at a time if its endpoint no longer takes digests.
        alerts = [row.alert for row in stored.values()][: DIGEST_ALERTS if self._hook.digest else 1]
        fault = self._channel.send(alerts_message(self._hook, alerts), now)
        if self._progress(now) != progress:
            return FIRST_PAUSE_SECONDS
        if fault and not fault.refused:
            return self._failed(progress, fault)
        sent = set() if fault else {alert.id for alert in alerts}
        left = [alert for alert in refusal.alerts if alert not in sent]
        self._refusals.put(id, Refusal(left, now, (fault or refusal).error))
        if fault or not left:
            self._refusals.queued.pop(id, None)
        progress.delivered, progress.refused = progress.delivered + len(sent), progress.refused - len(sent)
        progress.failures = 0
        self._save(progress)
        return 0

    def _prune(self, progress: Progress) -> None:
        """Remove from the refused messages the alerts that have expired or been forgotten."""
        kept = self._refusals.all()
        stored = set(self._engine.view.keys(ALERTS)) if kept else set()
        for id, refusal in kept.items():
            left = [alert for alert in refusal.alerts if alert in stored]
            if gone := len(refusal.alerts) - len(left):
                progress.refused -= gone
                self._count_expired(progress, gone)
                self._refusals.put(id, Refusal(left, refusal.at, refusal.error))

    def _skip_expired(self, progress: Progress) -> None:
        """Count the alerts that expired unread, from the gap between the cursor and the oldest alert."""
        for oldest, _, _ in self._engine.view.since(ALERTS, 0, 1):
            if (gone := oldest - 1 - progress.cursor) > 0:
                begun, progress.cursor = progress.cursor or progress.failures, oldest - 1
                if begun:
                    self._count_expired(progress, gone)
                else:  # the writes before the first alert were to the agent's other tables
                    self._save(progress)

    def _count_expired(self, progress: Progress, alerts: int) -> None:
        progress.expired += alerts
        log.warning("%d alerts expired before the webhook %s took them", alerts, self._hook.name)
        self._save(progress)

    def _progress(self, now: float) -> Progress:
        generation, progress = self._engine.generation, self._stored()
        if not progress or progress.generation != generation:
            start = next((oldest - 1 for oldest, _, _ in self._engine.view.since(ALERTS, 0, 1)), 0)
            progress = Progress(generation, since=now - CATCH_UP_SECONDS, cursor=start)
            self._save(progress)
        return progress

    def _due(self, progress: Progress, now: float) -> tuple[list[Alert], int]:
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
