"""Who may listen where, and how a client proves that it has the token."""

import base64
import hmac
import re
from typing import TYPE_CHECKING

from starlette.requests import HTTPConnection

from newsloom.settings import Settings, host_and_port, loopback_address
from newsloom.web.sessions import cookie_name
from stream.errors import UserError

if TYPE_CHECKING:  # `up` checks the address, and need not load the whole server for that
    from newsloom.web.backend import Backend

MIN_TOKEN_CHARACTERS = 16
_ADVICE = "Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe())'"


def checked_address(settings: Settings) -> tuple[str, int]:
    """Where the server is to listen. Raises `UserError` if that would not be safe."""
    host, port = host_and_port(settings.http, "NEWSLOOM_HTTP")
    token = settings.http_token
    if not token and not loopback_address(host):
        raise UserError(
            f"NEWSLOOM_HTTP is {settings.http}, which other machines can reach, so NEWSLOOM_HTTP_TOKEN "
            f"must be set. {_ADVICE}"
        )
    if token and not re.fullmatch(f"[!-~]{{{MIN_TOKEN_CHARACTERS},}}", token):
        raise UserError(
            f"NEWSLOOM_HTTP_TOKEN must be {MIN_TOKEN_CHARACTERS} or more ASCII characters, with no space. "
            f"{_ADVICE}"
        )
    for name in settings.http_hosts:
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise UserError(f"NEWSLOOM_HTTP_HOSTS has {name!r}. Give names alone, such as news.example.org.")
        if not token and not loopback_address(name.lower()):
            raise UserError(
                f"NEWSLOOM_HTTP_HOSTS has {name}. Whoever reaches that name could use the service, "
                f"so NEWSLOOM_HTTP_TOKEN must be set. {_ADVICE}"
            )
    return host, port


def has_token(request: HTTPConnection, token: str) -> bool:
    return hmac.compare_digest(_presented(request.headers.get("authorization", "")), token.encode())


async def is_admitted(request: HTTPConnection, backend: "Backend") -> bool:
    """Raises `Unavailable` if there is a cookie and it cannot be checked."""
    token = backend.settings.http_token
    if not token or has_token(request, token):
        return True
    cookie = request.cookies.get(cookie_name(request))
    return bool(cookie) and await backend.admitting.run(backend.sessions.is_open, cookie)


def _presented(authorization: str) -> bytes:
    """A bearer token, or the password of Basic authentication, which is all that feed readers speak."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    try:
        return base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
