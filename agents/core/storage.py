"""An agent's open tables. Eviction, expiry, merging, backfill and forgetting happen here, for all agents."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, Literal

import stream.tables
from agents.core import labels
from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.identity import DocRef, TweetIds
from agents.core.index import LabelIndex
from agents.core.labels import Removal
from agents.core.retention import Retention
from agents.core.settings import CommonConfig
from agents.core.tables import Table
from stream.agent import Context
from stream.tables import V

# Why a row was deleted: the table was full; its story or watch ended; its document left the story; or
# its document or source was forgotten.
Cause = Literal["evicted", "expired", "moved", "forgotten"]
OnDelete = Callable[[str, V, Cause], None]
Redact = Callable[[str, V, Removal], None]


class Storage:
    """One partition of an agent's tables."""

    def __init__(self, context: Context, config: CommonConfig) -> None:
        self.context, self.config = context, config
        self.document: Document | None = None  # the one being added, whose rows are being written
        self.opened: dict[str, TableRows[Any]] = {}

    def table(
        self, table: Table[V], on_delete: OnDelete[V] | None = None, redact: Redact[V] | None = None
    ) -> "TableRows[V]":
        """A table's rows. The hooks count only in the first call, which belongs in the agent's constructor.

        `on_delete` runs after a row was deleted by its declaration, and not after the agent's own `del`.
        `redact` takes documents out of a row that `quotes` them, and assigns or deletes the row. Without
        it, the whole row is deleted.
        """
        if table.name not in self.opened:
            self.opened[table.name] = TableRows(self, table, on_delete, redact)
        return self.opened[table.name]

    def expire(self, label: str) -> None:
        """Delete the rows that belong to a story, a watch or anything else that has ended."""
        for rows in self.opened.values():
            for key in rows.owned_by(label):
                rows.drop(key, "expired")

    def forget(self, what: Removal) -> None:
        """Delete or redact every row that belongs to, or quotes, a document that `what` covers."""
        for rows in self.opened.values():
            rows.remove(what, "forgotten")

    def move_out(self, ref: DocRef, story: str) -> None:
        """The same for a document that has left a story, but only among the rows of that story."""
        for rows in self.opened.values():
            rows.remove(Forget(source=ref.source, id=ref.id), "moved", within=labels.story(story))


