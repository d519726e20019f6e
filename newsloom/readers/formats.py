"""Tells a file's format from its content and name, and reads it into rows."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from newsloom.readers.columns import Columns
from newsloom.readers.event_rows import event_rows, is_event_stream
from newsloom.readers.files import (
    NOT_UTF8,
    Numbered,
    Placed,
    Source,
    Text,
    Unreadable,
    is_utf8,
    open_bytes,
    original_bytes,
    placed,
    size_of,
    suffix_of,
    text_of,
    whole_document,
)
from newsloom.readers.identities import Identities
from newsloom.readers.json_rows import json_rows
from newsloom.readers.nexis import is_nexis, nexis_rows
from newsloom.readers.pages import read_page, read_plain
from newsloom.readers.rows import JSON_SUFFIXES, is_json
from newsloom.readers.sitemaps import SITEMAP_ROOTS, read_sitemap
from newsloom.readers.syndication import FEED_ROOTS, read_feed
from newsloom.readers.table_rows import table_rows, workbook_rows
from newsloom.readers.workbooks import WORKBOOK_SUFFIXES, is_workbook, open_workbook
from newsloom.readers.xml_documents import HEAD_BYTES, is_xml, root_element
from stream.errors import UserError

_ROWS_A_STEP = 100  # of the progress bar
_PLAIN_SUFFIXES = (".txt", ".text", ".md")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf")
SUFFIXES = (*JSON_SUFFIXES, *_PLAIN_SUFFIXES, *_PAGE_SUFFIXES, *_TABLE_SUFFIXES, *_FEED_SUFFIXES)


def file_rows(
    source: Source,
    name: str,
    columns: Columns,
    report: Callable[[str], None],
    advance: Callable[[int], None] = lambda _: None,
) -> Placed:
    """A file's rows. `advance` is told how many more of its bytes have been read."""
    size, done = size_of(source), 0
    with open_bytes(source) as raw, ExitStack() as stack:
        book = stack.enter_context(open_workbook(raw, name)) if is_workbook(raw) else None
        if book:
            rows: Placed = ((at, columns.of_table(row)) for at, row in workbook_rows(book, columns, report))
        elif _is_markup(raw, suffix := suffix_of(source)):
            rows = placed(_markup(whole_document(raw, name), name, suffix), name)
        else:
            text = Text(stack.enter_context(text_of(raw, name)), name)
            rows = placed(rows_of(text, suffix, columns), name)
        for number, row in enumerate(rows):
            if size and number % _ROWS_A_STEP == 0:
                read = int(size * book.share_read()) if book else os.lseek(raw.fileno(), 0, os.SEEK_CUR)
                advance(read - done)
                done = read
            yield row
    advance(size - done)


def rows_of(text: Text, suffix: str, columns: Columns) -> Numbered:
    if is_event_stream(text):
        yield from event_rows(text)
    elif is_json(text, suffix):
        yield from ((line, entry) for line, row in json_rows(text) for entry in columns.of_json(row))
        columns.check_all_found()
    elif suffix in _PAGE_SUFFIXES or (text.opening(1) == "<" and suffix not in _PLAIN_SUFFIXES):
        yield from _markup(original_bytes(text.rest()), text.name, suffix)
    elif suffix not in _TABLE_SUFFIXES and not _starts_with_header(text, columns) and _is_prose(text, suffix):
        yield from _prose(text)
    else:
        for line, row in table_rows(text, columns):
            yield line, row if isinstance(row, Unreadable) else columns.of_table(row)


def _is_markup(raw: Any, suffix: str) -> bool:
    return suffix not in (*_TABLE_SUFFIXES, *_PLAIN_SUFFIXES) and is_xml(raw.peek(HEAD_BYTES))


def _markup(markup: bytes, name: str, suffix: str) -> Numbered:
    root = root_element(markup)
    if root in FEED_ROOTS:
        yield from enumerate(Identities().of_feed(read_feed(markup, name)[1]), 1)
    elif root in SITEMAP_ROOTS:
        yield from enumerate(read_sitemap(markup, name), 1)
    elif root in ("html", "head", "body", "meta", "article", "div", "p", "h1") or suffix in _PAGE_SUFFIXES:
        yield 1, read_page(markup)
    else:
        raise UserError(f"{name} is XML, but not RSS, Atom, a news sitemap or HTML.")


def _is_prose(text: Text, suffix: str) -> bool:
    return suffix in _PLAIN_SUFFIXES or is_nexis(text)


def _prose(text: Text) -> Numbered:
    if is_nexis(text):
        yield from nexis_rows(text)
    else:
        whole = text.rest()
        yield 1, read_plain(whole) if is_utf8(whole) else Unreadable(whole, NOT_UTF8)


def _starts_with_header(text: Text, columns: Columns) -> bool:
    """Spreadsheets save tab-separated tables as .txt."""
    line = text.readline()
    text.unread(line)
    return sum(cell.strip(' "\n') in columns for cell in re.split("[\t,;]", line[:10_000])) >= 2
