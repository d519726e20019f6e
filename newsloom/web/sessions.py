"""The dashboard's sessions. They are stored by the engine, so signing out ends one on every server."""

import hmac
import secrets
import time

from starlette.requests import HTTPConnection

from agents.core.identity import DAY, stable_id
from stream.engine import Engine

SESSION_SECONDS = 30 * DAY
MAX_SESSIONS = 1_000


def cookie_name(request: HTTPConnection) -> str:
    """Browsers share cookies between ports, and two services on one host must not sign each other out."""
    return f"newsloom-{stable_id(request.headers.get('host', ''))[:8]}"


class Sessions:
    def __init__(self, engine: Engine, token: str) -> None:
        self._expiries, self._token = engine.notes("sessions"), token

    def start(self) -> str:
        """Returns the cookie's value. At the limit, the oldest session ends."""
        newest_first = sorted(self._expiries.items(), key=lambda session: -float(session[1]))
        for key, _ in newest_first[MAX_SESSIONS - 1 :]:
            self._expiries.pop(key, None)
        cookie = secrets.token_urlsafe()
        self._expiries[self._key(cookie)] = str(time.time() + SESSION_SECONDS)
        return cookie

    def is_open(self, cookie: str) -> bool:
        return float(self._expiries.get(self._key(cookie), 0)) > time.time()

    def end(self, cookie: str) -> None:
        self._expiries.pop(self._key(cookie), None)

    def _key(self, cookie: str) -> str:
        """A copy of the store gives away no cookie, and a new token ends every session."""
        return hmac.digest(self._token.encode(), cookie.encode(), "sha256").hex()
