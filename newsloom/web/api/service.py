"""The service itself: its status, sending things again, and signing in."""

import shlex
from functools import partial
from typing import Annotated, Literal

from fastapi import Body, HTTPException, Query, Request, Response
from msgspec import Struct

from agents.core.query import build
from newsloom.client import Resent
from newsloom.feeds.addresses import feed_url, with_scheme
from newsloom.queries.service import AddedFeed
from newsloom.web import access, sessions
from newsloom.web.api.reading import service as router
from newsloom.web.backend import Back
from newsloom.web.replies import MAX_PAGE, reply
from newsloom.web.routes import Items, returns
from stream.engine import Status
from stream.findings import Finding
from stream.kafka.reports import SetUp

_IDS = Query(max_length=MAX_PAGE, description="May be repeated.")


class ServerStatus(Status, kw_only=True):
    engine: Literal["embedded", "kafka"]
    protected: bool  # by a token


class Check(Finding, frozen=True):
    """The result of checking one thing about the deployment."""


class Queued(Struct):
    queued: int


@router.get("/status", **returns(ServerStatus))
async def status(backend: Back) -> Response:
    """Health, lag and counts."""
    engine, protected = "embedded" if backend.embedded else "kafka", bool(backend.settings.http_token)
    return reply(build(ServerStatus, await backend.status.get(), engine=engine, protected=protected))


@router.get("/checks", **returns(Items[Check]))
async def checks(backend: Back) -> Response:
    """What `newsloom doctor` finds from the server's machine, and how to fix it. It changes nothing."""
    # Kafka's user name is half of a credential, and may be an API key.
    principal = shlex.quote(f"User:{backend.settings.kafka_username}")
    hidden = f"--allow-principal {principal} ", "--allow-principal User:NAME "
    found = await backend.checks.get()
    return reply(Items([build(Check, each, fix=each.fix.replace(*hidden)) for each in found]))


@router.get("/topics", **returns(SetUp))
async def topics(
    backend: Back, spare: Annotated[bool, Query(description="Add the topics for a rebuild.")] = False
) -> Response:
    """The Kafka topics and rights that the service needs, and which of the topics exist."""
    return reply(await backend.topics[spare].get())


@router.post("/rejected/resend", **returns(Resent, status=202))
async def resend(backend: Back, id: Annotated[list[str], _IDS]) -> Response:
    """Sends rejected records to their agent again, unchanged. None is sent twice."""
    return reply(await backend.posting.run(backend.client.resend_rejected, id), 202)


@router.post("/deliveries/resend", **returns(Queued, status=202))
def resend_failed_deliveries(
    backend: Back, id: Annotated[list[str] | None, _IDS] = None, all: bool = False, webhook: str | None = None
) -> Response:
    """Queues refused messages to be sent again. Each leaves the list once its endpoint accepts it."""
    if bool(id) == all:
        raise HTTPException(422, "Give either `id` or `all=true`.")
    return reply(Queued(backend.client.resend_deliveries(id or None, webhook=webhook)), 202)


@router.post("/deliveries/test", status_code=204)
async def test_delivery(backend: Back, name: str) -> Response:
    """Sends an endpoint a sample: a fictional alert, or its briefing or report."""
    await backend.computing.run(backend.client.test_delivery, name)
    return Response(status_code=204)


@router.post("/feeds", **returns(AddedFeed))
async def add_feed(
    backend: Back,
    url: Annotated[str, Body(description="Of a feed, a site's home page or a stream.")],
    title: Annotated[str, Body()] = "",
    full_text: Annotated[bool, Body()] = False,
    match: Annotated[str, Body(description="A query that its posts must match.")] = "",
) -> Response:
    """Adds a feed and tries it at once. A feed that fails is added all the same, with its `error`."""
    add = partial(backend.client.add_feeds, title=title, full_text=full_text, match=match)
    [tried] = await backend.posting.run(add, [feed_url(with_scheme(url))])  # never the name of a file
    if not tried.added:
        raise HTTPException(422, f"Did not add {tried.url}: {tried.error}.")
    return reply(tried)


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
