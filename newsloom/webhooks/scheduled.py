"""Sends an endpoint its briefing or report on schedule, and a sample when the user asks for one."""

import time
from contextlib import closing
from typing import TYPE_CHECKING

from newsloom.webhooks.config import Webhook
from newsloom.webhooks.failed import Fault
from newsloom.webhooks.messages import sample_message, scheduled_message
from newsloom.webhooks.schedule import last_due
from newsloom.webhooks.sender import FIRST_PAUSE_SECONDS, Progress, Sender, channel_of
from stream.errors import Unavailable, UserError

if TYPE_CHECKING:
    from newsloom.client import Client

POLL_SECONDS = 10.0
# After a restart, the period's news may still be on its way through the agents.
BACKLOG_SECONDS = 120


class ScheduledSender(Sender):
    """Each message starts where the last one that was accepted ended, so an outage leaves no gap."""

    def __init__(self, client: "Client", hook: Webhook) -> None:
        super().__init__(client.engine, hook)
        self._client = client
        self._waiting_since: float | None = None

    def step(self, now: float) -> float:
        progress, due = self._stored(), last_due(self._hook, now)
        if not progress or progress.covered_until is None:
            self._save(Progress("", since=now, covered_until=due))
            return POLL_SECONDS
        if due <= progress.covered_until:
            return POLL_SECONDS
        self._waiting_since = self._waiting_since or now
        if now < self._waiting_since + BACKLOG_SECONDS and self._engine.status().lag:
            return FIRST_PAUSE_SECONDS
        try:
            message = scheduled_message(self._client, self._hook, progress.covered_until, due)
        except Unavailable:
            raise
        except UserError as error:
            return self._failed(progress, Fault(f"could not be sent its {self._hook.send}: {error}"))
        fault = self._channel.send(message, now)
        if self._stored() != progress:  # this server lost its lease meanwhile, and another has gone on
            return FIRST_PAUSE_SECONDS
        if fault:
            return self._failed(progress, fault)
        progress.covered_until, progress.delivered, progress.failures = due, progress.delivered + 1, 0
        self._save(progress)
        self._waiting_since = None
        return POLL_SECONDS


def send_sample(client: "Client", name: str) -> None:
    """Send a fictional alert, or a briefing or report that covers the last period and the time since."""
    hook, now = next((hook for hook in client.settings.webhooks if hook.name == name), None), time.time()
    if not hook:
        known = ", ".join(hook.name for hook in client.settings.webhooks) or "none"
        raise UserError(f"The settings have no webhook named {name}. They have {known}.")
    if hook.send == "alerts":
        message = sample_message(hook, now)
    else:
        message = scheduled_message(client, hook, last_due(hook, last_due(hook, now) - 1), None)
    with closing(channel_of(hook)) as channel:
        if fault := channel.send(message, now):
            raise UserError(f"The webhook {name} {fault.error}.")
