"""Puts the API, the dashboard and the guard together."""

import mimetypes
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from agents.core.errors import InvalidArgument, NotFound
from newsloom.web import probes
from newsloom.web.api import (  # noqa: F401 (they add routes)
    alerts,
    files,
    formats,
    front_page,
    posting,
    reading,
    reports,
    service,
)
from newsloom.web.backend import Backend
from newsloom.web.guard import Guard
from newsloom.web.replies import problem
from newsloom.web.routes import COMPONENTS
from stream.errors import Rejection, Unavailable, UserError

STATIC = Path(__file__).with_name("static")
_ABOUT = """Everything that the `newsloom` command shows, and a way to post what it sends.

A list is `{"items": [...], "next": ...}`; pass `next` back for the page after, until it is null.
An error is `{"detail": "what to do"}`. While Kafka or Redis is down, the answer is 503."""
_PROBLEM = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    code: {"description": meaning, "content": {"application/json": {"schema": _PROBLEM}}}
    for code, meaning in (("4XX", "The request is at fault"), (503, "Kafka or Redis is down; try again"))
}


def create_app(backend: Backend) -> ASGIApp:
    app = FastAPI(
        title="newsloom",
        description=_ABOUT,
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    # The guard checks the token. This only gives the documentation a place to enter it.
    token = [Depends(HTTPBearer(auto_error=False))] if backend.settings.http_token else []
    for router in (*reading.ROUTERS, posting.router, files.router):
        app.include_router(router, prefix="/api", dependencies=token, responses=_PROBLEMS)
    app.include_router(probes.router, dependencies=token)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry often says text/plain
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_route("/", lambda _: FileResponse(STATIC / "index.html"), include_in_schema=False)
    app.add_route("/docs", lambda _: FileResponse(STATIC / "docs.html"), include_in_schema=False)
    for error in (UserError, Rejection, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(error, _explain)
    describe = app.openapi

    def with_records() -> dict[str, Any]:
        schema = describe()
        schema.setdefault("components", {}).setdefault("schemas", {}).update(COMPONENTS)
        return schema

    app.openapi = with_records  # type: ignore[method-assign]
    return Guard(app, backend)


async def _explain(request: Request, error: Exception) -> Response:
    match error:
        case Unavailable():
            return problem(503, str(error), {"retry-after": "5"})
        case NotFound():
            return problem(404, str(error))
        case InvalidArgument():
            return problem(422, str(error))
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            faults = (f"`{fault['loc'][1]}`: {fault['msg']}." for fault in error.errors()[:5])
            return problem(422, " ".join(faults))
        case Rejection():
            return problem(422, f"Rejected: {error}.")
    return problem(400, str(error))
