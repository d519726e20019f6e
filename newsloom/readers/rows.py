"""Reads any file of rows: JSON Lines, JSON arrays, CSV, TSV, .xlsx or .ods, from a path or an upload."""

from collections.abc import Collection, Iterator

from agents.core.raw_json import JsonObject
from newsloom.readers.files import (
    Placed,
    Source,
    Text,
    Unreadable,
    open_bytes,
    placed,
    short_name,
    suffix_of,
    text_of,
)
from newsloom.readers.json_rows import json_rows
from newsloom.readers.table_rows import table_rows, workbook_rows
from newsloom.readers.table_writer import unescaped
from newsloom.readers.workbooks import is_workbook, open_workbook
from stream.errors import UserError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_rows(source: Source, columns: Collection[str] = ()) -> Iterator[tuple[str, JsonObject]]:
    """Each row with its place, such as "file.csv:12". Raises `UserError` at an unreadable one.

    A table's cells are stripped strings, under names in lower case with `_` for spaces. `columns` are
    names to expect, which tell the header from titles above it, and a workbook's data from its notes.
    """
    for place, row in _rows(source, columns):
        if isinstance(row, Unreadable):
            raise UserError(f"{place}: {row.reason}.")
        yield place, row


def _rows(source: Source, columns: Collection[str]) -> Placed:
    name = short_name(source)
    with open_bytes(source) as raw:
        if is_workbook(raw):
            with open_workbook(raw, name) as book:
                yield from workbook_rows(book, columns)
            return
        with text_of(raw, name) as stream:
            text = Text(stream, name)
            if is_json(text, suffix_of(source)):
                yield from placed(json_rows(text), name)
                return
            for place, row in placed(table_rows(text, columns), name):
                yield place, row if isinstance(row, Unreadable) else {k: unescaped(row[k]) for k in row}


def is_json(text: Text, suffix: str) -> bool:
    opening = text.opening(2)
    return suffix in JSON_SUFFIXES or opening.startswith("{") or opening in ("", "[{", "[]")
