"""Articles' word counts, kept in the search index so that a command for chains need not count them again."""

import sqlite3
from array import array
from collections.abc import Iterable
from itertools import chain

from msgspec import msgpack

from agents.chains.entry import Entry, packed
from agents.chains.profiles import count_terms
from agents.chains.timeline import shortened
from agents.core.state import headline
from agents.core.stories import DocumentRow
from stream.codec import encode

# An article's id is never given out twice, so it serves as a cursor. A number without a word is free.
SCHEMA = """
CREATE TABLE IF NOT EXISTS articles (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, counted BLOB);
CREATE TABLE IF NOT EXISTS words (number INTEGER PRIMARY KEY, word TEXT UNIQUE);
"""
_LISTED = "(SELECT value FROM json_each(?))"


_decode = msgpack.Decoder(Entry).decode


def add(database: sqlite3.Connection, rows: dict[str, DocumentRow]) -> None:
    bags = {
        key: count_terms(d.title, (s for at, s in enumerate(d.sentences) if at not in row.boilerplate))
        for key, row in rows.items()
        if (d := row.document).kind == "article"
    }
    numbers = _numbered(database, list(dict.fromkeys(chain.from_iterable(bags.values()))))
    for key, bag in bags.items():
        row, document = rows[key], rows[key].document
        counted = Entry(
            *(document.ref, document.time, row.story, shortened(headline(document)), document.url),
            row.duplicate_of is not None,
            *packed({numbers[word]: count for word, count in bag.items()}),
        )
        database.execute("INSERT INTO articles VALUES (NULL, ?, ?)", (key, msgpack.encode(counted)))


def since(database: sqlite3.Connection, cursor: int) -> list[tuple[int, str, Entry]]:
    found = database.execute("SELECT id, key, counted FROM articles WHERE id > ?", (cursor,))
    return [(id, key, _decoded(counted)) for id, key, counted in found]


def spell(database: sqlite3.Connection, numbers: Iterable[int]) -> dict[int, str]:
    sql = f"SELECT number, coalesce(word, '') FROM words WHERE number IN {_LISTED}"
    return dict(database.execute(sql, [encode(list(numbers)).decode()]))


def erase_unused_words(database: sqlite3.Connection) -> None:
    used: set[int] = set()
    for (counted,) in database.execute("SELECT counted FROM articles"):
        used.update(array("i", _decoded(counted).words))
    sql = f"UPDATE words SET word = NULL WHERE word IS NOT NULL AND number NOT IN {_LISTED}"
    database.execute(sql, [encode(used).decode()])


def _numbered(database: sqlite3.Connection, words: list[str]) -> dict[str, int]:
    sql = f"SELECT word, number FROM words WHERE word IN {_LISTED}"
    numbers = dict(database.execute(sql, [encode(words).decode()]))
    for word in words:
        if word not in numbers:
            sql = "REPLACE INTO words VALUES ((SELECT number FROM words WHERE word IS NULL LIMIT 1), ?)"
            numbers[word] = database.execute(sql, (word,)).lastrowid
    return numbers


def _decoded(counted: bytes) -> Entry:
    try:
        return _decode(counted)
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a row is damaged") from error
