"""The service itself: health, feeds, rejected records, mutes, and signing in."""

import time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from msgspec.structs import asdict

from agents.alerts.tables import MUTES, REJECTED
from agents.records.identity import iso_time
from newsloom.readers.opml import write_opml
from newsloom.resending import resend_rejected
from newsloom.views.feeds import feeds
from newsloom.views.languages import languages
from newsloom.web import access, sessions
from newsloom.web.backend import Back
from newsloom.web.replies import MAX_PAGE, Paging, download, found, reply
from newsloom.webhooks.delivery import endpoints

router = APIRouter(tags=["Service"])
PREVIEW_BYTES = 300


@router.get("/status")
async def status(backend: Back) -> Response:
    """Lag, counts, `workers`, `agents`, `problems` and `losses`; and the `engine`, embedded or kafka."""
    state = asdict(await backend.status.get())
    protected = bool(backend.settings.http_token)
    return reply(state | {"engine": "embedded" if backend.embedded else "kafka", "protected": protected})


@router.get("/feeds")
def list_feeds(backend: Back, paging: Paging, format: Literal["json", "opml"] = "json") -> Response:
    """The feeds and their health, without credentials. Corrections add and remove them."""
    rows = feeds(backend.engine)
    if format == "opml":
        return download(write_opml((row["title"], row["url"]) for row in rows), "feeds.opml", "text/x-opml")
    return paging.whole(rows)


@router.get("/webhooks")
def list_webhooks(backend: Back, paging: Paging) -> Response:
    """How each endpoint fares. Only the operator's settings can add one."""
    return paging.whole(endpoints(backend.engine, backend.settings))


@router.get("/rejected")
def list_rejected(backend: Back, paging: Paging) -> Response:
    """The latest first, with how each `begins` in place of its bytes."""
    view = backend.engine.view
    keys = view.keys(REJECTED)[::-1]
    rows = [
        {name: value for name, value in asdict(record).items() if name != "bytes"}
        | {
            "arrived": iso_time(record.arrived),
            "begins": record.bytes[:PREVIEW_BYTES].decode(errors="replace"),
        }
        for record in view.many(REJECTED, paging.of(keys)).values()
    ]
    return paging.page(rows, len(keys), total=len(keys))


@router.get("/rejected/record")
def show_rejected(backend: Back, id: str) -> Response:
    """One record as on the rejected topic, its `bytes` in Base64."""
    return reply(found(backend.engine.view.get(REJECTED, id), f"rejected record “{id}”"))


@router.post("/rejected/resend", status_code=202)
async def resend(backend: Back, id: Annotated[list[str], Query(max_length=MAX_PAGE)]) -> Response:
    """Sends rejected records to their agent again, unchanged. None is sent twice."""

    def send() -> Response:
        known = backend.engine.view.many(REJECTED, id)
        records = [found(known.get(key), f"rejected record “{key}”") for key in id]
        sent, skipped = resend_rejected(backend.engine, records)
        return reply({"sent": sent, "skipped": skipped}, 202)

    return await backend.posting.run(send)


@router.get("/mutes")
def list_mutes(backend: Back, paging: Paging) -> Response:
    """What is muted, and `until` when; null is for good."""
    held = [muted for _, muted in backend.engine.view.rows(MUTES) if muted.holds_at(time.time())]
    return paging.whole([asdict(m) | {"until": m.until and iso_time(m.until)} for m in held])


@router.get("/languages")
def list_languages(backend: Back, paging: Paging) -> Response:
    """The languages that have a model."""
    return paging.whole(languages(backend.settings))


@router.post("/session", status_code=204)
def sign_in(request: Request, backend: Back) -> Response:
    """Trades the token for a cookie that scripts cannot read, which is how the dashboard signs in."""
    response, settings = Response(status_code=204), backend.settings
    if settings.http_token and access.has_token(
        request, settings.http_token
    ):  # a cookie does not renew itself
        response.set_cookie(
            sessions.cookie_name(request),
            backend.sessions.start(),
            max_age=sessions.SESSION_SECONDS,
            secure=request.headers.get("origin", "").startswith("https:"),
            httponly=True,
            samesite="strict",
        )
    return response


@router.delete("/session", status_code=204)
def sign_out(request: Request, backend: Back) -> Response:
    """Ends that cookie's session, on every server."""
    backend.sessions.end(request.cookies.get(sessions.cookie_name(request), ""))
    response = Response(status_code=204)
    response.delete_cookie(sessions.cookie_name(request))
    return response
