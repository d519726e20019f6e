"""Reads any file of rows: JSON Lines, JSON arrays, CSV or TSV, gzipped or not, or standard input."""

from collections.abc import Collection, Iterator
from pathlib import Path

from agents.core.raw_json import JsonObject
from newsloom.readers.files import Text, Unreadable, open_text, short_name, suffix_of
from newsloom.readers.json_rows import json_rows
from newsloom.readers.table_rows import table_rows
from stream.errors import UserError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_rows(path: str | Path, columns: Collection[str] = ()) -> Iterator[tuple[str, JsonObject]]:
    """Each row with its place, such as "file.csv:12". Raises `UserError` at an unreadable one.

    A table's cells are stripped strings, under names in lower case with `_` for spaces. `columns` are
    names to expect, which tell the header from titles above it.
    """
    name = short_name(path)
    with open_text(path) as stream:
        text = Text(stream, name)
        for line, row in json_rows(text) if is_json(text, suffix_of(path)) else table_rows(text, columns):
            if isinstance(row, Unreadable):
                raise UserError(f"{name}:{line}: {row.reason}.")
            yield f"{name}:{line}", row


def is_json(text: Text, suffix: str) -> bool:
    opening = text.opening(2)
    return suffix in JSON_SUFFIXES or opening.startswith("{") or opening in ("", "[{", "[]")
