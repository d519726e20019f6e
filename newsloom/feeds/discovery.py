"""Finds the feeds that a web page offers."""

import re
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from agents.text.urls import site_of
from newsloom.feeds.addresses import is_stream
from newsloom.feeds.download import DownloadFailed

MAX_LINKS = 5
_USUAL_PATHS = ("/feed", "/rss", "/rss.xml", "/feed.xml", "/atom.xml", "/index.xml")
_TYPE = re.compile(r"rss|atom|rdf|feed\+json", re.IGNORECASE)
_ADDRESS = re.compile(r"\.(?:rss|atom)$|\b(?:rss2?|atom|feeds?)\b", re.IGNORECASE)
_COMMENTS = re.compile(r"\bcomments?\b", re.IGNORECASE)


class WebPage(DownloadFailed):
    """A URL gave a web page where a feed was expected."""

    def __init__(self, url: str, content: bytes) -> None:
        super().__init__("it is a web page, not a feed")
        self._url, self._content = url, content

    def feed_urls(self) -> list[str]:
        """Those that it declares, its links within the site, the usual places, and last its other links.

        trafilatura's own search would fetch by itself, and drops the parameters that a feed may need.
        """
        from selectolax.lexbor import LexborHTMLParser

        page = LexborHTMLParser(self._content.decode(errors="replace"))
        base = next((node.attributes["href"] for node in page.css("base[href]")), None) or ""
        declared = [n for n in page.css("link[href]") if _TYPE.search(n.attributes.get("type") or "")]
        linked = [n for n in page.css("a[href]") if _ADDRESS.search(n.attributes["href"] or "")]
        named, others = (
            self._resolved(base, [node.attributes["href"] or "" for node in nodes])
            for nodes in (declared, linked)
        )
        own = [url for url in others if site_of(url) == site_of(self._url)]
        usual = [urljoin(self._url, path) for path in _USUAL_PATHS]
        elsewhere = [url for url in others if site_of(url) != site_of(self._url)]
        likely = list(dict.fromkeys(named + own))[:MAX_LINKS]
        return list(dict.fromkeys(likely + usual + elsewhere[: MAX_LINKS - len(likely)]))

    def _resolved(self, base: str, links: list[str]) -> list[str]:
        urls = []
        for link in links:
            with suppress(ValueError):
                url = urljoin(urljoin(self._url, base), link.strip())
                if urlsplit(url).scheme in ("http", "https") and not (
                    _COMMENTS.search(link) or is_stream(url)
                ):
                    urls.append(url)
        return list(dict.fromkeys(urls))
