"""Removes from HTML what stands beside an article: captions, credits, and lists of other news."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_CAPTION = re.compile(r"(?i)caption|(?:^|\s|(?:photo|image|img|media)[_-]{0,2})credits?(?:$|\s)")
_LONGEST_CAPTION = 600
_LONGEST_TEASER = 400
_SHORTEST_HEADLINE = 20
_CONTINUES_SENTENCE = re.compile(r"[,;'’]")
_HEADINGS = ("h2", "h3", "h4", "h5", "h6")


def without_side_matter(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    unwanted = [node for node in page.css("body [class]") if _is_caption(node)]
    for node in page.css("ul, ol, div, section"):
        items = [child for child in node.iter() if child.tag not in _HEADINGS and child.text(strip=True)]
        if len(items) > 1 and all(map(_is_teaser, items)) and not _has_own_text(node):
            unwanted += [node, *_heading_before(node)]
    # Google News gives the headline again, as a link followed by the outlet's name.
    unwanted += [
        part for link in page.css('body > a[href*="news.google."]') for part in (link, *page.css("font"))
    ]
    for node in unwanted:
        node.decompose(recursive=False)
    return page.html or ""


def _is_caption(node: "LexborNode") -> bool:
    return (
        bool(_CAPTION.search(node.attributes["class"] or "")) and len(node.text().strip()) <= _LONGEST_CAPTION
    )


def _is_teaser(item: "LexborNode") -> bool:
    """Whether it opens with a headline that links to another page, and adds little."""
    if item.tag == "p" or len(text := " ".join(item.text(separator=" ").split())) > _LONGEST_TEASER:
        return False
    for link in item.css('a[href]:not([href^="#"])'):
        headline = " ".join(link.text(separator=" ").split())
        if len(headline) >= _SHORTEST_HEADLINE and text.startswith(headline):
            rest = text.removeprefix(headline).lstrip()
            return not (rest[:1].islower() or _CONTINUES_SENTENCE.match(rest))
    return False


def _has_own_text(node: "LexborNode") -> bool:
    return bool(node.text(deep=False, strip=True))


def _heading_before(node: "LexborNode") -> list["LexborNode"]:
    before = node.prev
    while before and not before.text(strip=True):
        before = before.prev
    return [before] if before and before.tag in _HEADINGS else []
