import random
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from newsloom.search.index import SearchIndex
from newsloom.search.query import Search, parsed
from stream.errors import UserError
from tests.support import EmbeddedService, article

PAGE = 4096
STRIKE = Search(parsed("striking"))


def noise(size):
    return random.Random(size).randbytes(size)


DAMAGE = {
    "garbage": lambda data: noise(len(data)),
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2 + 100],
    "read-only header": lambda data: data[:18] + b"\x09" + data[19:],
    "unknown format": lambda data: data[:47] + b"\x09" + data[48:],
    "schema": lambda data: data.replace(b"CREATE TABLE", b"CREATE T\xff\xfeLE"),
    "column name": lambda data: data.replace(b"lang TEXT", b"long TEXT"),
    "key": lambda data: data.replace(b"Wire\tstrike", b"Wire\tstr\xff\xffe"),
    "all but the first page": lambda data: data[:PAGE] + noise(len(data) - PAGE),
}


@pytest.fixture(scope="module")
def engine():
    return EmbeddedService(
        article("strike", "Dockworkers are striking."), article("wine", "The wine is sour.")
    ).engine


@pytest.fixture
def path(engine, tmp_path):
    path = tmp_path / "index.sqlite"
    assert search(engine, path) == ["Wire\tstrike"]
    return path


def test_a_document_that_redis_loses_and_stores_again_is_found(tmp_path):
    wine, strike = article("wine", "The wine is sour."), article("strike", "Dockworkers are striking.")
    before, after = EmbeddedService(wine, strike).engine, EmbeddedService(wine)
    after.engine.generation, path = before.generation, tmp_path / "index.sqlite"
    assert search(before, path) == ["Wire\tstrike"]
    with patch("newsloom.search.index.PRUNE_SECONDS", -1):
        assert search(after.engine, path) == []
    assert search(after.send(strike).engine, path) == ["Wire\tstrike"]


def search(engine, path):
    with closing(SearchIndex(engine, path)) as index:
        index.refresh()
        return index.keys(STRIKE)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_built_again_when_it_is_opened(engine, path, damage):
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert search(engine, path) == ["Wire\tstrike"]


def test_damage_to_any_page_is_repaired_in_the_middle_of_a_query(engine, path):
    whole = path.read_bytes()
    for start in range(0, len(whole), PAGE):
        path.write_bytes(whole)
        with closing(SearchIndex(engine, path)) as index:
            path.write_bytes(whole[:start] + noise(PAGE) + whole[start + PAGE :])
            assert index.keys(STRIKE) == ["Wire\tstrike"]


def test_a_row_that_reads_as_nulls_is_damage(engine, path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE documents SET key = NULL, lang = NULL")
    assert search(engine, path) == ["Wire\tstrike"]


def test_those_who_share_a_damaged_file_build_it_once_and_share_the_new_one(engine, path):
    with closing(SearchIndex(engine, path)) as server, closing(SearchIndex(engine, path)) as command:
        path.write_bytes(DAMAGE["all but the first page"](path.read_bytes()))
        indexed = []
        command.refresh(indexed.append)
        server.refresh(indexed.append)
        assert sum(indexed) == 2
        assert server.keys(STRIKE) == command.keys(STRIKE) == ["Wire\tstrike"]
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_an_index_that_is_deleted_while_in_use_comes_back(engine, path):
    with closing(SearchIndex(engine, path)) as index:
        path.unlink()
        assert index.keys(STRIKE) == ["Wire\tstrike"]
        assert path.exists()


def test_a_query_that_sqlite_refuses_is_not_taken_for_damage(engine, path, monkeypatch):
    monkeypatch.setattr("newsloom.search.index.expression", lambda *_: "((")
    link = path.with_name("link")
    link.hardlink_to(path)
    with pytest.raises(UserError, match="syntax error"):
        search(engine, path)
    assert path.samefile(link)


def test_an_index_of_an_earlier_release_is_built_again(engine, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA user_version = 0; UPDATE texts SET body = 'other words'")
    assert search(engine, path) == ["Wire\tstrike"]


def test_a_file_that_cannot_be_opened_gives_a_clear_error(engine, tmp_path):
    (tmp_path / "index.sqlite").mkdir()
    with pytest.raises(UserError, match="unable to open"):
        SearchIndex(engine, tmp_path / "index.sqlite")
