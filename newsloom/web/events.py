"""Alerts as server-sent events.

Each client reads the alerts table at its own pace, from its own cursor. Nothing is queued for it, so a
slow one costs one page of memory, and holds up nobody.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from itertools import islice

from fastapi.sse import format_sse_event
from starlette.requests import HTTPConnection

from agents.alerts.queries import AlertFilter, AlertReader
from agents.alerts.tables import ALERTS
from newsloom.client import Client
from newsloom.queries.alerts import event_id, listed
from newsloom.web.access import is_admitted
from newsloom.web.backend import HEAD_SECONDS, Backend
from stream.codec import encode
from stream.errors import Unavailable

PAGE = 100
KEEP_ALIVE_SECONDS, SESSION_CHECK_SECONDS = 15, 2
RETRY_MILLISECONDS = 2000


async def follow(
    request: HTTPConnection, backend: Backend, wanted: AlertFilter, generation: str, cursor: int
) -> AsyncIterator[bytes]:
    """Until the client leaves or signs out, or the server stops. It waits out an outage."""
    state, spoke, checked = "", time.monotonic(), time.monotonic()
    while not backend.stopping.is_set():
        said, start = list[bytes](), cursor
        try:
            current, head = await backend.head.get()
            if current != generation:
                # A new generation's alerts are all news to this client, bar those marked as replayed.
                generation, cursor = current, 0
                said.append(_event("reset", {}, event_id(generation, cursor)))
            if state != "ready":
                state = "ready"
                said.append(_event(state, {}, event_id(generation, cursor)))
            if head > cursor or time.monotonic() > checked + SESSION_CHECK_SECONDS:
                alerts, after = list[bytes](), cursor
                if head > cursor:
                    alerts, after = await backend.streaming.run(
                        _page, backend.client, wanted, generation, cursor
                    )
                # Checked after the read, so that no alert raised after signing out is sent.
                if not await is_admitted(request, backend):
                    return
                said, cursor, checked = said + alerts, after, time.monotonic()
        except Unavailable as error:
            if state != "unavailable":
                state = "unavailable"
                said.append(_event(state, {"detail": str(error)}, event_id(generation, cursor)))
        if said or time.monotonic() > spoke + KEEP_ALIVE_SECONDS:
            yield b"".join(said) or format_sse_event(comment="alive")
            spoke = time.monotonic()
        if cursor == start:
            await asyncio.sleep(HEAD_SECONDS)


def _page(client: Client, wanted: AlertFilter, generation: str, cursor: int) -> tuple[list[bytes], int]:
    view = (state := client.state).view
    reader = AlertReader(view, wanted, cursor)
    oldest = next((number for number, _, _ in view.since(ALERTS, 0, 1)), 0)
    fresh = (stored for stored in reader.read() if not stored.replayed)
    rows = listed(state, [(reader.cursor, stored) for stored in islice(fresh, PAGE)])
    if client.engine.generation != generation:  # the cursor meant nothing in the table that was read
        return [], cursor
    said = [_event("gap", {}, event_id(generation, oldest - 1))] if 0 < cursor < oldest - 1 else []
    said += [_event("alert", row, event_id(generation, row.cursor)) for row in rows]
    return said, reader.cursor


def _event(name: str, data: object, id: str) -> bytes:
    retry = RETRY_MILLISECONDS if name == "ready" else None
    return format_sse_event(event=name, data_str=encode(data).decode(), id=id, retry=retry)
