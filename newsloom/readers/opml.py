"""OPML, the format in which feed readers exchange their lists."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from agents.core.corrections import AddFeed
from newsloom.feeds.addresses import feed_url
from newsloom.readers.files import open_text, original_bytes, suffix_of
from newsloom.readers.syndication import root_element
from stream.errors import UserError


def is_opml(path: Path) -> bool:
    if suffix_of(path) == ".xml" and path.is_file():  # as several feed readers name their export
        with open_text(path) as text:
            return root_element(text.read(2**14)) == "opml"
    return suffix_of(path) == ".opml"


def read_opml(path: Path, *, full_text: bool = False) -> list[AddFeed]:
    with open_text(path) as text:
        content = original_bytes(text.read().lstrip())
    try:
        outlines = list(ElementTree.fromstring(content).iter("outline"))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"{path} is not valid OPML: {error}. In a URL, & must be written &amp;.") from error
    feeds = {}
    for outline in outlines:
        fields = {name.lower(): value.strip() for name, value in outline.attrib.items()}
        if fields.get("xmlurl"):
            url = feed_url(fields["xmlurl"])
            feeds[url] = AddFeed(url, fields.get("title") or fields.get("text", ""), full_text)
    if not feeds:
        raise UserError(f"{path} lists no feed: none of its outlines has an xmlUrl.")
    return list(feeds.values())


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
