"""An SQLite FTS5 index that follows the documents table. If deleted or damaged, it is built again."""

import logging
import sqlite3
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from agents.chains.entry import Entry
from agents.core.stories import DOCUMENTS, DocumentRow
from agents.stories.tables import DELETED_POSTS, TOMBSTONES
from agents.text.query.matching import positive_leaves
from newsloom.search import word_counts
from newsloom.search.expression import COLUMNS, RANK, columns, expression
from newsloom.search.query import Search
from stream.engine import Engine
from stream.errors import UserError
from stream.tables import READ_CHUNK, Table
from stream.view import View

T = TypeVar("T")
log = logging.getLogger(__name__)

PRUNE_SECONDS = 600  # expired documents wait this long; forgotten ones go at once
ERASE_SECONDS = 86_400  # and their words this long, since erasing rewrites the whole index
PRUNING_SHARE = 0.05
_REMOVALS: tuple[Table[Any], ...] = TOMBSTONES, DELETED_POSTS

VERSION = 3  # of what the file holds; one of another version is built again
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS progress (name TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, lang TEXT, time INTEGER, kind TEXT
);
CREATE INDEX IF NOT EXISTS documents_by_time ON documents (time);
CREATE INDEX IF NOT EXISTS documents_by_lang ON documents (lang);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5 ({COLUMNS});
{word_counts.SCHEMA}
"""
_TABLES = "progress", "documents", "texts", "articles", "words"
_OUTDATED = f"""
PRAGMA secure_delete = ON;
{"".join(f"DROP TABLE IF EXISTS {table};" for table in _TABLES)}
PRAGMA user_version = {VERSION};
"""
# Damage shows as almost any error, even as a message that is not UTF-8. A new file would not cure these:
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_IOERR")
_ERRORS = sqlite3.DatabaseError, UnicodeDecodeError


class SearchIndex:
    """Threads may share an index, and processes may share its file. With no path, it is in memory."""

    def __init__(self, engine: Engine, path: Path | None = None) -> None:
        if path:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._engine, self._path, self._lock = engine, path, threading.RLock()
        self._pruning_seconds = 0.0
        self._inode: int | None = None
        with self._explaining():
            try:
                self._open()
            except _ERRORS as error:
                self._replace(error)

    def refresh(self, advance: Callable[[int], None] = lambda count: None) -> None:
        """Take in what has changed since the last call, in any process."""
        self._repairing(lambda: self._refresh(advance), advance)

    def keys(self, search: Search) -> list[str]:
        """The keys of the documents that may match (see `is_exact`): the best first, or else the newest."""
        return self._repairing(lambda: self._keys(search))

    def counts(self, search: Search) -> Counter[tuple[str, ...]]:
        """How many of `keys` there are of each language and kind. A reprint's or repost's kind is "copy"."""
        found = Counter(self._repairing(lambda: self._keys(search, "lang || ' ' || kind")))
        return Counter({tuple(group.split(" ")): count for group, count in found.items()})

    def articles(self, build: str, cursor: int) -> tuple[str, list[tuple[int, str, Entry]]]:
        """This build's id, and the articles after a cursor, or all if the cursor is from another build."""

        def read() -> tuple[str, list[tuple[int, str, Entry]]]:
            with self._lock:
                current = self._progress("build")
                return current, word_counts.since(self._database, cursor if build == current else 0)

        return self._repairing(read)

    def spell(self, numbers: Iterable[int]) -> dict[int, str]:
        """The words that have these numbers in `articles`."""
        with self._explaining(), self._lock:
            return word_counts.spell(self._database, numbers)

    def close(self) -> None:
        self._database.close()

    def _repairing(self, work: Callable[[], T], advance: Callable[[int], None] = lambda count: None) -> T:
        """Do `work`. If it meets damage, build the index again and repeat it."""
        with self._explaining():
            with self._lock:
                if self._inode != self._inode_on_disk():  # it was deleted, or another process replaced it
                    self._database.close()
                    self._open()
                    self._refresh(advance)
                database = self._database
            try:
                return work()
            except _ERRORS as error:
                with self._lock:
                    if database is self._database:  # else another thread has replaced it
                        self._replace(error)
                    self._refresh(advance)
                    return work()

    def _replace(self, error: Exception) -> None:
        """Start a new file if `error` tells of damage, and raise it if not."""
        closed = isinstance(error, sqlite3.ProgrammingError)
        if not self._path or closed or getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
            raise error
        log.warning("The search index is damaged, and is being built again.")
        with FileLock(f"{self._path}.lock"):
            if self._inode == self._inode_on_disk():  # else another process has replaced it
                self._path.unlink(missing_ok=True)
        self._database.close()
        self._open()

    def _open(self) -> None:
        with FileLock(f"{self._path}.lock") if self._path else nullcontext():
            if self._path and not self._path.exists():
                for suffix in ("-wal", "-shm"):  # other processes may still use them with the old file
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            self._database = sqlite3.connect(
                self._path or ":memory:", timeout=120, isolation_level=None, check_same_thread=False
            )
            self._inode = self._inode_on_disk()
            if self._database.execute("PRAGMA user_version").fetchone() != (VERSION,):
                self._database.executescript(_OUTDATED)
            self._database.executescript(_SCHEMA)

    def _inode_on_disk(self) -> int | None:
        with suppress(FileNotFoundError):
            return self._path.stat().st_ino if self._path else None
        return None

    def _refresh(self, advance: Callable[[int], None]) -> None:
        view, generation = self._engine.view, self._engine.generation
        with self._transaction():
            if self._progress("generation") != generation:
                for table in _TABLES:
                    self._database.execute(f"DELETE FROM {table}")
                self._save_progress(generation=generation, build=uuid.uuid4().hex)
        while added := self._add_next(view):
            advance(added)
        takedowns, deletes = map(view.cursor, _REMOVALS)
        with self._transaction():
            waited = time.time() - self._progress("pruned")
            # A platform's delete notices never stop, so they get only a share of the time.
            deleted = self._progress("deletes") != deletes and waited > self._pruning_seconds / PRUNING_SHARE
            due = self._progress("takedowns") != takedowns or deleted or waited > PRUNE_SECONDS
        if due:
            started = time.monotonic()
            self._prune(view, takedowns=takedowns, deletes=deletes)
            self._pruning_seconds = time.monotonic() - started

    def _keys(self, search: Search, column: str = "key") -> list[str]:
        bounds = [(sign, at) for sign, at in ((">=", search.since), ("<", search.until)) if at is not None]
        conditions: dict[str, object] = {f"{search.time_sql(at)} {sign} ?": at for sign, at in bounds}
        tables, order = "documents", "time DESC"
        if search.query:
            tables = "texts CROSS JOIN documents ON id = texts.rowid"
            order = f"{RANK}, {order}" if any(positive_leaves(search.query)) else order
            languages = self._column("SELECT DISTINCT lang FROM documents")
            conditions["texts MATCH ?"] = expression(search.query, languages)
        sql = f"SELECT {column} FROM {tables} WHERE {' AND '.join(conditions) or 'TRUE'}"
        sql += f" ORDER BY {order}" if search.ranked else ""
        values = list(conditions.values())
        try:
            return self._column(sql, *values)
        except sqlite3.OperationalError:
            # If an empty index refuses the query too, the file is not at fault.
            with self._explaining(), closing(sqlite3.connect(":memory:")) as empty:
                empty.executescript(_SCHEMA).execute(sql, values)
            raise

    def _column(self, sql: str, *values: object) -> list[str]:
        with self._lock:
            found = [text for (text,) in self._database.execute(sql, values)]
        if not all(isinstance(text, str) for text in found):  # SQLite reads a zeroed row as nulls
            raise sqlite3.DatabaseError("a row is damaged")
        return found

    def _add_next(self, view: View) -> int:
        with self._transaction():
            page = view.since(DOCUMENTS, self._progress("cursor"))
            self._add({key: row for _, key, row in page})
            if page:
                self._save_progress(cursor=page[-1][0])
        return len(page)

    def _add(self, rows: dict[str, DocumentRow]) -> None:
        for key, row in rows.items():
            self._remove(key)
            added = self._database.execute(
                "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
                (
                    key,
                    row.document.lang,
                    row.document.time,
                    "copy" if row.duplicate_of else row.document.kind,
                ),
            )
            self._database.execute(
                "INSERT INTO texts (rowid, title, body, title_keys, keys) VALUES (?, ?, ?, ?, ?)",
                (added.lastrowid, *columns(row)),
            )
        word_counts.add(self._database, rows)

    def _remove(self, key: str) -> None:
        removed = self._database.execute("DELETE FROM documents WHERE key = ? RETURNING id", (key,))
        self._database.executemany("DELETE FROM texts WHERE rowid = ?", removed.fetchall())
        self._database.execute("DELETE FROM articles WHERE key = ?", (key,))

    def _prune(self, view: View, **cursors: int) -> None:
        """Make the index hold exactly the table's documents, and erase forgotten text from its files."""
        with self._transaction():
            indexed = set(self._column("SELECT key FROM documents"))
            # If Redis has lost commits, their documents come again, with numbers that the cursor has passed.
            self._save_progress(cursor=min(self._progress("cursor"), view.cursor(DOCUMENTS)))
            retained = set(view.keys(DOCUMENTS))
            for key in indexed - retained:
                self._remove(key)
            missing = sorted(retained - indexed)  # after a backup was restored
            for at in range(0, len(missing), READ_CHUNK):
                self._add(view.many(DOCUMENTS, missing[at : at + READ_CHUNK]))
            unerased = bool(indexed - retained or self._progress("unerased") or not self._progress("pruned"))
            forgotten = any(self._progress(name) != cursor for name, cursor in cursors.items())
            if unerased and (forgotten or time.time() - self._progress("erased") > ERASE_SECONDS):
                self._database.execute("INSERT INTO texts (texts) VALUES ('optimize')")
                word_counts.erase_unused_words(self._database)
                self._save_progress(erased=time.time())
                unerased = False
            self._save_progress(**cursors, pruned=time.time(), unerased=unerased)
        with self._lock:
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _progress(self, name: str) -> Any:
        found = self._database.execute("SELECT value FROM progress WHERE name = ?", (name,)).fetchone()
        return found[0] if found else 0

    def _save_progress(self, **values: object) -> None:
        self._database.executemany("REPLACE INTO progress VALUES (?, ?)", values.items())

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except _ERRORS as error:
            raise UserError(f"The search index {self._path or 'in memory'} failed: {error}") from error
