"""Which URLs are one page, and which sources are one publisher."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

_EDITION = re.compile(r"^(www\d?|m|mobile|amp)\.")
_PAGE_END = re.compile(r"(/amp|\.amp|/index\.\w+)$")
_HOST = re.compile(r"([\w-]+\.)+[a-z]{2,}")
_SECTION = re.compile(r"\s[-–—|>»]\s.*|:\s.*|\(.*")
_SECOND_LEVELS = frozenset(("ac", "co", "com", "edu", "gen", "go", "gov", "ne", "net", "or", "org"))
# Sites that carry the pages of many publishers, so that their name says nothing of whose a page is.
_SHARED_SITES = frozenset(
    "aol apple archive bit blogspot bsky cbslocal example facebook feedburner flipboard github google "
    "medium msn reddit substack t tumblr twitter wordpress x yahoo youtube".split()
)


def page_of(url: str) -> str | None:
    """What a canonical URL shares with that of the page's mobile or AMP edition. None for a front page."""
    parts = urlsplit(url)
    page = (
        _PAGE_END.sub("", parts.path.rstrip("/")),
        *sorted(filter(None, parts.query.split("&"))),
        parts.fragment,
    )
    return " ".join((_EDITION.sub("", parts.netloc), *page)) if any(page) else None


def publisher_of(source: str, url: str | None) -> str:
    """A name that one publisher's feeds share: that of the page's site, or the source's less its section."""
    return _publisher(source, urlsplit(url or "").hostname or "")


@lru_cache(maxsize=4096)
def _publisher(source: str, host: str) -> str:
    name = source.casefold()
    if site := _site(host) or _site(name):
        return site
    if _HOST.fullmatch(name):
        return _EDITION.sub("", name)
    return "".join(filter(str.isalnum, _SECTION.sub("", name).removeprefix("the "))) or name


def _site(host: str) -> str | None:
    """The name that was registered: bbc, for news.bbc.co.uk."""
    if not _HOST.fullmatch(host):
        return None
    *labels, top = host.split(".")
    if len(labels) > 1 and len(top) == 2 and labels[-1] in _SECOND_LEVELS:
        labels.pop()
    return None if labels[-1] in _SHARED_SITES else labels[-1]
