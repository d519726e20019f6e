"""Watches, what they have found, and what one would have found."""

from collections.abc import Iterator
from typing import Any

from agents.novelty.tables import Thread
from agents.records.identity import iso_time
from agents.stories.tables import DOCUMENTS, WATCHES
from agents.watches.query import matching
from agents.watches.records import StandingQuery
from newsloom.views.novelty import summary_of, watch_thread_of
from stream.view import View

Row = dict[str, Any]


def watches(view: View) -> list[Row]:
    """`id`, `query`, `articles` (matched since it was added, duplicates left out) and `last_at`."""
    return [_row(query, watch_thread_of(view, query.id)[1]) for _, query in view.rows(WATCHES)]


def watch(view: View, watch_id: str) -> Row | None:
    """As in `watches`, with its `summary`, whose lines are like a story's."""
    if not (query := view.get(WATCHES, watch_id)):
        return None
    _, thread = watch_thread_of(view, watch_id)
    return _row(query, thread) | {"summary": summary_of(thread)}


def preview(view: View, query: StandingQuery) -> Iterator[Row]:
    """The retained articles that a watch would have followed, the oldest first. It reads them all.

    Each has `source`, `id`, `published_at`, `title`, `url` and `story`.
    """
    for _, row in view.rows(DOCUMENTS):
        document = row.document
        if document.kind == "article" and not row.duplicate_of and matching([query], document):
            yield {
                "source": document.ref.source,
                "id": document.ref.id,
                "published_at": iso_time(document.time),
                "title": (document.title or document.sentences[0]).text,
                "url": document.url,
                "story": row.story,
            }


def _row(query: StandingQuery, thread: Thread | None) -> Row:
    articles = thread.articles if thread else 0
    last = iso_time(thread.latest) if thread and articles else None
    return {"id": query.id, "query": query.query, "articles": articles, "last_at": last}
