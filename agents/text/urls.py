"""Normalises URLs, so that the addresses of one page compare equal."""

import re
from urllib.parse import urlsplit, urlunsplit

MAX_URL_CHARACTERS = 4096
_TRACKING = re.compile(
    r"(?:(?:utm|mc|ns|at|pk|mtm|itm|hsa)_\w+|_ga|_gl|_hs\w+|[a-z]{0,3}clid|[gw]braid|igshid|mkt_tok|ref_src|ref_url"
    r"|cmp|cmpid|ocid|ncid|icid|smid|smtyp|mbid|xtor|ito|taid|sr_share|guccounter|__twitter_impression"
    r"|feedtype|feedname|wt\.\w+)(?:=|$)|(?:ref|src|source|via|from|partner)=(?:rss|feed|twitter|facebook)",
    re.IGNORECASE,
)
_NAMES_A_PAGE = re.compile(r"[!/].+|(?=.*\d)[\w-]+")  # a route, or an entry of a live blog
_BARE_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+/")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def canonical_url(url: str) -> str | None:
    """The URL without tracking parameters, credentials or a plain anchor, or None if it is not http(s)."""
    url = url.strip()
    if len(url) > MAX_URL_CHARACTERS or _CONTROLS.search(url):
        return None
    try:
        parts = urlsplit(f"https://{url}" if _BARE_HOST.match(url) else url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    query = "&".join(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair))
    fragment = parts.fragment if _NAMES_A_PAGE.fullmatch(parts.fragment) else ""
    return urlunsplit((parts.scheme, host, parts.path, query, fragment))


def site_of(url: str | None) -> str | None:
    """The URL's host, without `www.`."""
    canonical = url and canonical_url(url)
    return (urlsplit(canonical).hostname or "").removeprefix("www.") if canonical else None
