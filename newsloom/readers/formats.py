"""Tells a file's format from its content and name, and reads it into rows."""

import re

from agents.core.raw_json import JsonObject
from agents.intake.fields import SPELLINGS, usual_fields
from newsloom.readers.event_rows import event_rows, is_event_stream
from newsloom.readers.files import NOT_UTF8, Numbered, Text, Unreadable, is_utf8, original_bytes
from newsloom.readers.json_rows import json_rows
from newsloom.readers.pages import read_page, read_plain
from newsloom.readers.rows import JSON_SUFFIXES, is_json
from newsloom.readers.syndication import FEED_ROOTS, read_feed, root_element
from newsloom.readers.table_rows import table_rows
from stream.errors import UserError

_PLAIN_SUFFIXES = (".txt", ".text", ".md")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
SUFFIXES = (
    *JSON_SUFFIXES,
    *_PLAIN_SUFFIXES,
    *_PAGE_SUFFIXES,
    ".csv",
    ".tsv",
    ".xml",
    ".rss",
    ".atom",
    ".rdf",
)

_WHOLE_NUMBER = re.compile(r"(\d+)\.0")  # as pandas writes a column that has a gap
_SPELLINGS = " ".join(SPELLINGS.values()).split()
_INSTRUCTION_COLUMNS = frozenset(("query", "action", "label"))
_COLUMNS = {*_SPELLINGS, *(name.replace("_", "") for name in _SPELLINGS), *_INSTRUCTION_COLUMNS}


def rows_of(text: Text, suffix: str) -> Numbered:
    if is_event_stream(text):
        yield from event_rows(text)
    elif is_json(text, suffix):
        yield from json_rows(text)
    elif suffix in _PAGE_SUFFIXES or (text.opening(1) == "<" and suffix not in _PLAIN_SUFFIXES):
        yield from _markup(text.rest(), text.name, suffix)
    elif suffix in _PLAIN_SUFFIXES and not _starts_with_header(text):
        whole = text.rest()
        yield 1, read_plain(whole) if is_utf8(whole) else Unreadable(whole, NOT_UTF8)
    else:
        for line, row in table_rows(text, _COLUMNS):
            yield line, row if isinstance(row, Unreadable) else _from_table(row, text.name)


def _markup(markup: str, name: str, suffix: str) -> Numbered:
    root = root_element(markup)
    if root in FEED_ROOTS:
        yield from enumerate(read_feed(original_bytes(markup), name)[1], 1)
    elif root in ("html", "head", "body", "meta", "article", "div", "p", "h1") or suffix in _PAGE_SUFFIXES:
        yield 1, read_page(original_bytes(markup))
    else:
        raise UserError(f"{name} is XML, but not RSS, Atom or HTML.")


def _starts_with_header(text: Text) -> bool:
    """Spreadsheets save tab-separated tables as .txt."""
    line = text.readline()
    text.unread(line)
    cells = [cell.strip(' "\n').lower() for cell in re.split("[\t,;]", line)]
    return sum(cell in _COLUMNS for cell in cells) >= 2


def _from_table(row: JsonObject, name: str) -> JsonObject:
    """Keep only the known columns, so that a flat export is not mistaken for an API's reply."""
    if "kind" in row and not _INSTRUCTION_COLUMNS.isdisjoint(key for key in row if row[key]):
        return row
    if not usual_fields(dict.fromkeys(row, "filled")).keys() & {"text", "title"}:
        if not _INSTRUCTION_COLUMNS.isdisjoint(row):
            return row
        raise UserError(
            f"{name} is not JSON or a feed, and as a table it has no column named text, body, content, title "
            f"or headline. Its first row reads: {', '.join(row)[:200]}"
        )
    fields = usual_fields(row)
    for name in ("id", "repost_of", "story"):
        if whole := _WHOLE_NUMBER.fullmatch(fields.get(name, "")):
            fields[name] = whole[1]
    return fields | {
        key: row[key].lower() for key in ("visibility", "protected", "dm_conversation_id") if row.get(key)
    }
