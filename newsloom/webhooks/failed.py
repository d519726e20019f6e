"""The messages that an endpoint refused, kept so that the operator can send them again.

Only the ids of their alerts are kept. The text stays in the alerts table, where forgetting reaches it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from agents.alerts.tables import ALERTS
from agents.core.identity import iso_time
from stream.codec import decode, encode
from stream.engine import Engine
from stream.errors import UserError

ENDPOINTS = "webhooks"  # the notes that hold each endpoint's cursor, by name


class Fault(NamedTuple):
    """Why a message was not delivered."""

    error: str  # it follows "The webhook NAME"
    refused: bool = False  # the message is at fault, and a later one may pass
    retry_after: float = 0


class FailedDelivery(Struct):
    id: str  # the `webhook-id` with which it was refused
    webhook: str
    at: str  # when it was last refused
    error: str
    title: str  # of its first alert
    alerts: list[str]  # the ids of those that are still stored
    queued: bool  # it is waiting to be sent again


class Refusal(Struct):
    alerts: list[str]
    at: float
    error: str


class Refusals:
    """One endpoint's refused messages, by id. Only its sender changes them, but anyone may queue one."""

    def __init__(self, engine: Engine, webhook: str) -> None:
        self.kept = engine.notes(f"webhooks.failed:{webhook}")
        self.queued = engine.notes(f"webhooks.resend:{webhook}")

    def all(self) -> dict[str, Refusal]:
        return {id: decode(text.encode(), Refusal) for id, text in self.kept.items()}

    def get(self, id: str) -> Refusal | None:
        return decode(text.encode(), Refusal) if (text := self.kept.get(id)) else None

    def put(self, id: str, refusal: Refusal) -> None:
        """Store a refused message, or remove it if it has no alerts left."""
        if refusal.alerts:
            self.kept[id] = encode(refusal).decode()
        else:
            self.kept.pop(id, None)


def failed_deliveries(
    engine: Engine, webhook: str | None = None, limit: int | None = None
) -> list[FailedDelivery]:
    """The messages that endpoints refused, the latest first."""
    stores = _refusals(engine, webhook)
    queued = {name: set(store.queued) for name, store in stores.items()}
    kept = [(name, id, refusal) for name, store in stores.items() for id, refusal in store.all().items()]
    found: list[FailedDelivery] = []
    for name, id, refusal in sorted(kept, key=lambda entry: -entry[2].at):
        if len(found) == limit:
            break
        if stored := engine.view.many(ALERTS, refusal.alerts):
            at, title = iso_time(refusal.at), next(iter(stored.values())).alert.title
            found.append(FailedDelivery(id, name, at, refusal.error, title, list(stored), id in queued[name]))
    return found


def resend_deliveries(engine: Engine, ids: Sequence[str] | None = None, webhook: str | None = None) -> int:
    """Queue these refused messages, or all, for the server to send again. Returns how many were queued."""
    stores = _refusals(engine, webhook).values()
    chosen = [(store, id) for store in stores for id in store.kept if ids is None or id in ids]
    if unknown := set(ids or ()) - {id for _, id in chosen}:
        raise UserError(
            f"There is no failed message {min(unknown)}. `newsloom deliveries failed` lists them."
        )
    for store, id in chosen:
        store.queued[id] = ""
    return len(chosen)


def _refusals(engine: Engine, webhook: str | None) -> dict[str, Refusals]:
    names = list(engine.notes(ENDPOINTS))
    if webhook is not None and webhook not in names:
        raise UserError(f"There is no webhook {webhook}. `newsloom status` lists them.")
    return {name: Refusals(engine, name) for name in names if webhook in (None, name)}
