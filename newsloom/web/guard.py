"""Every request passes here first: its host, origin, token and size are checked."""

import asyncio
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsloom.settings import loopback_address
from newsloom.web.access import is_admitted
from newsloom.web.backend import Backend
from newsloom.web.replies import problem
from stream.errors import Unavailable

PROBES = ("/livez", "/readyz")
ATOM = "/api/alerts.atom"
_PAGES = ("/", "/docs", "/openapi.json")  # the same in every copy of the package, so they need no token
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# With this the browser itself refuses to turn any string into markup. Swagger UI cannot work under it.
_NO_MARKUP = "; require-trusted-types-for 'script'; trusted-types 'none'"
# A proxy may rewrite `Host` to the loopback address, but most then add one of these.
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, backend: Backend) -> None:
        settings = backend.settings
        self._app, self._backend, self._settings = app, backend, settings
        self._hosts = {name.lower() for name in settings.http_hosts}
        self._max_bytes = round(settings.http_max_megabytes * 1_000_000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path, received, answered = Request(scope), scope["path"], 0, False
        public = path in _PAGES or path.startswith("/static/")
        declared = request.headers.get("content-length", "")

        async def capped() -> Message:
            nonlocal received
            self._check_size(int(declared) if declared.isdecimal() else 0)
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        async def secured(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["content-security-policy"] = _POLICY + ("" if path == "/docs" else _NO_MARKUP)
                headers["cache-control"] = "no-cache" if public else "no-store"
            await send(message)

        try:
            refusal = None if path in PROBES else await self._refusal(request, public)
            await (refusal or self._app)(scope, capped, secured)
        except asyncio.CancelledError:  # the server has stopped waiting for this request
            if not answered:
                await problem(503, "The server is stopping. Try again.")(scope, receive, secured)

    async def _refusal(self, request: Request, public: bool) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_ours(_name_in(f"//{host}")):
            return problem(
                400, "This server does not go by that host name. List its names in NEWSLOOM_HTTP_HOSTS."
            )
        if self._is_from_another_site(request, host):
            return problem(403, "Requests from another site's pages are refused.")
        if not self._settings.http_token and any(name in request.headers for name in _PROXY_HEADERS):
            return problem(403, "This request came through a proxy, so NEWSLOOM_HTTP_TOKEN must be set.")
        try:
            admitted = public or await is_admitted(request, self._backend)
        except Unavailable:  # its message names Redis's address, and this client may be a stranger
            return problem(503, "Redis is away, so your session cannot be checked.", {"retry-after": "5"})
        if not admitted:
            # A Basic challenge makes a browser ask for a password, which only the feed should do.
            scheme = 'Basic realm="newsloom"' if request.scope["path"] == ATOM else "Bearer"
            advice = "The token is missing or wrong. Send NEWSLOOM_HTTP_TOKEN as `Authorization: Bearer`."
            return problem(401, advice, {"www-authenticate": scheme})
        return None

    def _is_ours(self, name: str) -> bool:
        """A page that points its own name at this address gains nothing once a token is needed."""
        any_name = bool(self._settings.http_token) and not self._hosts
        return any_name or name in self._hosts or loopback_address(name) is not None

    def _is_from_another_site(self, request: Request, host: str) -> bool:
        headers = request.headers
        if headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return not (request.method == "GET" and headers.get("sec-fetch-dest") == "document")  # a link
        origin = headers.get("origin", f"http://{host}").lower()
        return origin not in (f"http://{host}", f"https://{host}") and _name_in(origin) not in self._hosts

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(
                413,
                f"The body is over {self._max_bytes:,} bytes. Send it in parts, or raise "
                "NEWSLOOM_HTTP_MAX_MEGABYTES.",
            )


def _name_in(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
