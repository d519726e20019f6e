"""The URLs of feeds, which may hold credentials."""

import re
from urllib.parse import urlsplit

from agents.core.identity import stable_id
from agents.text.urls import canonical_url
from stream.errors import UserError

MASK = "***"

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_USER = re.compile(r"(?<=://)[^/?#]*@")
_SECRET = re.compile(r"([?&;][^=&]*(?:token|key|auth|secret|pass|pwd|sig|cred|session)[^=&]*=)[^&]*", re.I)
_SERVER = re.compile(r"[^/]*//[^/?#]*")
# A parameter named `id` or `..._id` says which feed is meant, as YouTube's `channel_id` does.
_PART = re.compile(r"(?P<id>(?<=[?&])(?:\w+_)?id=[^&]*)|[\w%+~-]+", re.ASCII)
_TOKEN = re.compile(
    r"(?<![%A-Za-z0-9])(?=[A-Za-z]*\d|[a-z]*[A-Z][a-z]?[A-Z])[A-Za-z0-9]{16}"  # a long run that is no word
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}"  # a UUID
    r"|^(?=[^%]{20,200}$)(?=.*[a-z])(?=(?:.*?[a-z0-9][A-Z]){2})(?=.*\d)"  # Base64, with its - and _
)


def is_url(name: str) -> bool:
    return _SCHEME.match(name) is not None


def feed_url(given: str) -> str:
    url = re.sub(r"^feed://", "http://", given.strip())
    if not (is_url(url) and canonical_url(url)):
        raise UserError(f"{redacted(url)} is not a feed's URL, which starts with http:// or https://.")
    try:
        urlsplit(url).port  # noqa: B018
    except ValueError as error:
        raise UserError("A URL has a wrong port. In a password, write / as %2F and # as %23.") from error
    return url


def without_credentials(url: str) -> str:
    return _SECRET.sub(rf"\1{MASK}", _USER.sub("", url, count=1))


def redacted(url: str) -> str:
    """The URL as it may be shown or logged: also without whatever looks like a token."""
    url = without_credentials(url)
    server = _SERVER.match(url)
    start = server.end() if server else 0
    return url[:start] + _PART.sub(_masked, url[start:])


def _masked(part: re.Match[str]) -> str:
    """Replace a token with four digits of its hash, which tell feeds apart without revealing it."""
    return MASK + stable_id(part[0])[:4] if not part["id"] and _TOKEN.search(part[0]) else part[0]
