"""The date that a web page declares for its own article, and not for those that it links to."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agents.core.raw_json import JsonObject, loads

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_IN_HEAD = 'meta[property="article:published_time"], head meta[itemprop="datePublished"]'
_GENERAL = 'meta[name="date" i], meta[name="pubdate" i], meta[name="dc.date" i]'
_IN_BODY = ('[itemprop="datePublished"]', "time[pubdate]", "article time[datetime]")
_OTHER_NEWS = re.compile(r"(?i)(?:^|[\s_-])(?:sidebar|related|comments?|popular|teaser)(?:$|[\s_-])")
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{4,80})"')


def page_date(markup: str) -> str | None:
    from selectolax.lexbor import LexborHTMLParser

    return next((date for date in _dates(LexborHTMLParser(markup)) if date and date.strip()), None)


def _dates(page: "LexborHTMLParser") -> Iterator[str | None]:
    """The page's dates, the most trustworthy first."""
    yield from (node.attributes.get("content") for node in page.css(_IN_HEAD))
    canonical = page.css_first('link[rel="canonical"]')
    url = canonical.attributes.get("href") if canonical else None
    things = [
        thing for node in page.css('script[type="application/ld+json"]') for thing in _linked(node.text())
    ]
    things.sort(
        key=lambda thing: not (url and repr(url) in str([thing.get("url"), thing.get("mainEntityOfPage")]))
    )
    yield from (date for thing in things if isinstance(date := thing.get("datePublished"), str))
    yield from (node.attributes.get("content") for node in page.css(_GENERAL))
    for selector in _IN_BODY:
        for node in filter(_is_in_own_article, page.css(selector)):
            yield node.attributes.get("content") or node.attributes.get("datetime") or node.text()


def _linked(script: str) -> list[JsonObject]:
    """What a block of JSON-LD describes. The lists and comments nested in it are other things."""
    try:
        found = loads(script)
    except (ValueError, RecursionError):  # many sites write it by hand
        return [{"datePublished": date} for date in _LINKED_DATE.findall(script)[:1]]
    things = list(found) if isinstance(found, list) else [found]
    for thing in things:
        for key in ("@graph", "mainEntity"):
            inner = thing.get(key) if isinstance(thing, dict) else None
            things += inner if isinstance(inner, list) else [inner] if inner else []
    return [thing for thing in things if isinstance(thing, dict)]


def _is_in_own_article(node: "LexborNode") -> bool:
    """Whether the node is near the page's headline, with no sidebar or box of other news between."""
    while (parent := node.parent) and node.tag != "body" and not node.css_first("h1"):
        names = f"{node.attributes.get('class')} {node.attributes.get('id')}"
        if node.tag in ("aside", "nav") or _OTHER_NEWS.search(names):
            return False
        if node.tag == "article" and node.css_first("h2 a, h3 a, a h2, a h3") and len(node.text()) < 500:
            return False
        node = parent
    return True
