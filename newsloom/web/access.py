"""Who may listen where, and how a client proves that it has the token."""

import base64
import hmac
import ipaddress
import re
import time

from starlette.requests import HTTPConnection

from agents.records.identity import DAY, stable_id
from newsloom.settings import Settings, host_and_port
from stream.errors import UserError

MIN_TOKEN_CHARACTERS = 16
SESSION_SECONDS = 30 * DAY
_ADVICE = "Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe())'"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_address(settings: Settings) -> tuple[str, int]:
    """Where the server is to listen. Raises `UserError` if that would not be safe."""
    host, port = host_and_port(settings.http, "NEWSLOOM_HTTP")
    token = settings.http_token
    if not token and not is_loopback(host):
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
    return host, port


def cookie_name(settings: Settings) -> str:
    """Browsers share cookies between ports, and two services on one host must not sign each other out."""
    return f"newsloom-{stable_id(settings.prefix, settings.http)[:8]}"


def new_session(token: str) -> str:
    """A cookie's value. It does not hold the token, and dies with it."""
    return _signed(token, str(int(time.time()) + SESSION_SECONDS))


def has_token(request: HTTPConnection, token: str) -> bool:
    return hmac.compare_digest(_presented(request.headers.get("authorization", "")), token.encode())


def is_admitted(request: HTTPConnection, settings: Settings) -> bool:
    if not (token := settings.http_token):
        return True
    if has_token(request, token):
        return True
    session = request.cookies.get(cookie_name(settings), "")
    expires = session.partition(".")[0]
    return hmac.compare_digest(session.encode(), _signed(token, expires).encode()) and (
        int(expires) > time.time()
    )


def _presented(authorization: str) -> bytes:
    """A bearer token, or the password of Basic authentication, which is all that feed readers speak."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    try:
        return base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _signed(token: str, expires: str) -> str:
    return f"{expires}.{hmac.digest(token.encode(), f'session {expires}'.encode(), 'sha256').hex()}"
