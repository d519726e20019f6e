"""Articles that are whole files: web pages and plain text."""

import re
import warnings

from agents.core.raw_json import JsonObject
from newsloom.readers.page_dates import page_date
from newsloom.readers.side_matter import without_side_matter

_HEADLINE = re.compile(r"(?:#+ ([^\n]+)\n|([^\n]{0,200}[^\s.:,;。])[^\S\n]*\n[^\S\n]*\n)(?=\s*\S)")


def read_page(content: bytes, url: str | None = None) -> JsonObject:
    """A page's article, without its menus and sidebars. Only a date that the page declares counts."""
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # for trafilatura's unused downloader
    import trafilatura
    from selectolax.lexbor import LexborHTMLParser
    from trafilatura.utils import decode_file

    markup = decode_file(content)
    page = LexborHTMLParser(markup)

    def declared(selector: str, *attributes: str) -> str | None:
        node = page.css_first(selector)
        if node is None:
            return None
        return next(filter(None, map(node.attributes.get, attributes)), None) if attributes else node.text()

    title = declared('meta[property="og:title"]', "content") or declared("title") or declared("h1") or ""
    # For a short article trafilatura falls back on the whole page, so obvious boilerplate is removed first.
    article = LexborHTMLParser(without_side_matter(markup))
    article.strip_tags(["nav", "aside", "footer", "h1"])
    lines = (trafilatura.extract(article.html, fast=True, include_comments=False) or "").splitlines()
    return {
        "published_at": page_date(markup),
        "title": title.strip(),
        "text": "\n\n".join(lines),
        "url": declared('link[rel="canonical"][href^="http"]', "href")
        or declared('meta[property="og:url"]', "content")
        or url,
        "lang": declared("html", "lang"),
    }


def read_plain(text: str) -> JsonObject:
    """Read plain text. The first line is the title if it stands alone and is not a sentence."""
    if headline := _HEADLINE.match(text.strip()):
        return {"title": (headline[1] or headline[2]).strip(), "text": text.strip()[headline.end() :].strip()}
    return {"text": text.strip()}
