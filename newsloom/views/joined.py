"""Documents and stories with every analysis's fields."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from agents.records.identity import iso_time
from agents.stories.tables import DOCUMENTS, Retained
from newsloom.views import chains, credibility, depth, novelty, opinion, polarization, stories
from stream.tables import READ_CHUNK
from stream.view import View

Row = dict[str, Any]
_ANALYSES = (novelty, chains, credibility, polarization, opinion, depth)


def documents(view: View, retained: Iterable[Retained] | None = None) -> Iterator[Row]:
    """Rows of `documents.jsonl`: for the documents given, or else for all."""
    rows = iter(retained) if retained is not None else (row for _, row in view.rows(DOCUMENTS))
    while chunk := list(islice(rows, READ_CHUNK)):
        joined = {row.document.ref.key: _document(row) for row in chunk}
        for analysis in _ANALYSES:
            analysis.add_to_documents(view, joined)
        for row in joined.values():
            del row["retained"]
            yield row


def with_analyses(view: View, rows: Iterable[Row], *, detailed: bool = False) -> list[Row]:
    """Rows of `stories.jsonl`, from those of `views.stories`."""
    joined = {row["id"]: row for row in rows}
    for analysis in _ANALYSES:
        analysis.add_to_stories(view, joined, detailed=detailed)
    return list(joined.values())


def story(view: View, story_id: str) -> Row | None:
    """All that is known of one story."""
    row = stories.story(view, story_id)
    return row and with_analyses(view, [row], detailed=True)[0]


def _document(row: Retained) -> Row:
    document = row.document
    unjudged = dict.fromkeys(("relevance", "relevant", "novelty", "novel"))
    return {
        "retained": row,  # for the analyses, which take their readings from it
        "kind": document.kind,
        "id": document.ref.id,
        "source": document.ref.source,
        "published_at": iso_time(document.time),
        "lang": document.lang,
        "title": document.title and document.title.text,
        "url": document.url,
        "story": row.story,
        "duplicate_of": row.duplicate_of,
        "subject": row.subject,
        "opinion": None,
        "bias": None,
        "attitudes": None,
        "sentences": [
            {"text": s.text, "paragraph": s.paragraph, **unjudged, "opinion": s.opinion, "bias": s.bias}
            for s in document.sentences
        ],
        **(dict.fromkeys(("sentiment", "explanatory", "depth")) if document.kind == "tweet" else {}),
    }
