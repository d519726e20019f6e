"""OPML, the format in which feed readers exchange their lists."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from agents.core.corrections import AddFeed
from newsloom.feeds.addresses import feed_url, redacted
from newsloom.readers.files import open_bytes, suffix_of, whole_document
from newsloom.readers.xml_documents import HEAD_BYTES, in_utf8, root_element
from stream.errors import UserError

_EMPTY_TITLE = re.compile(rb"<title\s*/>")  # in HTML it would stay open to the end


def is_opml(path: Path) -> bool:
    if suffix_of(path) in (".xml", "") and path.is_file():  # as several feed readers name their export
        with open_bytes(path) as raw:
            return root_element(raw.read(HEAD_BYTES)) == "opml"
    return suffix_of(path) == ".opml"


def read_opml(
    path: Path, report: Callable[[str], None] = lambda _: None, *, full_text: bool = False
) -> list[AddFeed]:
    """The feeds that a file lists. An outline with another kind of address is reported and passed over."""
    feeds = {}
    for outline in _outlines(path):
        fields = {name: (value or "").strip() for name, value in outline.attributes.items()}
        if address := fields.get("xmlurl"):
            try:
                url = feed_url(address)
            except UserError:
                report(f"Passed over, being no feed's URL: {redacted(address)}")
            else:
                feeds[url] = AddFeed(url, fields.get("title") or fields.get("text", ""), full_text)
    if not feeds:
        raise UserError(f"{path} lists no feed: none of its outlines has an http(s) xmlUrl.")
    return list(feeds.values())


def _outlines(path: Path) -> list[Any]:
    """Many exports are not well-formed XML, mostly for a bare &, so the more lenient rules of HTML apply."""
    from selectolax.lexbor import LexborHTMLParser

    with open_bytes(path) as raw:
        content = in_utf8(whole_document(raw, str(path)))
    if root_element(content) != "opml":
        raise UserError(f"{path} is not OPML, the list of feeds that a feed reader exports.")
    if b"</opml" not in content.lower():
        raise UserError(f"{path} is OPML that is cut short.")
    return list(LexborHTMLParser(_EMPTY_TITLE.sub(b"", content)).css("outline"))


def write_opml(titles_and_urls: Iterable[tuple[str, str]]) -> bytes:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "newsloom feeds"
    body = ElementTree.SubElement(root, "body")
    for title, url in titles_and_urls:
        text = "".join(filter(str.isprintable, title)) or url
        ElementTree.SubElement(body, "outline", type="rss", text=text, xmlUrl=url)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"
