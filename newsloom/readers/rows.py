"""Reads any file of rows: JSON Lines, JSON arrays, CSV or TSV, gzipped or not, or standard input."""

from collections.abc import Collection, Iterator
from pathlib import Path

from newsloom.readers.files import Numbered, Row, Text, Unreadable, open_text, short_name, suffix_of
from newsloom.readers.json_rows import json_rows
from newsloom.readers.table_rows import table_rows
from stream.errors import UserError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")


def read_rows(path: str | Path, columns: Collection[str] = ()) -> Iterator[tuple[str, Row]]:
    """Each row with its place, such as "file.csv:12". Raises `UserError` at an unreadable one.

    A table's cells are stripped strings, under names in lower case with `_` for spaces. `columns` are
    names to expect, which tell the header from titles above it.
    """
    name = short_name(path)
    with open_text(path) as stream:
        for line, row in scan_rows(Text(stream, name), suffix_of(path), columns):
            if isinstance(row, Unreadable):
                raise UserError(f"{name}:{line}: {row.reason}.")
            yield f"{name}:{line}", row


def scan_rows(text: Text, suffix: str, columns: Collection[str]) -> Numbered:
    """Like `read_rows`, but it yields what is unreadable and goes on."""
    first = text.first_character()
    if not first:
        return iter(())
    if first == "{" or suffix in JSON_SUFFIXES or (first == "[" and suffix not in TABLE_SUFFIXES):
        return json_rows(text)
    return table_rows(text, columns)
