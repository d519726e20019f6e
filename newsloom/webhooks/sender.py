"""What every endpoint's sender does: it keeps its progress in Redis, and waits longer after each failure."""

import logging
import random
import threading
import time
from abc import ABC, abstractmethod
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from agents.core.query import build
from newsloom.queries.service import WebhookHealth
from newsloom.webhooks.config import Webhook, WebhooksConfig
from newsloom.webhooks.failed import ENDPOINTS, Fault
from newsloom.webhooks.messages import Message
from newsloom.webhooks.posting import Poster
from stream.codec import decode, encode
from stream.engine import Engine
from stream.errors import Unavailable

log = logging.getLogger(__name__)
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1.0, 600.0


class Channel(Protocol):
    def send(self, message: Message, now: float) -> Fault | None: ...
    def close(self) -> None: ...


class Progress(Struct):
    """How far an endpoint has come, with its counts of deliveries and failures."""

    generation: str
    since: float  # alerts that arrived before this are not sent
    cursor: int = 0  # in the alerts table
    delivered: int = 0
    refused: int = 0
    expired: int = 0  # left retention, or were forgotten, before the endpoint took them
    failures: int = 0  # in a row
    last_error: str | None = None
    covered_until: int | None = None  # where the next briefing or report starts; None if it takes alerts

    def is_ahead_of(self, other: "Progress") -> bool:
        """Not if a message was refused in between: its note is lost too, so it must be tried again."""
        further = (self.cursor, self.covered_until or 0) > (other.cursor, other.covered_until or 0)
        return further and self.generation == other.generation and self.refused <= other.refused


def channel_of(hook: Webhook) -> Channel:
    if hook.is_http:
        return Poster(hook)
    from newsloom.webhooks.notifying import Notifier

    return Notifier(hook)


def endpoints(engine: Engine, settings: WebhooksConfig) -> list[WebhookHealth]:
    notes = engine.notes(ENDPOINTS)
    return [
        build(
            WebhookHealth, decode(notes[hook.name].encode(), Progress), name=hook.name, sends=hook.describe()
        )
        for hook in settings.webhooks
        if hook.name in notes
    ]


class Sender(ABC):
    def __init__(self, engine: Engine, hook: Webhook) -> None:
        self._engine, self._hook, self._notes = engine, hook, engine.notes(ENDPOINTS)
        self._channel = channel_of(hook)
        self._saved: Progress | None = None

    def run(self, stop: threading.Event) -> None:
        pause = 0.0
        while not stop.wait(pause):
            try:
                pause = self.step(time.time())
            except Unavailable:
                pause = FIRST_PAUSE_SECONDS

    @abstractmethod
    def step(self, now: float) -> float:
        """Try to send the next message that is due. Returns the seconds to wait before the next step."""

    def _failed(self, progress: Progress, fault: Fault) -> float:
        """Record a failure. Returns the seconds to wait."""
        progress.failures, progress.last_error = progress.failures + 1, fault.error
        log.warning("The webhook %s %s", self._hook.name, fault.error)
        self._save(progress)
        pause: float = FIRST_PAUSE_SECONDS * 2 ** min(progress.failures - 1, 20) * random.uniform(1, 1.25)
        return min(max(pause, fault.retry_after), LONGEST_PAUSE_SECONDS)

    def _stored(self) -> Progress | None:
        """If Redis has lost what this sender saved, that is put back, so that nothing is sent twice."""
        stored = decode(text.encode(), Progress) if (text := self._notes.get(self._hook.name)) else None
        if (saved := self._saved) and stored and saved.is_ahead_of(stored):
            self._save(stored := replace(saved))
        return stored

    def _save(self, progress: Progress) -> None:
        self._notes[self._hook.name] = encode(progress).decode()
        self._saved = replace(progress)
