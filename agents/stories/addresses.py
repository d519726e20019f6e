"""Which URLs are one page, and which sources are one publisher."""

import re
from functools import cache, lru_cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from agents.core.sources import without_section
from agents.core.tables import Table
from agents.text.hashes import fingerprint
from stream.agent import Context

# The domain that goes by each short name. Both are fingerprints, so a forgotten source leaves no name here.
NAME_OWNERS: Table[int] = Table("stories.name-owners", int)

_EDITION = re.compile(r"^(www\d?|m|mobile|amp)\.")
_PAGE_END = re.compile(r"(/amp|\.amp|/index\.\w+)$")
_HOST = re.compile(r"([\w-]+\.)+([^\W\d_]{2,}|xn--[\w-]+)")
# Sites that carry the pages of many publishers, so that their name says nothing of whose a page is.
_SHARED_SITES = frozenset(
    "aol apple archive bit blogspot bsky cbslocal example facebook feedburner flipboard github google "
    "medium msn reddit substack t tumblr twitter wordpress x yahoo youtube".split()
)


@lru_cache(256)  # a document's addresses are looked up several times
def page_of(url: str) -> str | None:
    """The part of a URL that a page shares with its mobile and AMP editions. None for a front page."""
    parts = urlsplit(url)
    page = (
        _PAGE_END.sub("", parts.path.rstrip("/")),
        *sorted(filter(None, parts.query.split("&"))),
        parts.fragment,
    )
    return " ".join((_EDITION.sub("", parts.netloc), *page)) if any(page) else None


class PublisherNames:
    """Gives the sources of one publisher one name.

    A site goes by its short name, `bbc` for news.bbc.co.uk, so that it matches a source called "BBC" that
    gives no URL. Only the first domain seen may: if abc.es is `abc`, then abc.net.au is `abc.net.au`.
    """

    def __init__(self, context: Context, capacity: int) -> None:
        self._owners = context.table(NAME_OWNERS, capacity)

    def of(self, source: str, url: str | None) -> str:
        domain = _registered_domain(urlsplit(url or "").hostname or "") or _registered_domain(source)
        if not domain:
            return _name_of(source)
        name = domain.partition(".")[0]
        key, owner = str(fingerprint(name)), fingerprint(domain)
        if self._owners.get(key, owner) != owner:
            return domain
        self._owners[key] = owner  # written each time, so that a name in use is not evicted
        return name


def _name_of(source: str) -> str:
    """A source's name without its section: "The Post - Opinion" gives `post`."""
    name = source.casefold()
    if _HOST.fullmatch(name):
        return _EDITION.sub("", name)
    return "".join(filter(str.isalnum, without_section(name).removeprefix("the "))) or name


@lru_cache(maxsize=4096)
def _registered_domain(host: str) -> str | None:
    """bbc.co.uk, for news.bbc.co.uk. None for a shared site, and for what is not a host."""
    host = _EDITION.sub("", host.casefold().removesuffix("."))
    if not _HOST.fullmatch(host):
        return None
    domain = _suffixes().privatesuffix(host) or host  # a suffix may be a site too, as gov.uk is
    return domain if _SHARED_SITES.isdisjoint(domain.split(".")[:-1]) else None


@cache
def _suffixes() -> PublicSuffixList:
    """The public suffix list that the library ships. It is never downloaded."""
    return PublicSuffixList()
