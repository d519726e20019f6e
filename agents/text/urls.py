"""Normalises URLs, so that the addresses of one page compare equal."""

import re
from urllib.parse import urlsplit, urlunsplit

from agents.text.redirects import destination

MAX_URL_CHARACTERS = 4096
_TRACKING = re.compile(
    r"(?:(?:utm|mc|ns|at|pk|mtm|itm|hsa)_\w+|_ga|_gl|_hs\w+|[a-z]{0,3}clid|[gw]braid|igshid|mkt_tok|ref_src|ref_url"
    r"|cmp|cmpid|ocid|ncid|icid|smid|smtyp|mbid|xtor|ito|taid|sr_share|guccounter|__twitter_impression"
    r"|mibextid|traffic_source|igsh|srsltid|gad_\w+|guce_\w+|intcmp|cmp_id|s_cid|wt_\w+|ftag|ref_|spm|__tn__"
    r"|amp_(?:js_v|gsa)|usqp|feedtype|feedname|wt\.\w+)(?:=|$)|(?:ref|src|source|via|from|partner)=(?:rss|feed|twitter|facebook)",
    re.IGNORECASE,
)
_SLUG = re.compile(r"[a-z]{2}(?:[-_][a-z0-9]{1,20}){2}[-_][a-z]{2}", re.IGNORECASE)  # four words or more
_AT_X = re.compile(
    r"https?://(?:www\.|mobile\.|m\.)?(?:x|twitter|fxtwitter|vxtwitter|fixupx)\.com"
    r"/(?:#!/)?(?P<author>\w{1,15})(?:/web)?/status(?:es)?/\d+",
    re.IGNORECASE,
)
_MAX_WRAPPINGS = 4
_NAMES_A_PAGE = re.compile(r"[!/].+|(?=.*\d)[\w-]+")  # a route, or an entry of a live blog
_BARE_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+/")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def canonical_url(url: str) -> str | None:
    """The page's own URL, without tracking, credentials or a plain anchor. None if it is not http(s)."""
    canonical = _normalised(url)
    for _ in range(_MAX_WRAPPINGS):
        if not (canonical and (inner := destination(canonical)) and (inner := _normalised(inner))):
            break
        canonical = inner
    return canonical


def _normalised(url: str) -> str | None:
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
    query = "" if _AT_X.match(url) else _without_tracking(parts.query, parts.path)
    fragment = parts.fragment if _NAMES_A_PAGE.fullmatch(parts.fragment) else ""
    return urlunsplit((parts.scheme, host, parts.path, query, fragment))


def _without_tracking(query: str, path: str) -> str:
    pairs = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
    # courlan knows more names, but some of them, such as `cid`, choose the page where the path does not.
    if pairs and _SLUG.search(path):
        from courlan.clean import TRACKERS_RE

        pairs = [pair for pair in pairs if not TRACKERS_RE.search(pair.partition("=")[0].lower())]
    return "&".join(pairs)


def is_feed_url(url: str) -> bool:
    """Whether it is a whole http(s) URL, or a WebSocket's."""
    return "://" in url.partition("?")[0] and _normalised(re.sub("(?i)^ws", "http", url)) is not None


def source_of(url: str | None) -> str | None:
    """Whose page it is: the author's, for a post on X, and otherwise the site's."""
    post = _AT_X.match((url and canonical_url(url)) or "")
    return f"@{post['author']}" if post and post["author"] != "i" else site_of(url)


def site_of(url: str | None) -> str | None:
    """The URL's host, without `www.`."""
    canonical = url and canonical_url(url)
    return (urlsplit(canonical).hostname or "").removeprefix("www.") if canonical else None
