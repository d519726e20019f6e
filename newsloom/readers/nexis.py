"""Streams the articles of a Nexis text export, in its classic form or that of Nexis Uni."""

import re
from collections.abc import Iterator

from agents.core.raw_json import JsonObject
from agents.intake.dates import parse_time
from newsloom.readers.files import NOT_UTF8, Numbered, Text, Unreadable, is_utf8
from stream.errors import Rejection

_OPENING_CHARACTERS = 2**16  # a cover page comes first
_START = r"\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:von|de|van|of) \d+"
_BOUNDARY = re.compile(rf"(?m)^[^\S\n]*(?:(?P<start>{_START})|End of Document)[^\S\n]*$")
_BODY = re.compile(r"(?m)^[^\S\n]*Body[^\S\n]*$")
_UNI_HEAD = re.compile(r"(?m)^Length:\s\d+ words\s*$")
_HEAD_LABEL = re.compile(
    r"(?:BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|SOURCE|EDITION|SERIES|ANCHORS|GUESTS"
    r"|AUTOR|RUBRIK|LÄNGE|AUTEUR|RUBRIQUE|LONGUEUR):"
)
_TAIL = re.compile(
    r"(?m)^(?:(?:LOAD-DATE|Load-Date|LANGUAGE|PUBLICATION-TYPE|DOCUMENT-TYPE|JOURNAL-CODE|GRAPHIC|URL|SUBJECT"
    r"|UPDATE(?=:.*\n\s*SPRACHE)|SPRACHE|GRAFIK|DATE-CHARGEMENT|LANGUE):"
    r"|(?:Classification|Graphic)$| +Copyright\b)"
)
_LANGUAGE = re.compile(r"(?im)^language:\s(\w+)")
_LOADED = re.compile(r"(?im)^load-date:\s(.+)")
_UP_TO_YEAR = re.compile(r".*?\b\d{4}\b")


def is_nexis(text: Text) -> bool:
    opening = ""
    while len(opening) < _OPENING_CHARACTERS and (more := text.read(_OPENING_CHARACTERS)):
        opening += more
    text.unread(opening)
    is_classic = any(boundary["start"] for boundary in _BOUNDARY.finditer(opening))
    return is_classic or bool(_UNI_HEAD.search(opening) and _BODY.search(opening))


def nexis_rows(text: Text) -> Numbered:
    for line, document, is_classic in _documents(text):
        if not is_utf8(document):
            yield line, Unreadable(document, NOT_UTF8)
        else:
            yield line, _classic(document) if is_classic else _uni(document)


def _documents(text: Text) -> Iterator[tuple[int, str, bool]]:
    """Each document's first line, its text, and whether it is in the classic form."""
    first, lines, is_classic = text.line, list[str](), False
    while True:
        number, line = text.line, text.readline()
        boundary = _BOUNDARY.match(line.lstrip("\ufeff"))
        if line and not boundary:
            lines.append(line)
            continue
        document = "".join(lines)
        is_cover = not is_classic and (boundary["start"] if boundary else not _BODY.search(document))
        if document.strip() and not is_cover:
            yield first, document, is_classic
        if not boundary:
            return
        first, lines, is_classic = number, [], bool(boundary["start"])


def _classic(document: str) -> JsonObject:
    """The outlet, the date and the headline come first, then labels, then the text, wrapped."""
    blocks = [block for block in re.split(r"\n\s*\n", document) if block.strip()]
    blocks = blocks[1:] if blocks[0].split()[0] == "Copyright" else blocks
    end = next((i for i, block in enumerate(blocks) if _TAIL.match(block.strip("\n"))), len(blocks))
    paragraphs = [" ".join(block.split()) for block in blocks[:end]]
    labels = [i for i, paragraph in enumerate(paragraphs) if _HEAD_LABEL.match(paragraph)]
    start = body = min(labels[0] if labels else 3, len(paragraphs))
    while body in labels:
        body += 1
    # An edition's name may follow the date on a line of its own.
    head = [block.strip().splitlines()[0] for block in blocks[:start]]
    dated = next((i for i, line in enumerate(head) if i and _date(line)), 1)
    return _article(
        document,
        source=head[0].strip() if head else None,
        dates=head[dated : dated + 1],
        title=" ".join(paragraphs[dated + 1 : start]),
        paragraphs=paragraphs[body:],
    )


def _uni(document: str) -> JsonObject:
    """The headline, the outlet and the date come first, and the text follows the line "Body"."""
    head, body = (*_BODY.split(document, maxsplit=1), "")[:2]
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    end = max((i for i, line in enumerate(lines) if line.startswith("Copyright")), default=len(lines))
    dated = next((i for i in range(end - 1, 1, -1) if _date(lines[i])), 2)
    title, source = (*lines[dated - 2 : dated], "", "")[:2]
    paragraphs = [line.strip() for line in _TAIL.split(body, maxsplit=1)[0].splitlines() if line.strip()]
    return _article(
        document, source=source, dates=lines[dated : dated + 1], title=title, paragraphs=paragraphs
    )


def _article(
    document: str, *, source: str | None, dates: list[str], title: str, paragraphs: list[str]
) -> JsonObject:
    language = _LANGUAGE.search(document)
    return {
        "source": source,
        "published_at": next(filter(None, map(_date, [*dates, *_LOADED.findall(document)])), None),
        "title": title,
        "text": "\n\n".join(paragraphs),
        "lang": language and language[1],
    }


def _date(line: str) -> int | None:
    """The date that a line starts with. A label, such as the date of a correction, does not count."""
    try:
        return parse_time(line) or ((start := _UP_TO_YEAR.match(line)) and parse_time(start[0]))
    except Rejection:
        return None
