"""Which URLs are one page, and which sources are one publisher."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

_TRACKING = re.compile(
    r"(utm|mc|at|ns|pk|mtm|hsa|itm|guce)_.*|.*clid|_ga|_gl|amp|cmp|cmpid|ftag|guccounter|icid|igshid|intcmp|ito"
    r"|mbid|mod|ncid|ocid|outputtype|partner|ref|ref_src|referrer|rss|share|smid|smtyp|soc_src|source|src|taid|xtor",
    re.IGNORECASE,
)
_EDITION = re.compile(r"^(www\d?|m|mobile|amp)\.")
_PAGE_END = re.compile(r"(/amp|\.amp|/index\.\w+)?/*$")
_HOST = re.compile(r"([\w-]+\.)+[a-z]{2,}")
_SECTION = re.compile(r"\s+[-–—|>»:]\s.*|:\s.*|\s*\(.*")
_SECOND_LEVELS = frozenset(("ac", "co", "com", "edu", "gen", "go", "gov", "ne", "net", "or", "org"))
# Sites that carry the pages of many publishers, so that their name says nothing of whose a page is.
_SHARED_SITES = frozenset(
    "aol apple archive bit blogspot bsky cbslocal example facebook feedburner flipboard github google "
    "medium msn reddit substack t tumblr twitter wordpress x yahoo youtube".split()
)


def page_of(url: str) -> str | None:
    """The URL less all that differs between links to one page. None for a front page, or no URL at all."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return None
    query = parts.query and urlencode(
        sorted(p for p in parse_qsl(parts.query) if not _TRACKING.fullmatch(p[0]))
    )
    path = _PAGE_END.sub("", parts.path[:2000], count=1)
    return f"{_EDITION.sub('', parts.hostname or '')}{path}?{query}" if path or query else None


def publisher_of(source: str, url: str | None) -> str:
    """A name that one publisher's feeds share: that of the page's site, or the source's less its section."""
    try:
        host = urlsplit(url or "").hostname
    except ValueError:
        host = None
    return _publisher(source, host or "")


@lru_cache(maxsize=4096)
def _publisher(source: str, host: str) -> str:
    name = source.casefold()
    if site := _site(host) or _site(name):
        return site
    if _HOST.fullmatch(name):
        return _EDITION.sub("", name)
    return "".join(filter(str.isalnum, _SECTION.sub("", name).removeprefix("the "))) or name


def _site(host: str) -> str | None:
    """ "bbc" for news.bbc.co.uk."""
    if not _HOST.fullmatch(host):
        return None
    *labels, top = host.split(".")
    if len(labels) > 1 and len(top) == 2 and labels[-1] in _SECOND_LEVELS:
        labels.pop()
    return None if labels[-1] in _SHARED_SITES else labels[-1]
