"""What the API's documentation says of the records that may be posted. Intake does the checking."""

from typing import Any

from agents.core.corrections import Correction
from agents.core.inputs import Feedback, Watch
from newsloom.web.routes import schema_of


def _texts(names: str, *required: str) -> dict[str, Any]:
    properties = {name: {"type": "string"} for name in names.split()}
    return {"type": "object", "properties": properties, "required": list(required)}


def _body(schema: dict[str, Any], **example: object) -> dict[str, Any]:
    return {"schema": {"anyOf": [schema, {"type": "array", "items": schema}]}, "example": example}


BODIES = {
    "articles": (
        "An article needs a `text` or a `title`. Sending one again changes nothing, unless it was edited.",
        _body(
            _texts("text title id source published_at url lang story"),
            id="example-1",
            source="Example Wire",
            title="Ferry service to a fictional island resumes",
            text="The ferry to Orrin Island sailed again on Monday, after three weeks of repairs.",
        ),
    ),
    "tweets": (
        "A tweet, in these fields or as X, Mastodon or Bluesky gives it.",
        _body(
            _texts("text id source published_at url lang story subject repost_of reply_to", "text"),
            source="@example",
            text="The Orrin Island ferry is back at last!",
        ),
    ),
    "references": (
        "What is already known of a subject.",
        _body(
            _texts("subject text lang", "subject", "text"),
            subject="Orrin Island",
            text="Orrin Island is a fictional island with one ferry.",
        ),
    ),
    "watches": (
        "A standing query. An id that exists is replaced, and a null `query` removes it.",
        _body(schema_of(Watch), id="ferry", query='"Orrin Island" AND ferry'),
    ),
    "feedback": (
        "Marks a document, or its `sentence`, relevant or novel or not, or gives a tweet's sentiment.",
        _body(
            schema_of(Feedback),
            document={"source": "Example Wire", "id": "example-1"},
            label="novel",
            value=False,
        ),
    ),
    "corrections": (
        "Forgets, moves, merges, renames, mutes, corrects the graph, or adds and removes feeds.",
        _body(schema_of(Correction), action="mute", what="source", name="Example Wire", hours=1),
    ),
}
