"""Streams the rows of CSV and TSV, as spreadsheets and scripts write them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from agents.intake.privacy import PRIVATE_VISIBILITIES
from newsloom.readers.files import NOT_UTF8, Numbered, Text, Unreadable, is_utf8
from stream.errors import UserError

_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 30
_MAX_CELL_CHARACTERS = 2**21
_NAME = re.compile(r"[^\d\n][^\n]{0,63}")
_PRIVATE_CELL = re.compile(
    rf'(?:^|[{_SEPARATORS}])[ "]*(?i:{"|".join(PRIVATE_VISIBILITIES)})[ "]*(?:$|[{_SEPARATORS}])'
)


@dataclass(frozen=True)
class _Header:
    separator: str
    row: int
    names: list[str]


def table_rows(text: Text, expected: Collection[str]) -> Numbered:
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    header = _find_header(text, expected)
    names, records = header.names, _records(text, header.separator)
    for _ in range(header.row + 1):
        next(records)
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise UserError(f"{text.name} has two columns named {twice[0]}. Rename one.")
    width = max(i for i, name in enumerate(names, 1) if name)
    least = min(2, width) if header.separator == "\t" else width  # editors trim the tabs at a line's end
    for number, source, cells in records:
        private = "visibility" in names and _PRIVATE_CELL.search(source) is not None
        if not is_utf8(source):
            yield number, Unreadable(source, NOT_UTF8, private)
        elif cells is None:
            yield (
                number,
                Unreadable(source, 'its quotes do not pair up; write " inside a cell as ""', private),
            )
        elif not any(cells) or [_column_name(cell) for cell in cells[:2]] == names[:2] != names[:1]:
            continue  # an empty row, or the header again where files were joined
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


def _find_header(text: Text, expected: Collection[str]) -> _Header:
    """Try each separator on each early row, and choose the pair that looks most like a header."""
    candidates = []
    for separator in _SEPARATORS:
        sample = [record for _, record in zip(range(_SAMPLE_ROWS), _records(text, separator), strict=False)]
        text.unread("".join(source + "\n" for _, source, _ in sample))
        rows = [cells or [] for _, _, cells in sample]
        for at, cells in enumerate(rows):
            names = [_column_name(cell) for cell in cells]
            known, below = sum(name in expected for name in names), [r for r in rows[at + 1 :] if any(r)]
            if known or (any(names) and _names_columns(names, below)):
                fits = len(names) > 1 and 2 * sum(len(row) == len(names) for row in below) >= max(
                    1, len(below)
                )
                candidates.append(((known, fits, -at, len(names)), _Header(separator, at, names)))
    if not candidates:
        raise UserError(f"{text.name} is not JSON, nor a table whose first row names the columns.")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _names_columns(names: list[str], below: list[list[str]]) -> bool:
    if below and Counter(map(len, below)).most_common(1)[0][0] > len(names):
        return False
    # pandas leaves the first column, its index, unnamed.
    unnamed = [i for i, name in enumerate(names) if i and not name]
    return all(_NAME.fullmatch(name) for name in names if name) and not any(
        row[i] for row in below for i in unnamed if i < len(row)
    )


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lstrip("\ufeff").lower())
