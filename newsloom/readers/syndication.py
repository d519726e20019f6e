"""RSS and Atom."""

import io
import re
from typing import Any
from urllib.parse import urljoin

from agents.core.raw_json import JsonObject
from agents.intake.markup import has_markup, html_to_text
from agents.text.urls import canonical_url, site_of, source_of
from newsloom.readers.side_matter import without_side_matter
from newsloom.readers.xml_documents import in_utf8
from stream.errors import UserError

_FEED_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
# feedparser takes the caption of an attached photo for the entry's text.
_MEDIA_CAPTION = re.compile(
    rb"<media:description\b[^<>]*+(?<!/)>(?:<!\[CDATA\[.{0,5000}?\]\]>|[^<])*+</media:description>", re.DOTALL
)
FEED_ROOTS = ("rss", "feed", "rdf")


def read_feed(
    content: bytes, name: str, url: str = "", content_type: str = ""
) -> tuple[str, list[JsonObject]]:
    """The feed's title and its articles. Relative links start from `url`."""
    import feedparser

    content = in_utf8(content, content_type)
    ends = [found.end() for found in _FEED_END.finditer(content)]
    content = content[: max(ends, default=None)]  # a cache or a host may add its own lines
    if b"<yt:videoId>" not in content:  # at YouTube, that caption is all the text there is
        content = _MEDIA_CAPTION.sub(b"", content)
    parsed = feedparser.parse(
        io.BytesIO(content),  # feedparser would take bytes for the name of a file to open
        sanitize_html=False,
        resolve_relative_uris=False,
        response_headers={"content-type": "application/xml"},
    )
    if parsed.bozo and not ends:
        raise UserError(f"{name} is a feed that is cut short.")
    feed = parsed.feed
    home = canonical_url(url) or canonical_url(feed.get("link", "")) or ""
    title = _plain(feed.get("title_detail"))
    fallback = site_of(feed.get("link")) or site_of(url) or title
    return title, [_article(entry, home, fallback, feed.get("language")) for entry in parsed.entries]


def _article(entry: Any, home: str, fallback_source: str, language: str | None) -> JsonObject:
    bodies = [*entry.get("content", ()), entry.get("summary_detail")]
    url = _absolute(entry.get("feedburner_origlink") or entry.get("link"), home)
    return {
        "guid": entry.get("id"),
        # An aggregator names the outlet. Otherwise the host does, so one publisher's feeds are one source.
        "source": site_of(entry.get("source", {}).get("href")) or source_of(url) or fallback_source,
        "published_at": entry.get("published") or dict(entry).get("updated"),
        "title": _plain(entry.get("title_detail")),
        "text": next(filter(None, map(_body, bodies)), ""),
        "url": url,
        "lang": (entry.get("title_detail") or {}).get("language") or language,
    }


def _absolute(link: str | None, home: str) -> str | None:
    try:
        return canonical_url(urljoin(home, link)) if link else None
    except ValueError:
        return None


def _body(detail: Any) -> str:
    is_markup = detail and "html" in detail["type"] and has_markup(detail["value"])
    return html_to_text(without_side_matter(detail["value"])) if is_markup else _plain(detail)


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    return html_to_text(detail["value"]) if "html" in detail["type"] else str(detail["value"])
