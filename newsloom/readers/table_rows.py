"""Streams the rows of CSV, TSV and workbooks, as spreadsheets and scripts write them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from itertools import islice

from agents.core.raw_json import JsonObject
from agents.intake.privacy import PRIVATE_VISIBILITIES
from newsloom.readers.files import NOT_UTF8, Numbered, Text, Unreadable, is_utf8
from newsloom.readers.workbooks import Rows, Workbook
from stream.errors import UserError

_SEPARATORS = "\t,;|"
_FENCE = "```"  # it ends a table that was copied from Markdown
_SAMPLE_ROWS = 30
_MAX_CELL_CHARACTERS = 2**21
_NAME = re.compile(r"[^\d\n][^\n]{0,63}")
_PRIVATE_CELL = re.compile(
    rf'(?:^|[{_SEPARATORS}])[ "]*(?i:{"|".join(PRIVATE_VISIBILITIES)})[ "]*(?:$|[{_SEPARATORS}])'
)


@dataclass(frozen=True, order=True)
class _Header:
    """A row that may be the header. The greatest is the likeliest."""

    known: int  # how many of its names were expected
    fits: bool  # most rows below it have as many cells
    earliness: int
    width: int
    names: list[str] = field(compare=False)

    @property
    def rows_above(self) -> int:
        return -self.earliness


def workbook_rows(
    book: Workbook, expected: Container[str], report: Callable[[str], None] = lambda _: None
) -> Iterator[tuple[str, JsonObject]]:
    """The rows of the sheet with most expected columns, and of those like it, as with a sheet a month."""
    name = book.name
    headers = {title: _sheet_header(rows, expected) for title, rows in book.sheets()}
    best = max(filter(None, headers.values()), key=lambda header: header.known, default=None)
    if best is None:
        raise UserError(f"{name} has no sheet with a row that names the columns.")
    for title, rows in book.sheets():
        header = headers[title]
        if not header or not (header.names == best.names or 2 * header.known > best.known):
            if next(rows, None):
                report(f"Left out the sheet {title} of {name}, which lacks the others' columns.")
            continue
        place = f"{name}[{title}]" if len(headers) > 1 else name
        names = _distinct(header.names, place)
        for number, filled in islice(rows, header.rows_above + 1, None):
            cells = filled + [""] * (len(names) - len(filled))
            row = {column: cell for column, cell in zip(names, cells, strict=False) if column}
            if any(row.values()) and not _repeats_header(cells, names):
                yield f"{place}:{number}", row


def _sheet_header(rows: Rows, expected: Container[str]) -> _Header | None:
    sample = [cells for _, cells in islice(rows, _SAMPLE_ROWS)]
    width = max(map(len, sample), default=0)
    return max(_headers([cells + [""] * (width - len(cells)) for cells in sample], expected), default=None)


def _distinct(names: list[str], place: str) -> list[str]:
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise UserError(f"{place} has two columns named {twice[0]}. Rename one.")
    return names


def _repeats_header(cells: list[str], names: list[str]) -> bool:
    """Whether the row is the header again, as where files were joined."""
    start = [column_name(cell[:100]) for cell in cells[:2]]
    return any(start) and start == names[:2] != names[:1]


def table_rows(text: Text, expected: Container[str]) -> Numbered:
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    header, separator = _find_header(text, expected)
    names = _distinct(header.names, text.name)
    records = islice(_records(text, separator), header.rows_above + 1, None)
    width = max(i for i, name in enumerate(names, 1) if name)
    least = min(2, width) if separator == "\t" else width  # editors trim the tabs at a line's end
    for number, source, cells in records:
        private = "visibility" in names and _PRIVATE_CELL.search(source) is not None
        if not is_utf8(source):
            yield number, Unreadable(source, NOT_UTF8, private)
        elif cells is None:
            yield (
                number,
                Unreadable(source, 'its quotes do not pair up; write " inside a cell as ""', private),
            )
        elif not any(cells) or source == _FENCE or _repeats_header(cells, names):
            continue
        elif len(cells) < least or any(cells[len(names) :]):
            reason = f"it has {len(cells)} cells and the header {width}; quote cells that hold a separator"
            yield number, Unreadable(source, reason, private)
        else:
            yield number, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _records(text: Text, separator: str) -> Iterator[tuple[int, str, list[str] | None]]:
    """Each record's line, its text, and its cells or None. A stray quote spoils only its own line."""
    taken: list[str] = []

    def take() -> str:
        taken.append(text.readline())
        return taken[-1]

    while True:
        number = text.line
        taken.clear()
        reader = csv.reader(iter(take, ""), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader, None)
            if cells is None:
                return
        except csv.Error:
            text.unread("".join(taken[1:]))
            del taken[1:]
            cells = taken[0].split("\t") if separator == "\t" else None  # much TSV has no quoting
        yield number, "".join(taken).removesuffix("\n"), cells and [cell.strip() for cell in cells]


def _find_header(text: Text, expected: Container[str]) -> tuple[_Header, str]:
    """Try each separator on each early row, and choose the pair that looks most like a header."""
    candidates = []
    for separator in _SEPARATORS:
        sample = list(islice(_records(text, separator), _SAMPLE_ROWS))
        text.unread("".join(source + "\n" for _, source, _ in sample))
        candidates += [(header, separator) for header in _headers([r[2] or [] for r in sample], expected)]
    if not candidates:
        raise UserError(f"{text.name} is not JSON, nor a table whose first row names the columns.")
    return max(candidates, key=lambda candidate: candidate[0])


def _headers(rows: list[list[str]], expected: Container[str]) -> Iterator[_Header]:
    for at, cells in enumerate(rows):
        names = [column_name(cell) for cell in cells]
        known, below = sum(name in expected for name in names), [r for r in rows[at + 1 :] if any(r)]
        if known or (any(names) and _names_columns(names, below)):
            fits = len(names) > 1 and 2 * sum(len(row) == len(names) for row in below) >= max(1, len(below))
            yield _Header(known, fits, -at, len(names), names)


def _names_columns(names: list[str], below: list[list[str]]) -> bool:
    if below and Counter(map(len, below)).most_common(1)[0][0] > len(names):
        return False
    # pandas leaves the first column, its index, unnamed.
    unnamed = [i for i, name in enumerate(names) if i and not name]
    return all(_NAME.fullmatch(name) for name in names if name) and not any(
        row[i] for row in below for i in unnamed if i < len(row)
    )


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lstrip("\ufeff").lower())
