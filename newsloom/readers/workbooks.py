"""Streams the sheets of .xlsx and .ods workbooks, with every cell as text."""

import re
import shutil
import sqlite3
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from typing import IO, Any
from xml.etree import ElementTree

from newsloom.readers import ods
from stream.errors import UserError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".ods")
MAX_UNPACKED_BYTES = 2**30
_MAX_LOADED_BYTES = 2**25  # of styles and the other parts that are read whole
_CELLS = re.compile(r"content\.xml|xl/worksheets/[^/]+")
_STREAMED_OR_UNUSED = re.compile(
    rf"{_CELLS.pattern}|(?i:xl/(sharedStrings|calcChain)\.xml)|xl/(media|pivotCache)/.*|Pictures/.*"
)
_ROW_BYTES = 100  # about what the markup of a short row takes
_EXACT_DIGITS = 15  # spreadsheets round longer numbers
_BROKEN = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError, EOFError, OSError)

Rows = Iterator[tuple[int, list[str]]]  # the rows that hold something, each with its number


@dataclass(frozen=True)
class Workbook:
    name: str
    sheets: Callable[[], Iterator[tuple[str, Rows]]]  # each call reads the visible sheets from their start
    share_read: Callable[[], float]


class _Archive(zipfile.ZipFile):
    """A workbook's zip file, which knows how far its cells have been read."""

    _reading: IO[bytes] | None = None

    def open_cells(self, path: str) -> IO[bytes]:
        self._reading = self.open(path)
        return self._reading

    def share_read(self) -> float:
        sizes = {part.filename: part.file_size for part in self.infolist() if _CELLS.fullmatch(part.filename)}
        if not self._reading or self._reading.name not in sizes:
            return 0
        before = sum(list(sizes.values())[: list(sizes).index(self._reading.name)])
        return (before + self._reading.tell()) / sum(sizes.values())


def is_workbook(raw: Any) -> bool:
    return bool(raw.peek(4).startswith(b"PK\x03\x04"))


@contextmanager
def open_workbook(raw: IO[bytes], name: str) -> Iterator[Workbook]:
    with ExitStack() as stack:
        if not raw.seekable():  # a zip file is read from its end, which a pipe does not allow
            pipe, raw = raw, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, raw)
        with _naming_faults(name):
            archive = stack.enter_context(_Archive(raw))
            _check_size(archive, name)
            sheets = (
                _ods(archive, name)
                if "content.xml" in archive.namelist()
                else _xlsx(archive, raw, name, stack)
            )

        def as_text(rows: Iterator[ods.Row]) -> Rows:
            size = 0
            with _naming_faults(name):
                for first, repeats, values in rows:
                    cells = [_cell_text(value) for value in values]
                    # A text that is stored once can stand in any number of cells.
                    size += repeats * (_ROW_BYTES + len(cells) + sum(map(len, cells)))
                    if size > MAX_UNPACKED_BYTES:
                        raise _too_large(name)
                    if any(cells):
                        yield from ((number, cells) for number in range(first, first + repeats))

        def visible_sheets() -> Iterator[tuple[str, Rows]]:
            with _naming_faults(name):
                yield from ((title, as_text(rows)) for title, rows in sheets())

        yield Workbook(name, visible_sheets, archive.share_read)


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (*_BROKEN, RuntimeError) as error:  # zipfile raises RuntimeError for a password
        raise UserError(f"{name} is a broken, locked or incomplete workbook. Save it again.") from error


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    """The sizes that a zip file states can be trusted, since zipfile unpacks no more than they say."""
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise _too_large(name)
    if sum(p.file_size for p in parts if not _STREAMED_OR_UNUSED.fullmatch(p.filename)) > _MAX_LOADED_BYTES:
        raise UserError(
            f"{name} unpacks to over {_MAX_LOADED_BYTES // 2**20} MB of styles and other parts besides "
            "its cells. Save it as CSV."
        )


def _too_large(name: str) -> UserError:
    return UserError(
        f"{name} unpacks to over {MAX_UNPACKED_BYTES // 2**20:,} MB. Split it, or save it as CSV."
    )


def _not_a_workbook(name: str) -> UserError:
    return UserError(
        f"{name} is a zip file, but not an .xlsx or .ods workbook. Unpack it, or save it as CSV."
    )


_RawSheets = Callable[[], Iterator[tuple[str, Iterator[ods.Row]]]]


def _ods(archive: _Archive, name: str) -> _RawSheets:
    if b".spreadsheet" not in archive.read("mimetype"):
        raise _not_a_workbook(name)
    return lambda: ods.sheets(archive.open_cells("content.xml"))


def _xlsx(archive: _Archive, raw: IO[bytes], name: str, stack: ExitStack) -> _RawSheets:
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import WorkSheetParser
    from openpyxl.xml.constants import SHARED_STRINGS

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and other parts that are not read
    reader = ExcelReader(raw, read_only=True, data_only=True, keep_links=False)
    stack.callback(reader.archive.close)
    if "xl/workbook.xml" not in reader.valid_files:
        raise _not_a_workbook(name)
    reader.read_strings = lambda: None  # it would hold all the workbook's text in memory
    reader.read()
    book, strings = reader.wb, stack.enter_context(closing(_SharedStrings()))
    if part := reader.package.find(SHARED_STRINGS):
        strings.load(reader.archive.open(part.PartName[1:]))

    def rows(sheet: Any) -> Iterator[ods.Row]:
        parser = WorkSheetParser(
            archive.open_cells(sheet._worksheet_path),
            strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
        )
        for number, cells in parser.parse():
            parser.row_dimensions.clear()  # or the height of every row is kept
            filled = {
                cell["column"]: unescape(value) if isinstance(value, str) else value
                for cell in cells
                if (value := cell["value"]) is not None and cell["data_type"] != "e"
            }
            yield number, 1, [filled.get(column) for column in range(1, max(filled, default=0) + 1)]

    return lambda: ((sheet.title, rows(sheet)) for sheet in book.worksheets if sheet.sheet_state == "visible")


class _SharedStrings:
    """Excel keeps the text of all cells in one list. This holds it in a temporary file."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE strings (number INTEGER PRIMARY KEY, text TEXT)")
        self.close = self._database.close

    def load(self, part: IO[bytes]) -> None:
        self._database.executemany("INSERT INTO strings VALUES (?, ?)", enumerate(self._texts(part)))

    def __getitem__(self, number: int) -> str:
        [(text,)] = self._database.execute("SELECT text FROM strings WHERE number = ?", (number,))
        return str(text)

    @staticmethod
    def _texts(part: IO[bytes]) -> Iterator[str]:
        from openpyxl.cell.text import Text

        events = ElementTree.iterparse(part, ("start", "end"))
        _, root = next(events)
        for event, element in events:
            if event == "end" and element.tag.endswith("}si"):
                yield Text.from_tree(element).content
                root.clear()


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.{_EXACT_DIGITS - 1}E}" if abs(value) >= 10**_EXACT_DIGITS else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    return "" if value is None else str(value).replace("\r\n", "\n").strip()
