"""The page behind a link that goes through a search service, a link checker, a cache or an archive."""

import binascii
import re
from base64 import urlsafe_b64decode
from urllib.parse import unquote

_GOOGLE = r"google(?:\.com?)?\.[a-z]{2,3}"
_SITE = r"https?://(?:[\w-]+\.)*"
_IN_A_PARAMETER = re.compile(
    rf"{_SITE}(?:{_GOOGLE}/(?:news/)?url|bing\.com/news/apiclick\.aspx|duckduckgo\.com/l/"
    r"|facebook\.com/l\.php|l\.(?:instagram|threads)\.(?:com|net)/|safelinks\.protection\.outlook\.com/"
    r"|out\.reddit\.com/\w*|youtube\.com/redirect|linkedin\.com/(?:redir/redirect|safety/go)/?)"
    r"\?(?:[^#]*?&)??(?:url|q|u|uddg)=(https?(?::|%3A)[^&]+)",
    re.IGNORECASE,
)
_AT_YAHOO = re.compile(rf"{_SITE}search\.yahoo\.com/.*?/RU=([^/]+)")
_IN_THE_PATH = re.compile(
    rf"{_SITE}(?:(?:archive\.org/web|wayback\.archive-it\.org/\w+|arquivo\.pt/wayback)(?:/\d+(?:\w\w_|\*)?)?"
    r"|archive\.(?:today|ph|is|li|md|vn|fo)(?:/[\d.-]+|/newest|/oldest)?"
    rf"|(?:cdn\.ampproject\.org/[cv]|{_GOOGLE}/amp)(?P<secure>/s)?)"
    r"/(?:(?P<scheme>https?):/+)?(?P<page>[\w-]+(?:\.[\w-]+)+(?:[:/?].*)?)$",
    re.IGNORECASE,
)
# The older of Google News's ids hold the page's address. The newer ones can be resolved only by Google.
_AT_GOOGLE_NEWS = re.compile(r"https?://news\.google\.com/(?:[\w/]+/)?(?:articles|read)/([\w-]+)")
_LENGTH_AND_ADDRESS = re.compile(rb'\x08\x13"([\x80-\xff]?[\0-\x7f])(http.*)', re.DOTALL)


def destination(url: str) -> str | None:
    """Where the link leads, as far as the link itself tells. Nothing is fetched."""
    if found := _IN_A_PARAMETER.match(url) or _AT_YAHOO.match(url):
        return unquote(found[1])
    if found := _IN_THE_PATH.match(url):
        return f"{found['scheme'] or ('https' if found['secure'] else 'http')}://{found['page']}"
    return _decoded(found[1]) if (found := _AT_GOOGLE_NEWS.match(url)) else None


def _decoded(article_id: str) -> str | None:
    try:
        found = _LENGTH_AND_ADDRESS.match(urlsafe_b64decode(article_id + "=="))
    except (binascii.Error, ValueError):
        return None
    if not found:
        return None
    length = sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(found[1]))
    return found[2][:length].decode(errors="replace")
