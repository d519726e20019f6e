"""From the bytes on an input topic to a checked record."""

import json

from agents.intake.fields import TOPICS, Row, as_name, as_text, kind_of, usual_fields
from agents.intake.instructions import correction_of, feedback_of, watch_of
from agents.intake.posts import language_of, post_of
from agents.intake.shapes import looks_private, unpack
from agents.intake.shapes.items import Faulty, Item
from agents.records.corrections import Correction
from agents.records.inputs import Feedback, Post, Reference, Watch
from stream.errors import Rejection

Valid = Post | Reference | Watch | Feedback | Correction

MAX_INPUT_BYTES = 1_000_000  # leaves room for a key and headers within Kafka's default limit
MAX_NESTING = 32
_TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes NaN for a missing value
_KINDS = {topic: kind for kind, topic in TOPICS.items()}
_TEXTS = ("article", "tweet", "reference")


def validate(topic: str, value: bytes, arrived: int) -> list[Valid]:
    """The records in `value`: one, as a rule, and none for a like or a private post.

    Raises `Rejection` with the reason.
    """
    try:
        row, kind = _decoded(value), _KINDS[topic]
        if kind in _TEXTS:
            return [_text_record(record, kind, arrived) for record in unpack(row)]
        if kind == "watch":
            return [watch_of(row)]
        return [feedback_of(row) if kind == "feedback" else correction_of(row)]
    except Rejection:
        if looks_private(value):
            return []  # a rejected record's bytes are kept
        raise


def _text_record(row: Item, default_kind: str, arrived: int) -> Valid:
    if isinstance(row, Faulty):
        raise Rejection(row.reason)
    fields = usual_fields(row)
    match kind_of(fields, default_kind):
        case "article":
            return post_of(fields, "article", arrived)
        case "tweet":
            return post_of(fields, "tweet", arrived)
        case "reference":
            return _reference({**fields, "fetched": row.get("fetched")})
        case "correction" if row.get("action") == "delete_post":
            return correction_of(row)
        case kind:
            raise Rejection(f"a record of kind {kind} belongs on the {TOPICS[kind]} topic")


def _reference(fields: Row) -> Reference:
    subject = fields.get("subject", fields.get("title"))
    if subject is None or "text" not in fields:
        raise Rejection("a reference needs a `subject` and a `text`")
    return Reference(
        subject=as_name(subject, "subject"),
        text=as_text(fields["text"], "text"),
        lang=language_of(fields),
        fetched=fields.get("fetched") is True,
    )


def _decoded(value: bytes) -> Row:
    if len(value) > MAX_INPUT_BYTES:
        raise Rejection(f"it is over the limit of {MAX_INPUT_BYTES:,} bytes a record")
    try:
        text = value.decode("utf-8-sig")
        row = DECODER.decode(text)
    except UnicodeDecodeError as error:
        raise Rejection(f"it is not UTF-8 text (at byte {error.start}); save or send it as UTF-8") from error
    except json.JSONDecodeError as error:
        if text.lstrip().startswith(("{", "[")):
            raise Rejection(f"it is not valid JSON: {error}") from error
        raise Rejection("it is neither a JSON object nor a table's row that fits its header") from error
    except ValueError as error:
        raise Rejection("it has a number of thousands of digits") from error
    except RecursionError as error:
        raise Rejection(_TOO_DEEP) from error
    if not isinstance(row, dict):
        raise Rejection("it must be one JSON object; send each item of a list as a record of its own")
    if value.count(b"{") + value.count(b"[") > MAX_NESTING and _is_too_deep(row):
        raise Rejection(_TOO_DEEP)
    return row


def _is_too_deep(row: Row) -> bool:
    level: list[Row | list[object]] = [row]
    for _ in range(MAX_NESTING):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        level = [item for item in inner if isinstance(item, dict | list)]
    return bool(level)
