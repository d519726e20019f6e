"""Writes tables for spreadsheets. No text in them becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal

from stream.errors import UserError

TableFormat = Literal["csv", "xlsx"]
MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_FORMULA = re.compile(r"'*\s*[=+\-@]")

Cell = str | int | float | bool | None


def write_table(names: Sequence[str], rows: Iterable[Sequence[Cell]], format: TableFormat = "csv") -> bytes:
    """The file's content, with `names` as its header. Numbers stay numbers."""
    return (_xlsx if format == "xlsx" else _csv)(chain([names], rows))


def unescaped(cell: str) -> str:
    """A CSV cell without the apostrophe that keeps spreadsheets from taking it for a formula."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    # Text is always quoted, so that a spreadsheet that splits at semicolons starts no cell inside it.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        ["'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def _xlsx(rows: Iterable[Sequence[Cell]]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if (sheet.write_string if isinstance(cell, str) else sheet.write)(number, column, cell):
                    raise UserError(
                        f"Row {number + 1:,} does not fit into an .xlsx sheet. Write CSV instead."
                    )
    return content.getvalue()
