"""Alerts: in pages, as server-sent events, and as an Atom feed."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from agents.records.alerts import AlertKind
from newsloom.views.alerts import AlertFilter
from newsloom.web import alert_rows, atom, events
from newsloom.web.backend import Back
from newsloom.web.replies import MAX_PAGE, reply

router = APIRouter(tags=["Alerts"])
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]


async def _wanted(
    kind: Annotated[list[AlertKind] | None, Query(description="May be repeated.")] = None,
    story: str | None = None,
    watch: str | None = None,
    min_score: Annotated[float, Query(ge=0, le=1)] = 0,
) -> AlertFilter:
    return AlertFilter(kinds=tuple(kind or ()), story=story or None, watch=watch or None, min_score=min_score)


Wanted = Annotated[AlertFilter, Depends(_wanted)]


@router.get("/alerts")
def list_alerts(
    backend: Back,
    wanted: Wanted,
    limit: Limit = 50,
    before: Annotated[int | None, Query(ge=0, le=2**53, description="The `next` of the page before.")] = None,
) -> Response:
    """The alerts last raised come first. Each is as on the alerts topic, with its `cursor`, when it
    `arrived`, whether a rebuild `replayed` it, and its `source_style`, which describes style, not truth.

    Give `last_event_id` to the stream, and it goes on from this list with nothing lost or repeated.
    """
    generation, view = backend.engine.generation, backend.engine.view
    head = alert_rows.head(view)
    page = alert_rows.newest(view, wanted, limit + 1, head + 1 if before is None else min(before, head + 1))
    return reply(
        {
            "items": alert_rows.rows(view, page[:limit]),
            "next": page[limit - 1][0] if page[limit:] else None,
            "last_event_id": events.event_id(generation, head),
        }
    )


@router.get(
    "/alerts/stream",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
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


@router.get("/alerts.atom", response_class=Response, responses={200: {"content": {atom.MEDIA_TYPE: {}}}})
def atom_feed(request: Request, backend: Back, wanted: Wanted, limit: Limit = 50) -> Response:
    """The latest alerts, for a feed reader. Give it the token as the password, under any user name."""
    view = backend.engine.view
    page = alert_rows.newest(view, wanted, limit, alert_rows.head(view) + 1)
    rows = alert_rows.rows(view, page)
    return Response(atom.feed(rows, str(request.url), str(request.base_url)), media_type=atom.MEDIA_TYPE)
