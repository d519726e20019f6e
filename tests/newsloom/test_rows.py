import gzip
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.readers import json_rows
from newsloom.readers.rows import read_rows
from stream.errors import UserError

ROWS = [{"text": "Fares rise, again; café shut", "label": "bad"}, {"text": "Pier opens", "label": "good"}]
CSV = 'text,label\n"Fares rise, again; café shut",bad\nPier opens,good\n'
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def read(folder, name, content, **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_rows(path, **options))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", "Labelled texts\n\n" + CSV + ",\n \n"),
        ("a.csv", "Labelled texts,\n,\n" + CSV),
        ("a.csv", "Exported,2024-05-01\n\n" + CSV),
        ("a.csv", 'sep=;\nText ;Label\n"Fares rise, again; café shut"; bad\nPier opens;good'),
        ("a.csv", CSV.replace("\n", ",\n")),
        ("a.csv", ',text,label\n0,"Fares rise, again; café shut",bad\n1,Pier opens,good\n'),
        ("a.txt", "text\tlabel\nFares rise, again; café shut\tbad\nPier opens\tgood\n"),
        ("a.csv", f"```csv\n{CSV}```\n"),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.jsonl", "\n" + LINES + "  \n"),
        ("a.json", json.dumps(ROWS)),
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
        ("a.json", f"// Labelled\n```json\n{json.dumps(ROWS, indent=2)}\n```\n"),
        ("a.jsonl", f"```\n{LINES}```\n"),
        ("no-suffix", gzip.compress(LINES.encode())),
    ],
)
@pytest.mark.parametrize("columns", [(), ("text", "label")])
def test_a_file_as_users_save_it_gives_the_same_rows(tmp_path, name, content, columns):
    assert [row for _, row in read(tmp_path, name, content, columns=columns)] == ROWS


def test_places_are_the_lines_where_rows_start(tmp_path):
    assert [p for p, _ in read(tmp_path, "a.csv", 'Title\na,b\n"1\n2",3\n\n4,5\n')] == ["a.csv:3", "a.csv:6"]
    assert [p for p, _ in read(tmp_path, "a.json", json.dumps(ROWS, indent=1))] == ["a.json:2", "a.json:6"]


def test_quotes_in_unquoted_tsv_are_text(tmp_path):
    rows = read(tmp_path, "a.tsv", 'text\tlabel\n"Never\tbad\n"Yes" she said\tgood\n')
    assert [row["text"] for _, row in rows] == ['"Never', '"Yes" she said']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV + "Fares rise, again,bad\n", "a.csv:4: it has 3 cells"),
        ("a.csv", CSV + '"Never,bad\nPier opens,good\n', "a.csv:4: its quotes"),
        ("a.csv", CSV.encode("cp1252"), "a.csv:2: it is not UTF-8"),
        ("a.csv", CSV.encode("utf-16"), "not UTF-8"),
        ("a.csv", "text,Text\na,b\n", "two columns named text"),
        ("a.jsonl", '{"text": "cut\n' + LINES, "a.jsonl:1: it is not valid JSON"),
        ("a.jsonl", LINES + "7\n", "a.jsonl:3: it is not a JSON object"),
        ("a.jsonl", '{"a":' * 100_000, "nested too deeply"),
        ("a.json", '[{"a": 1},\n{"a": oops}]', "a.json:2: it is not valid JSON"),
        ("a.json", '[{"a": 1},', "cut short"),
        ("a.gz", gzip.compress(LINES.encode())[:-9], "incomplete gzip"),
    ],
    ids=range(11),
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, content)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.dictionaries(st.text(), st.none() | st.booleans() | st.floats(-1e30, 1e30) | st.text())),
    st.integers(1, 9),
)
def test_an_array_reads_the_same_wherever_its_chunks_end(tmp_path_factory, rows, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_rows, "_CHUNK", chunk)
        assert [row for _, row in read(tmp_path_factory.mktemp("rows"), "a.json", json.dumps(rows))] == rows


def test_a_large_array_on_one_line_streams(tmp_path):
    path = tmp_path / "large.json"
    path.write_text(json.dumps([{"text": "ferry " * 500}] * 3000))
    tracemalloc.start()
    count = sum(1 for _ in read_rows(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000
    assert peak < path.stat().st_size / 10
