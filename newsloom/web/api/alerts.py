"""Alerts as server-sent events, and as an Atom feed."""

import re
from typing import Annotated

from fastapi import Depends, Header, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from agents.alerts.queries import AlertFilter, newest
from agents.registry import AlertKind
from newsloom.queries.alerts import listed
from newsloom.web import atom, events
from newsloom.web.api.reading import alerts as router
from newsloom.web.backend import Back
from newsloom.web.routes import PageSize, returns


async def _wanted(
    kind: Annotated[list[AlertKind] | None, Query(description="May be repeated.")] = None,
    story: str | None = None,
    watch: str | None = None,
    entity: Annotated[str | None, Query(description="Words of an entity's name.", max_length=1000)] = None,
    min_score: Annotated[float, Query(ge=0, le=1)] = 0,
) -> AlertFilter:
    return AlertFilter.of(kind, story, watch, min_score, entity)


Wanted = Annotated[AlertFilter, Depends(_wanted)]


@router.get("/alerts/stream", **returns(files=["text/event-stream"]))
async def stream_alerts(
    request: Request,
    backend: Back,
    wanted: Wanted,
    after: Annotated[str | None, Query(description="An event's id, or 0 for every retained alert.")] = None,
    last_event_id: Annotated[str | None, Header(description="Overrules `after`.")] = None,
) -> Response:
    """Server-sent events, from now on unless an id is given. It never ends, so try it with curl.

    `alert` holds one alert. `ready` opens the stream, and follows an `unavailable`. `reset` says that
    the state was built anew, so that what the client holds may be out of date. `gap` says that alerts
    may have left retention before this client read them.
    """
    generation, cursor = await backend.head.get()
    if (given := last_event_id or after) == "0":
        cursor = 0
    elif given:
        if not (match := re.fullmatch(r"([\w-]{1,64}):([0-9]{1,15})", given, re.ASCII)):
            raise HTTPException(422, "That is not an event's id. Send the last one received, or none.")
        generation, cursor = match[1], int(match[2])
    return StreamingResponse(
        events.follow(request, backend, wanted, generation, cursor),
        headers={"x-accel-buffering": "no"},
        media_type="text/event-stream",
    )


@router.get("/alerts.atom", **returns(files=[atom.MEDIA_TYPE]))
def atom_feed(request: Request, backend: Back, wanted: Wanted, limit: PageSize = 50) -> Response:
    """The latest alerts, for a feed reader. Give it the token as the password, under any user name."""
    state = backend.client.state
    rows = listed(state, newest(state, wanted, limit))
    return Response(atom.feed(rows, str(request.url), str(request.base_url)), media_type=atom.MEDIA_TYPE)
