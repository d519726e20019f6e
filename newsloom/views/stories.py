"""Stories and their documents, before the other analyses add their fields."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Literal

from agents.records.identity import iso_time
from agents.stories.names import key_entities
from agents.stories.tables import (
    ALIASES,
    CARDS,
    DOCUMENTS,
    LISTING,
    MEMBERS,
    PAGES,
    STORIES,
    Listed,
    Retained,
    Story,
    page_key,
)
from stream.tables import READ_CHUNK
from stream.view import View

Order = Literal["activity", "size"]
_ORDERS: dict[Order, Callable[[Listed], tuple[int, ...]]] = {
    "activity": lambda story: (story.last, story.articles, story.tweets),
    "size": lambda story: (story.articles, story.tweets, story.last),
}


def resolve(view: View, story_id: str) -> str:
    """The id that a story has now: its own, or that of the story it was merged into."""
    while (survivor := view.get(ALIASES, story_id)) is not None:
        story_id = survivor
    return story_id


def _latest_keys(view: View, story: str) -> Iterator[str]:
    """Of a story's retained documents, the last filed first. Pages are read as they are needed."""
    story = resolve(view, story)
    first, last = view.get(PAGES, story) or (0, -1)
    for page in range(last, first - 1, -1):
        yield from reversed(view.get(MEMBERS, page_key(story, page)) or [])


def document_keys(view: View, story: str, limit: int | None = None) -> list[str]:
    """The keys in `DOCUMENTS` of a story's retained documents, as filed; with a limit, the latest."""
    return list(islice(_latest_keys(view, story), limit))[::-1]


def documents_of(view: View, story: str, limit: int | None = None) -> list[Retained]:
    """A story's retained documents, in event time; with a limit, those filed last."""
    rows = view.many(DOCUMENTS, document_keys(view, story, limit)).values()
    return sorted(rows, key=lambda row: row.document.time)


def latest_articles(view: View, story: str, limit: int) -> list[dict[str, Any]]:
    """The articles last filed in a story, reprints too, in event time.

    Fields: `source`, `id`, `title` (or else the first sentence), `url`, `published_at`, `duplicate_of`.
    """
    keys, found = _latest_keys(view, story), list[str]()
    while len(found) < limit and (chunk := list(islice(keys, READ_CHUNK))):
        found += [key for key, card in view.many(CARDS, chunk).items() if card.kind == "article"]
    rows = view.many(DOCUMENTS, found[:limit][::-1]).values()
    return [_article(row) for row in sorted(rows, key=lambda row: row.document.time)]


def stories(
    view: View,
    limit: int | None = None,
    order: Order = "activity",
    *,
    offset: int = 0,
    since: int | None = None,
    min_articles: int = 0,
) -> list[dict[str, Any]]:
    """Retained stories, those with the latest document or the most articles first.

    `since` (Unix seconds) keeps those with a document from then on. The rows are those of `story`.
    """
    listed = [
        (_ORDERS[order](entry), name)
        for _, entries in view.rows(LISTING)
        for name, entry in entries.items()
        if entry.articles >= min_articles and (since is None or entry.last >= since)
    ]
    return stories_by_id(view, [name for _, name in sorted(listed, reverse=True)[offset:][:limit]])


def stories_by_id(view: View, story_ids: Iterable[str]) -> list[dict[str, Any]]:
    """The rows of those of these stories that are retained under that very id, in the order given."""
    return [_row(row) for row in view.many(STORIES, list(story_ids)).values()]


def story(view: View, story_id: str) -> dict[str, Any] | None:
    """One story, by its id or that of a story merged into it.

    Fields: `id`, `title`, `title_from` (the document; null if a user named it), `subject`, `entities`,
    `first_at`, `last_at`, `articles` (reprints left out), `reprints`, `tweets` (reposts too), `reposts`,
    `sources` (each `source` and `articles`, the busiest first), `voices` (independent publishers), `pinned`.
    """
    return next(iter(stories_by_id(view, [resolve(view, story_id)])), None)


def _article(row: Retained) -> dict[str, Any]:
    document = row.document
    return {
        "source": document.ref.source,
        "id": document.ref.id,
        "title": next((sentence.text for sentence in (document.title, *document.sentences) if sentence), ""),
        "url": document.url,
        "published_at": iso_time(document.time),
        "duplicate_of": row.duplicate_of,
    }


def _row(story: Story) -> dict[str, Any]:
    sources = sorted(story.sources.items(), key=lambda entry: (-entry[1].articles, entry[0]))
    return {
        "id": story.id,
        "title": story.title,
        "title_from": story.title_from,
        "subject": story.subject,
        "entities": key_entities(story),
        "first_at": iso_time(story.first),
        "last_at": iso_time(story.last),
        "articles": story.articles,
        "reprints": story.reprints,
        "tweets": story.tweets,
        "reposts": story.reposts,
        "sources": [{"source": source, "articles": outlet.articles} for source, outlet in sources],
        "voices": story.voices,
        "pinned": story.pinned,
    }
