from typing import Any

from stream.view import View


def add_to_documents(view: View, documents: dict[str, dict[str, Any]]) -> None:
    """Add this analysis's fields to exported documents, which are keyed by `DocRef.key`."""


def add_to_stories(view: View, stories: dict[str, dict[str, Any]], *, detailed: bool) -> None:
    """Add this analysis's fields to stories, keyed by id. `detailed` is for one story's own page."""
