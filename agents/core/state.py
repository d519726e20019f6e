"""What a query reads from, and the look-ups that several analyses need."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Annotated, Any, TypeVar

from msgspec import Struct

from agents.core.documents import Document
from agents.core.errors import NotFound
from agents.core.identity import DocRef
from agents.core.query import Arg
from agents.core.settings import CommonConfig
from agents.core.stories import ALIASES, DOCUMENTS, MEMBERS, PAGES, STORIES, DocumentRow, page_key
from agents.core.stories import Story as StoryRow
from stream.engine import Engine
from stream.follower import Follower
from stream.tables import Table, V
from stream.view import View

__all__ = ["DOCUMENTS", "ArticleLink", "DocumentRow", "State", "StoryId", "headline", "resolve_story"]

T = TypeVar("T")
StoryId = Annotated[str, Arg("A story's id. That of a merged story leads to the one it was merged into.")]

Matching = Annotated[str | None, Arg("Only those with a retained document that matches this query.")]


class ArticleLink(Struct):
    """How a result names an article. One that is no longer retained has no title."""

    source: str
    id: str
    title: str | None
    url: str | None


class State:
    """The stored tables, for the length of one query. Nothing is read until the query asks for it."""

    def __init__(
        self,
        engine: Engine,
        settings: CommonConfig,
        cache: dict[Any, Any] | None = None,
        search: Callable[[str, list[str] | None], list[str]] | None = None,
        index: Callable[[], Any] | None = None,
    ) -> None:
        self._search, self._index = search, index
        self._engine, self.settings, self._cache = engine, settings, {} if cache is None else cache

    @cached_property
    def view(self) -> View:
        return self._engine.view

    @cached_property
    def generation(self) -> str:
        """Changes when the service rebuilds its tables, which makes earlier cursors void."""
        return self._engine.generation

    def cached(self, create: Callable[[], T]) -> T:
        """An object that later queries of the same client get again, such as an index."""
        kept: T = self._cache.get(create) or self._cache.setdefault(create, create())
        return kept

    def summaries(self, table: Table[V], summarise: Callable[..., T], *arguments: object) -> dict[str, T]:
        """`summarise(cursor, row, *arguments)` for each row of an unpartitioned table, by key.

        The client keeps them, and later queries read only the rows that have changed. So `summarise` must
        be a module's function, and what it gives must not be changed.
        """
        follower: Follower[V, T] = self._cache.setdefault(
            (table.name, table.type, summarise, arguments),
            Follower(table, lambda *row: summarise(*row, *arguments)),
        )
        return follower.read(self.view, self.generation)

    def matching(self, query: str, among: list[str] | None = None) -> list[str]:
        """The keys of the retained documents that match a query, or those of `among`, in its order."""
        assert self._search, "only a client's state has a search index"
        return self._search(query, among)

    def search_index(self) -> Any:
        """The client's search index, brought up to date. An analysis uses `matching` instead."""
        assert self._index, "only a client's state has a search index"
        return self._index()

    def story(self, story_id: str) -> StoryRow:
        """By its own id or that of a story merged into it. Raises `NotFound`."""
        if row := self.view.get(STORIES, resolve_story(self.view, story_id)):
            return row
        raise NotFound(f"story “{story_id}”", "stories")

    def document(self, ref: DocRef) -> DocumentRow:
        """Raises `NotFound`."""
        if row := self.view.get(DOCUMENTS, ref.key):
            return row
        raise NotFound(f"document “{ref.id}” from “{ref.source}”", "search")

    def documents(self, keys: Iterable[str]) -> dict[str, DocumentRow]:
        """Those that are retained, by key, in the order asked for."""
        return self.view.many(DOCUMENTS, list(keys))

    def latest_keys(self, story_id: str) -> Iterator[str]:
        """The keys of a story's retained documents, the last added first. It reads them as needed."""
        story_id = resolve_story(self.view, story_id)
        first, last = self.view.get(PAGES, story_id) or (0, -1)
        for page in range(last, first - 1, -1):
            yield from reversed(self.view.get(MEMBERS, page_key(story_id, page)) or [])

    def document_keys(self, story_id: str, limit: int | None = None) -> list[str]:
        """The keys of a story's retained documents, in the order added. With a limit, the last ones."""
        return list(islice(self.latest_keys(story_id), limit))[::-1]

    def documents_of(self, story_id: str, limit: int | None = None) -> list[DocumentRow]:
        """The documents of `document_keys`, in event time."""
        rows = self.documents(self.document_keys(story_id, limit)).values()
        return sorted(rows, key=lambda row: row.document.time)


def whole(cursor: int, row: T) -> T:
    """For `State.summaries` of a table whose rows are small."""
    return row


def resolve_story(view: View, story_id: str) -> str:
    """The id that a story has now: its own, or that of the story it was merged into."""
    while (survivor := view.get(ALIASES, story_id)) is not None:
        story_id = survivor
    return story_id


def headline(document: Document) -> str:
    """Its title, or else its first sentence."""
    return next((sentence.text for sentence in (document.title, *document.sentences) if sentence), "")
