"""Turns the rows that were read into records to send."""

import textwrap
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from agents.core.inputs import Post
from agents.core.raw_json import JsonObject, dumps
from agents.core.topics import ARTICLES
from agents.intake.fields import TOPICS, columns_of, kind_of, usual_fields
from agents.intake.privacy import looks_private
from agents.intake.shapes import unpack
from agents.intake.shapes.items import Faulty
from agents.intake.validation import MAX_INPUT_BYTES, Valid, validate
from newsloom.readers.files import Unreadable
from newsloom.readers.identities import Identities
from stream.errors import Rejection
from stream.topics import Input


@dataclass(frozen=True)
class Defaults:
    """How to read rows, and the values for those that do not give their own."""

    kind: str = "article"
    date_order: str | None = None
    backfill: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)  # the column that the user names for a field


@dataclass(frozen=True)
class Checked:
    """A record to send, with the result of validating it as intake will."""

    input: Input
    valid: list[Valid] = field(default_factory=list)
    reason: str | None = None  # why it will be rejected


def records_of(
    row: JsonObject | Unreadable, sender: str, defaults: Defaults, identities: Identities | None = None
) -> Iterator[Checked]:
    """Make a row's records. An unreadable row is sent unchanged, so that it is kept as rejected."""
    for entry in entries_of(row):
        if not isinstance(entry, Unreadable):
            yield from _checked(identities.of_row(entry) if identities else entry, sender, defaults)
        elif not entry.private:
            yield from _refused(ARTICLES.name, entry.bytes, sender, entry.reason)


def entries_of(row: JsonObject | Unreadable) -> list[JsonObject | Unreadable]:
    """A row itself, or each item of an API's reply."""
    if isinstance(row, Unreadable):
        return [row]
    return [
        Unreadable(dumps(item.item).decode(), item.reason) if isinstance(item, Faulty) else item
        for item in unpack(row)
    ]


def listed(names: Iterable[str]) -> str:
    return textwrap.shorten(", ".join(name[:60] for name in names), 1000, placeholder=" …")


def _checked(record: JsonObject, sender: str, defaults: Defaults) -> Iterator[Checked]:
    topic = ARTICLES.name
    try:
        kind = kind_of(usual_fields(record), defaults.kind)
        if kind in ("article", "tweet"):
            if defaults.date_order and not record.get("date_order"):
                record["date_order"] = defaults.date_order
            if defaults.backfill:
                record["backfill"] = True
        topic, value = TOPICS[kind], dumps(record)
        valid = validate(topic, value, int(time.time()))
    except Rejection as rejection:
        reason = str(rejection)
        if reason.startswith("it has no `text`") and (unknown := [k for k in record if not columns_of((k,))]):
            reason += f". It has {listed(unknown)}; name the one with the text, as in --field text=NAME"
        yield from _refused(topic, dumps(record), sender, reason)
        return
    if valid:
        key = valid[0].ref.key if isinstance(valid[0], Post) else ""
        yield Checked(Input(topic, value, key, sender), valid)


def _refused(topic: str, value: bytes, sender: str, reason: str) -> Iterator[Checked]:
    if not looks_private(value):
        # Cut so that Kafka takes it, and intake still finds it over the limit.
        yield Checked(Input(topic, value[: MAX_INPUT_BYTES + 1], sender=sender), reason=reason)
