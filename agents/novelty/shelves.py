"""The tables that have a row for each document of a thread."""

from collections.abc import Callable, Iterable
from typing import Generic

from agents.core.identity import DocRef, TweetIds
from agents.core.mentions import Mentions, Removal, mentions_of
from agents.core.shelf import Shelf
from agents.novelty.tables import row_key
from stream.agent import Context
from stream.tables import Table, V


class ByThread(Generic[V]):
    """A shelf with a row for each document of a thread. `on_evict` gets `row_key(thread, "")`.

    A shelf of tweets has `posted`, which reads from a row what a platform's notices find it by.
    """

    def __init__(
        self,
        context: Context,
        table: Table[V],
        capacity: int,
        on_evict: Callable[[str, V], None] | None = None,
        posted: Callable[[V], TweetIds] | None = None,
    ) -> None:
        self._shelf, self._on_evict = Shelf(context, table, capacity, self._evicted), on_evict
        self._posted, self._mentions = posted, Mentions()
        self._documents: dict[str, dict[str, None]] = {}
        posts = {key: posted(row) for key, row in self._shelf.scan()} if posted else {}
        for key in self._shelf:
            self._list(key, posts.get(key))

    def documents(self, thread: str) -> Iterable[str]:
        """Their keys, the least recently written first."""
        return self._documents.get(row_key(thread, ""), {})

    def get(self, thread: str, document: str) -> V | None:
        return self._shelf.get(row_key(thread, document))

    def put(self, thread: str, document: str, row: V, backfill: bool = True) -> None:
        key = row_key(thread, document)
        self._unlist(key)
        self._list(key, self._posted(row) if self._posted else None)
        self._shelf.put(key, row, backfill)

    def drop(self, thread: str, document: str) -> None:
        self._unlist(key := row_key(thread, document))
        self._shelf.discard(key)

    def forget(self, what: Removal, within: str = "") -> list[str]:
        """Drop the documents' rows whose keys start with `within`. Gives each one's `row_key(thread, "")`."""
        keys = [key for key in self._mentions.keys(what) if key.startswith(within)]
        for key in keys:
            self._unlist(key)
            self._shelf.discard(key)
        return [_split(key)[0] for key in keys]

    def _evicted(self, key: str, row: V) -> None:
        self._unlist(key)
        if self._on_evict:
            self._on_evict(_split(key)[0], row)

    def _list(self, key: str, post: TweetIds | None) -> None:
        prefix, document = _split(key)
        self._documents.setdefault(prefix, {})[document] = None
        self._mentions.put(key, mentions_of(DocRef.from_key(document), post))

    def _unlist(self, key: str) -> None:
        prefix, document = _split(key)
        listed = self._documents.get(prefix, {})
        listed.pop(document, None)
        self._mentions.discard(key)
        if not listed:
            self._documents.pop(prefix, None)


def _split(key: str) -> tuple[str, str]:
    at = key.index("\t") + 1
    return key[:at], key[at:]
