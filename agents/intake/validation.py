"""From the bytes on an input topic to a checked record."""

from dataclasses import dataclass

from agents.core.corrections import Correction
from agents.core.inputs import Feedback, Post, Reference, Watch
from agents.core.raw_json import JSONDecodeError, JsonObject, dumps, loads
from agents.intake.fields import KIND_OF_TOPIC, TOPICS, as_name, as_text, kind_of, usual_fields
from agents.intake.instructions import correction_of, feedback_of, watch_of
from agents.intake.posts import language_of, post_of
from agents.intake.privacy import looks_private, shows_public_post
from agents.intake.shapes import unpack
from agents.intake.shapes.items import NOTICES, Faulty, Item
from agents.intake.size import check_size
from stream.errors import Rejection

Valid = Post | Reference | Watch | Feedback | Correction

MAX_INPUT_BYTES = 1_000_000  # leaves room for a key and headers within Kafka's default limit
MAX_ITEMS = 1_000  # no API that is read gives more than 500 at a time
MAX_NESTING = 32
_TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
_TEXTS = ("article", "tweet", "reference")


@dataclass(frozen=True)
class Part:
    """One of the things in an input record. Most records hold one, and an API's reply holds many."""

    record: Valid | Rejection
    whole: bytes
    item: object = None  # what it was read from, unless that is all of `whole`
    alone: bool = True

    @property
    def value(self) -> bytes:
        """An input record that holds this part and no other post."""
        if self.item is None or (self.alone and not looks_private(self.whole)):
            return self.whole
        return dumps(self.item)


def parts_of(topic: str, value: bytes, arrived: int) -> list[Part]:
    """Split a record into parts, each checked separately. A like or a private post gives none."""
    try:
        row, kind = _decoded(value), KIND_OF_TOPIC[topic]
        if kind in _TEXTS:
            return _text_parts(unpack(row), value, kind, arrived)
        if kind == "watch":
            return [Part(watch_of(row), value)]
        return [Part(feedback_of(row) if kind == "feedback" else correction_of(row), value)]
    except Rejection as rejection:
        if not looks_private(value):
            return [Part(rejection, value)]
        # A rejected record's bytes are kept. Where public posts are lost with it, the reason alone is.
        reason = Rejection(f"{rejection}. It is not kept, since it holds a private post")
        return [Part(reason, b"")] if shows_public_post(value) else []


def validate(topic: str, value: bytes, arrived: int) -> list[Valid]:
    """The records of all the parts. Raises the first `Rejection`."""
    records = []
    for part in parts_of(topic, value, arrived):
        if isinstance(part.record, Rejection):
            raise part.record
        records.append(part.record)
    return records


def _text_parts(items: list[Item], value: bytes, kind: str, arrived: int) -> list[Part]:
    if len(items) > MAX_ITEMS:
        raise Rejection(f"it holds over {MAX_ITEMS:,} items; send each as a record of its own")
    parts, alone = [], len(items) == 1
    for item in items:
        source = item.item if isinstance(item, Faulty) else item
        try:
            parts.append(Part(_text_record(item, kind, arrived), value, source, alone))
        except Rejection as rejection:
            if not looks_private(dumps(source)):
                parts.append(Part(rejection, value, "null" if source is None else source, alone))
    if not alone:
        records = [part.record for part in parts if isinstance(part.record, Post | Reference)]
        check_size(*(f"{r.title} {r.text}" if isinstance(r, Post) else r.text for r in records))
    return parts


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
        case "correction" if row.get("action") in NOTICES:
            return correction_of(row)
        case kind:
            raise Rejection(f"a record of kind {kind} belongs on the {TOPICS[kind]} topic")


def _reference(fields: JsonObject) -> Reference:
    subject = fields.get("subject", fields.get("title"))
    if subject is None or "text" not in fields:
        raise Rejection("a reference needs a `subject` and a `text`")
    return Reference(
        subject=as_name(subject, "subject"),
        text=as_text(fields["text"], "text"),
        lang=language_of(fields),
        fetched=fields.get("fetched") is True,
    )


def _decoded(value: bytes) -> JsonObject:
    if len(value) > MAX_INPUT_BYTES:
        raise Rejection(f"it is over the limit of {MAX_INPUT_BYTES:,} bytes a record")
    try:
        text = value.decode("utf-8-sig")
        row = loads(text)
    except UnicodeDecodeError as error:
        raise Rejection(f"it is not UTF-8 text (at byte {error.start}); save or send it as UTF-8") from error
    except JSONDecodeError as error:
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


def _is_too_deep(row: JsonObject) -> bool:
    level: list[JsonObject | list[object]] = [row]
    for _ in range(MAX_NESTING):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        level = [item for item in inner if isinstance(item, dict | list)]
    return bool(level)
