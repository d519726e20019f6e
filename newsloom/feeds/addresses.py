"""The URLs of feeds, which may hold credentials."""

import re
from urllib.parse import urlsplit

from agents.intake.urls import canonical_url
from stream.errors import UserError

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_USER = re.compile(r"(?<=://)[^/?#]*@")
_SECRET = re.compile(r"([?&;][^=&]*(?:token|key|auth|secret|pass|pwd|sig|cred|session)[^=&]*=)[^&]*", re.I)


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


def redacted(url: str) -> str:
    """The URL as it may be shown or logged."""
    return _SECRET.sub(r"\1***", _USER.sub("", url, count=1))