class TableRows(MutableMapping[str, V]):
    """A table as a dictionary, the least recently written key first.

    **A row changed in place must be assigned again**, or the change is not saved.
    """

    def __init__(
        self, storage: Storage, table: Table[V], on_delete: OnDelete[V] | None, redact: Redact[V] | None
    ) -> None:
        self._storage, self._table, self._on_delete, self._redact = storage, table, on_delete, redact
        self._owners, self._quotes, self._groups = LabelIndex(), LabelIndex(), LabelIndex()
        # A row of a story or a watch is found by its key, and needs no index.
        by_key = table.per in ("story", "watch", "source") and not table.belongs_to
        self._keyed_by = f"{table.per} " if by_key else None
        reads_rows = table.belongs_to or table.quotes or table.groups
        self._indexed = bool(reads_rows or (table.per and not self._keyed_by))
        capacity = table.capacity(storage.config)
        self._retention = Retention(capacity) if capacity and table.backfill_first else None
        self._rows = storage.context.table(table, None if self._retention else capacity, self._evicted)
        self.get = self._rows.get  # type: ignore[method-assign]  # which spares two calls on every read
        # These are tables of their own, since their keys are known at start-up without reading any row.
        self._backfill = self._side_table("backfill", bool) if self._retention else {}
        self._tweets = self._side_table("tweet-ids", TweetIds) if table.per == "document" else {}
        if self._retention:
            for key in self._rows:
                self._retention.touch(key, key in self._backfill)
        if self._indexed:
            tweets = dict(self._tweets.scan()) if isinstance(self._tweets, stream.tables.Rows) else {}
            for key, row in self._rows.scan() if reads_rows else dict.fromkeys(self._rows).items():
                self._index(key, row, tweets.get(key))

    def owned_by(self, label: str) -> list[str]:
        """The keys of the rows that belong to `label`, in the order of writing."""
        if self._keyed_by and label.startswith(self._keyed_by):
            return [key] if (key := label.removeprefix(self._keyed_by)) in self._rows else []
        return self._owners.keys(label)

    def quoting(self, label: str) -> list[str]:
        return self._quotes.keys(label)

    def group(self, label: str) -> list[str]:
        return self._groups.keys(label)

    def has(self, label: str) -> bool:
        """Whether any row belongs to `label` or is in that group, without listing them."""
        return label in self._owners or label in self._groups or bool(self._keyed_by and self.owned_by(label))

    def scan(self) -> Iterator[tuple[str, V]]:
        """Every row, read in bulk."""
        return self._rows.scan()

    def read_ahead(self, evicted: str) -> None:
        """Read a row that is about to be evicted, together with those that will follow it."""
        self._rows.read_ahead(evicted)

    def discard(self, key: str) -> bool:
        """Delete a row without reading it, and say whether there was one."""
        if present := key in self._rows:
            del self[key]
        return present

    def drop(self, key: str, cause: Cause) -> None:
        """Delete a row, if it is there, and run `on_delete`."""
        if self._on_delete and key in self._rows:
            if cause == "evicted":
                self.read_ahead(key)
            self._on_delete(key, self.pop(key), cause)
        else:
            self.discard(key)

    def remove(self, what: Removal, cause: Cause, within: str | None = None) -> None:
        """Delete or redact the rows that `what` reaches. `within` is a label that they must belong to."""
        target = labels.target(what)
        for owned, keys in ((True, self.owned_by), (False, self.quoting)):
            for key in keys(target):
                if key not in self._rows or (within and not self._belongs(key, within)):
                    continue
                if owned or not self._redact:
                    self.drop(key, cause)
                else:
                    self._redact(key, self._rows[key], what)

    def __getitem__(self, key: str) -> V:
        return self._rows[key]

    def __setitem__(self, key: str, row: V) -> None:
        document = self._storage.document
        if self._table.per == "document" and document and document.tweet_ids and key == document.ref.key:
            self._tweets[key] = document.tweet_ids
        if self._indexed:
            self._index(key, row, self._tweets.get(key))
        if not self._retention:
            self._rows[key] = row
            return
        # A row counts as backfill if a backfill created it and no live document has written it since.
        if document and not document.backfill:
            self._backfill.pop(key, None)
        elif document and key not in self._rows:
            self._backfill[key] = True
        self._rows[key] = row
        self._retention.touch(key, key in self._backfill)
        for evicted in self._retention.expired():
            self.drop(evicted, "evicted")

    def rewrite(self, key: str, row: V) -> None:
        """Save a row whose labels have not changed, in a table that does not rank backfill lower.

        It skips the indexes, so the agent must not depend on the order in which they list keys.
        """
        assert not self._retention and key in self._rows
        self._rows[key] = row

    def __delitem__(self, key: str) -> None:
        del self._rows[key]
        self._unindex(key)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def _side_table(self, suffix: str, kind: Any) -> MutableMapping[str, Any]:
        return self._storage.context.table(stream.tables.Table(f"{self._table.name}-{suffix}", kind, 0))

    def _belongs(self, key: str, label: str) -> bool:
        return f"{self._keyed_by}{key}" == label or self._owners.has(key, label)

    def _evicted(self, key: str, row: V) -> None:
        self._unindex(key)
        if self._on_delete:
            self._on_delete(key, row, "evicted")

    def _index(self, key: str, row: Any, tweet: TweetIds | None) -> None:
        table, owners = self._table, list[str]()
        if table.per == "document":
            owners += labels.document(DocRef.from_key(key), tweet)
        elif callable(table.per):
            owners += table.per(key)
        elif table.per and not self._keyed_by:
            owners.append(f"{table.per} {key}")
        self._owners.put(key, [*owners, *table.belongs_to(key, row)] if table.belongs_to else owners)
        if table.quotes:
            self._quotes.put(key, table.quotes(key, row))
        if table.groups:
            self._groups.put(key, table.groups(key, row))

    def _unindex(self, key: str) -> None:
        if self._indexed:
            for index in (self._owners, self._quotes, self._groups):
                index.put(key, ())
        if self._retention:
            self._retention.discard(key)
        self._backfill.pop(key, None)
        self._tweets.pop(key, None)
