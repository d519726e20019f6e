"""Fills Redis with an archive several times the size of one that was analysed, by copying its rows.

Each copy lies earlier in time, and has its own documents, stories, developments and alerts. As in real
news, the well-known entities recur in it, and the rare ones are new.
"""

import re
from collections import defaultdict, deque
from datetime import date, timedelta
from itertools import count

from agents.alerts.tables import ALERTS
from agents.core.identity import DAY, DocRef, stable_id
from agents.core.stories import DOCUMENTS, STORIES
from agents.coverage.tables import FOLLOWED
from agents.developments.tables import DEVELOPMENTS
from agents.novelty.tables import scope_label, story_scope
from agents.polarization.tables import ENTITIES
from agents.registry import ANALYSES
from agents.stories.corpus import RECENT_ARTICLES
from agents.stories.tables import CORPUS, ENTRIES, LISTING
from newsloom.settings import Settings
from stream.codec import decode, encode
from stream.memory import MemoryStore
from stream.view import View

RARE_MENTIONS = 100
ROWS_A_COMMAND = 500
# Dates, times, the numbers of days, and the words that may be ids.
_IN_KEYS = re.compile(rb"([\w-]+)")
_IN_ROWS = re.compile(rb'(\b\d{4}-\d\d-\d\d|\b\d{10}\b|(?:(?<=")|(?<=\\t))[\w-]{4,}(?="|\\t))')
_DATE = re.compile(rb"20\d\d-(0\d|1[0-2])-([01]\d|2[0-8])|20\d\d-(0[13-9]|1[0-2])-(29|30|31)")


class Copier:
    def __init__(self, view: View) -> None:
        times = [entry.time for _, entry in view.rows(ENTRIES)]
        self.days = range(min(times) // DAY, max(times) // DAY + 1)
        ids = [DocRef.from_key(key).id for key in view.keys(DOCUMENTS)]
        ids += [id for table in (STORIES, DEVELOPMENTS, ALERTS) for id in view.keys(table)]
        self._ids = {id.encode() for id in ids}
        self._scopes = {_scope(id).encode(): id.encode() for id in view.keys(STORIES)}
        # An id of one word, such as "time", could also be the name of a field.
        rare = (key for key, row in view.rows(ENTITIES) if row.mentions <= RARE_MENTIONS and "-" in key)
        self._rare = set(map(str.encode, rare))

    def template(self, table: str, text: bytes, pattern: re.Pattern[bytes]):
        """A function that gives the nth copy of a key or a row."""
        parts, rare = pattern.split(text), self._rare if table.startswith("polarization.") else ()
        fixed, changing, start = [], [], 0
        for at in range(1, len(parts), 2):
            if change := self._change(parts[at], rare):
                fixed.append(b"".join(parts[start:at]))
                changing.append((change, parts[at]))
                start = at + 1
        end = b"".join(parts[start:])

        def copy(n):
            return b"".join(a + f(token, n) for a, (f, token) in zip(fixed, changing, strict=True)) + end

        return copy

    def _change(self, token, rare):
        if token in self._ids:
            return _copy_of
        if token in self._scopes:
            return lambda label, n: _scope(_copy_of(self._scopes[label], n).decode()).encode()
        if token in rare:
            return lambda entity, n: b"%b-%d" % (entity, n)
        span = len(self.days)
        if token.isdigit():
            unit = DAY if len(token) == 10 else 1
            return int(token) // unit in self.days and (lambda at, n: b"%d" % (int(at) - n * span * unit))
        if _DATE.fullmatch(token):
            return lambda day, n: str(date.fromisoformat(day.decode()) - timedelta(n * span)).encode()
        return None


def _copy_of(id: bytes, n: int) -> bytes:
    return stable_id(id, n).encode()


def _scope(story: str) -> str:
    return scope_label(story_scope(story)).strip()


def multiplied(store: MemoryStore, view: View, times: int):
    """Each table's partition, with the rows that its default limit keeps, in the order of writing."""
    copier = Copier(view)
    limits = {table.name: table.capacity(Settings()) for analysis in ANALYSES for table in analysis.tables}
    limits[CORPUS.name] = RECENT_ARTICLES
    for (table, partition), rows in store.dump().items():
        keys = [copier.template(table, key.encode(), _IN_KEYS) for key, _ in rows]
        # A row whose key stays the same, such as a source's, is about the whole archive and is not copied.
        copied = [
            (key, copier.template(table, row, _IN_ROWS))
            for key, (name, row) in zip(keys, rows, strict=True)
            if key(1).decode() != name or table == LISTING.name
        ]

        def all_rows(rows=rows, copied=copied):
            for n in range(times - 1, 0, -1):
                yield from ((key(n).decode(), row(n)) for key, row in copied)
            yield from rows

        if table == LISTING.name:
            yield table, partition, _merged(all_rows())
        elif table == FOLLOWED.name:
            yield table, partition, _begun_earlier(rows, (times - 1) * len(copier.days))
        else:
            yield table, partition, deque(all_rows(), limits[table]) if limits.get(table) else all_rows()


def _merged(rows):
    merged = defaultdict(dict)
    for key, row in rows:
        merged[key] |= decode(row, dict)
    return [(key, encode(row)) for key, row in merged.items()]


def _begun_earlier(rows, days):
    for key, stored in rows:
        row = FOLLOWED.decode(stored)
        row.first -= days
        yield key, FOLLOWED.encode(row)


def fill(redis_store, tables):
    """Write these tables, as the workers' commits would."""
    with redis_store.connection() as client:
        for table, partition, rows in tables:
            changes = ((key, (number, row)) for number, (key, row) in zip(count(1), rows))
            while chunk := [change for _, change in zip(range(ROWS_A_COMMAND), changes, strict=False)]:
                for command in redis_store.commands_for(table, partition, chunk):
                    client.execute_command(*command)
