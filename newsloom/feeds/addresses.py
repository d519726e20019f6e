"""The URLs of feeds, which may hold credentials."""

import re
from urllib.parse import urlsplit

from agents.core.identity import stable_id
from agents.text.urls import is_feed_url
from stream.errors import UserError

MASK = "***"
MASTODON_PATH = "/api/v1/streaming"
MIN_HASHED_CHARACTERS = 16  # a shorter secret could be found from its hash by trying them all

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_TYPED_SITE = re.compile(r"(?:[\w-]+\.)+(?!(?:opml|xml|txt|csv|json|gz|rss|atom)\b)[a-z]{2,}(?:/|$)", re.I)
_USER = re.compile(r"(?<=://)[^/?#]*@")
_SECRET = re.compile(r"([?&;][^=&]*(?:token|key|auth|secret|pass|pwd|sig|cred|session)[^=&]*=)[^&]*", re.I)
_SERVER = re.compile(r"[^/]*//[^/?#]*")
_PART = re.compile(r"[\w%+~-]+", re.ASCII)
_PARAMETER = re.compile(r"([^=&;]*=)?([^&;]+)")
# A parameter named `id` or `..._id` says which feed is meant, as YouTube's `channel_id` does.
_ID = re.compile(r"(?:\w+_)?id=")
# A short secret can look like any word, so a parameter is shown only if it describes the feed's content.
_DESCRIPTIVE = re.compile(
    r"^(?:q|hl|gl|ceid|cat|feed)=|(?:^|=)(?:rss2?|atom|xml|json|true|false|\d{1,3})$"
    r"|^[^=]*(?:categor|channel|edition|format|lang|query|region|search|section|sort|tag|topic|type)[^=]*=",
    re.I,
)
_AFTER_PRIVATE = re.compile(
    r"(/(?:private|secret|token|key|auth|premium|members?|subscribers?)/)([^/]+)", re.I
)
_TOKEN = re.compile(
    r"(?<![%A-Za-z0-9])(?=[A-Za-z]*\d|[a-z]*[A-Z][a-z]?[A-Z])[A-Za-z0-9]{16}"  # a long run that is no word
    r"|(?<![%A-Za-z0-9])(?=[A-Za-z0-9]{6})[A-Za-z]*\d+[A-Za-z]+\d"  # digits on both sides of letters
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}"  # a UUID
    r"|^(?=[^%]{20,200}$)(?=.*[a-z])(?=(?:.*?[a-z0-9][A-Z]){2})(?=.*\d)"  # Base64, with its - and _
)


def is_url(name: str) -> bool:
    return _SCHEME.match(name) is not None


def is_stream(url: str) -> bool:
    return url.lower().startswith(("ws://", "wss://")) or urlsplit(url).path.startswith(MASTODON_PATH)


def with_scheme(given: str) -> str:
    """A site as people type it, such as post.example, as a URL. The name of a missing file stays as it is."""
    return f"https://{given}" if _TYPED_SITE.match(given) else given


def feed_url(given: str) -> str:
    url = re.sub(r"^feed:(?=https?:)", "", re.sub(r"^feed://", "http://", given.strip()))
    if not is_feed_url(url):
        raise UserError(
            f"{redacted(url)} is not a feed's URL, which starts with http://, https:// or wss://."
        )
    try:
        urlsplit(url).port  # noqa: B018
    except ValueError as error:
        raise UserError("A URL has a wrong port. In a password, write / as %2F and # as %23.") from error
    return url


def without_credentials(url: str) -> str:
    return _SECRET.sub(rf"\1{MASK}", _USER.sub("", url, count=1))


def redacted(url: str) -> str:
    """The URL as it may be shown or logged: also without whatever looks like a secret."""
    url = without_credentials(url)
    server = _SERVER.match(url)
    start = server.end() if server else 0
    path, mark, query = url[start:].partition("?")
    path = _AFTER_PRIVATE.sub(lambda found: found[1] + _masked(found[2]), path)
    return url[:start] + _without_tokens(path) + mark + _PARAMETER.sub(_parameter, query)


def _parameter(found: re.Match[str]) -> str:
    name, value = found[1] or "", found[2]
    if _ID.fullmatch(name):
        return found[0]
    return name + (_without_tokens(value) if _DESCRIPTIVE.search(found[0]) else _masked(value))


def _without_tokens(text: str) -> str:
    return _PART.sub(lambda part: _masked(part[0]) if _TOKEN.search(part[0]) else part[0], text)


def _masked(secret: str) -> str:
    """A long secret leaves four digits of its hash, which tell feeds apart without revealing it."""
    if secret.startswith(MASK):
        return secret
    return MASK + (stable_id(secret)[:4] if len(secret) >= MIN_HASHED_CHARACTERS else "")
