"""Reads a watch's query, and finds the watches that a document matches."""

from collections.abc import Callable, Iterable

from agents.parsed import Parsed, Span
from agents.records.documents import Document
from agents.watches.records import StandingQuery


def compile_query(watch_id: str, query: str, parse: Callable[[str], Parsed]) -> StandingQuery:
    """Runs in intake. Raises `Rejection` for a query that cannot be read."""
    parsed = parse(query)
    return StandingQuery(id=watch_id, query=query, terms=parsed.terms(Span(0, len(parsed.words))))


def matching(watches: Iterable[StandingQuery], document: Document) -> list[StandingQuery]:
    """Runs in stories, on every document."""
    return [
        watch
        for watch in watches
        if set(watch.terms) <= {term for sentence in document.sentences for term in sentence.terms}
    ]
