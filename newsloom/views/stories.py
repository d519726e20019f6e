"""Stories and their documents, before the other analyses add their fields."""

from typing import Any

from agents.stories.tables import DOCUMENTS, STORIES, Retained
from stream.view import View


def retained(view: View) -> dict[str, Retained]:
    return dict(view.rows(DOCUMENTS))


def documents_of(view: View, story: str) -> list[Retained]:
    """A story's retained documents, in event time."""
    rows = (row for _, row in view.rows(DOCUMENTS) if row.story == story)
    return sorted(rows, key=lambda row: row.document.time)


def stories(view: View) -> list[dict[str, Any]]:
    """Every retained story, the most recently active first."""
    return [
        {"id": row.id, "title": row.title, "articles": row.articles, "tweets": 0}
        for _, row in view.rows(STORIES)
    ][::-1]


def story(view: View, story_id: str) -> dict[str, Any] | None:
    """One story, by its id or that of a story merged into it."""
    return next((row for row in stories(view) if row["id"] == story_id), None)
