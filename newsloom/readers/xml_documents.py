"""Finds the XML document in what a server or an editor wrote, and converts it to UTF-8."""

import codecs
import re

HEAD_BYTES = 2**16  # the document must start within these
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
    b"<\0\0\0": "utf-32-le",
    b"\0\0\0<": "utf-32-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
    "<?xm".encode("cp037"): "cp037",
}
_ROOT = re.compile(rb"<(?![?!])(?:\w+:)?(\w+)")
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_KNOWN_ROOT = re.compile(
    rb"<(?:\w+:)?(?:rss|feed|opml|urlset|sitemapindex|RDF(?=[^<>]*(?:purl\.org/rss|netscape\.com)))[\s>]"
)
_PROLOGUE = re.compile(rb"<\?xml\s|<!DOCTYPE\s+(?:rss|feed|rdf)")
_PAGE = re.compile(rb"<(?:body|article|main|textarea)[\s>]", re.IGNORECASE)


def is_xml(head: bytes) -> bool:
    """Whether a file that starts so is markup in a wide encoding, or a feed after some stray output."""
    marked = _marked_encoding(head)
    head = _without_mark(head[:HEAD_BYTES]).lstrip()
    if marked and head.startswith(b"<"):
        return True
    return not head.startswith((b"{", b"[{", b"[\n", b"[\r", b"[ ")) and _start(head) is not None


def root_element(content: bytes) -> str:
    head = _without_mark(content[:HEAD_BYTES])
    found = _ROOT.search(_COMMENT.sub(b"", head[_start(head) :]))
    return found[1].decode().lower() if found else ""


def in_utf8(content: bytes, content_type: str = "") -> bytes:
    """The document alone. A byte-order mark counts first, then the server's charset, then the declaration."""
    from feedparser.encodings import convert_to_utf8

    if str(_marked_encoding(content)).startswith("utf"):
        content, content_type = _without_mark(content), "application/xml; charset=utf-8"
    document = content[_start(content[:HEAD_BYTES]) :].lstrip()
    converted: bytes = convert_to_utf8({"content-type": content_type or "application/xml"}, document, {})
    return converted


def _marked_encoding(content: bytes) -> str | None:
    return next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)


def _without_mark(content: bytes) -> bytes:
    encoding = _marked_encoding(content)
    if encoding == "utf-8-sig":  # other bytes may follow, where only a server's template had the mark
        return content.removeprefix(codecs.BOM_UTF8)
    return content.decode(encoding, "replace").encode() if encoding else content


def _start(head: bytes) -> int | None:
    """Where a feed or a list of feeds starts. One that a web page only quotes does not count."""
    root = _KNOWN_ROOT.search(_COMMENT.sub(lambda comment: b" " * len(comment[0]), head))
    if not root or _PAGE.search(head, 0, root.start()):
        return None
    return (_PROLOGUE.search(head, 0, root.start()) or root).start()
