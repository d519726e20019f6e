import io
import tracemalloc
from datetime import datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from newsloom.readers import workbooks
from newsloom.readers.files import Upload
from newsloom.readers.rows import read_rows
from newsloom.readers.table_writer import write_table
from stream.errors import UserError
from tests.workbooks import ods, ods_of, xlsx, zipped

either = pytest.mark.parametrize("book", [xlsx, ods])
TABLE = [["Name", "Home Town"], ["Ida Brandt", "Skarholm"], ["Café Lindqvist", None]]
ROWS = [{"name": "Ida Brandt", "home_town": "Skarholm"}, {"name": "Café Lindqvist", "home_town": ""}]


def read(content, columns=("name", "home_town")):
    return dict(read_rows(Upload("list", content), columns))


@either
@pytest.mark.parametrize(
    "rows",
    [
        TABLE,
        [["People we follow"], [], *TABLE],
        [*[[]] * 40, TABLE[0], [], TABLE[1], [" "], TABLE[0], TABLE[2]],
        [[None, None, *row] for row in TABLE],
    ],
)
@pytest.mark.parametrize("columns", [(), ("name",)])
def test_a_sheet_as_users_keep_it_gives_the_same_rows(book, rows, columns):
    assert list(read(book(People=rows), columns).values()) == ROWS


@either
def test_a_path_and_an_upload_read_alike_and_places_are_row_numbers(book, tmp_path):
    content = book(People=[["Title"], [], *TABLE, [None, None, "a note in the margin"]])
    (tmp_path / "list").write_bytes(content)
    assert (
        dict(read_rows(tmp_path / "list", ["name"]))
        == read(content)
        == {"list:4": ROWS[0], "list:5": ROWS[1]}
    )


@either
def test_like_sheets_are_read_and_notes_and_hidden_ones_are_not(book):
    content = book(About=[["Name", "Our list"]], May=TABLE[:2], Old=TABLE, June=TABLE[::2], hidden=["Old"])
    assert read(content) == {"list[May]:2": ROWS[0], "list[June]:2": ROWS[1]}


@either
@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1042, "1042"),
        (0.1 + 0.2, "0.3"),
        (1765012345678901234, "1.76501234567890E+18"),
        (False, "false"),
        (datetime.fromisoformat("2024-05-01"), "2024-05-01"),
        (datetime.fromisoformat("2024-05-01T09:15:07"), "2024-05-01T09:15:07"),
        (time(9, 15), "09:15:00"),
        ("007", "007"),
        ("One.\n\nTwo & <three>.", "One.\n\nTwo & <three>."),
    ],
)
def test_cells_become_text(book, value, text):
    assert read(book(A=[["name"], [value]])) == {"list:2": {"name": text}}


def one_column_ods(cell, repeats=1):
    row = '<table:table-row table:number-rows-repeated="{}">'
    row += "<table:table-cell>{}</table:table-cell></table:table-row>"
    return ods_of(
        f"<table:table>{row.format(1, '<text:p>name</text:p>')}{row.format(repeats, cell)}</table:table>"
    )


def test_ods_keeps_spaces_styled_words_and_repeated_rows_but_not_comments():
    cell = (
        "<office:annotation><text:p>check this</text:p></office:annotation>"
        '<text:p>Ida<text:s text:c="2"/><text:span>Bran</text:span>dt</text:p>'
    )
    assert read(one_column_ods(cell, 2)) == {
        "list:2": {"name": "Ida  Brandt"},
        "list:3": {"name": "Ida  Brandt"},
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xlsx(A=TABLE)[:-200], "incomplete workbook"),
        (ods_of("<table:table>"), "broken"),
        (xlsx(A=[]), "no sheet with a row that names"),
        (zipped({"word/document.xml": ""}), "not an .xlsx or .ods"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Office format"),
        (zipped({"xl/styles.xml": " " * (2**25 + 1)}), "32 MB of styles"),
    ],
    ids=range(6),
)
def test_an_unreadable_workbook_names_the_cause(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_workbook_that_unpacks_past_the_limit_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(UserError, match="unpacks to over 1 MB"):
        read(zipped({"xl/worksheets/sheet1.xml": "<" * 2**21}))
    with pytest.raises(UserError, match="unpacks to over 1 MB"):
        read(one_column_ods(f"<text:p>{'ferry ' * 1000}</text:p>", 10**9))


@either
def test_a_workbook_streams(book):
    upload = Upload("a", book(A=[["name"], *([f"{n} " + "ferry-" * 5000] for n in range(300))]))
    tracemalloc.start()
    count = sum(1 for _ in read_rows(upload))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 300
    assert peak < 300 * 30_000 / 3


def test_written_text_is_never_a_formula():
    rows = [["=1+1", -2], ["@ida", None], ["{=A1}", 0.5]]
    sheet = load_workbook(io.BytesIO(write_table(["name", "score"], rows, "xlsx"))).active
    assert [cell.data_type for cell in sheet["A"]] == ["s"] * 4
    assert sheet["B2"].value == -2
    assert write_table(["name", "score"], rows).decode("utf-8-sig").split()[1:3] == [
        '"\'=1+1",-2',
        '"\'@ida",""',
    ]


CELLS = st.text("ab é=+-@'\",;|\t\n<&_x0", min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(["csv", "xlsx"]))
def test_what_is_written_reads_back(rows, format):
    found = read(write_table(["name", "home_town"], rows, format))
    assert [tuple(row.values()) for row in found.values()] == rows
