"""Stores and publishes the records that agents rejected."""

import json
from collections.abc import Iterator
from contextlib import suppress

from msgspec import structs

from agents.alerts.tables import FORGOTTEN, NOTICES, REJECTED
from agents.core import topics
from agents.core.events import DeleteNotice, Forgotten
from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.mentions import IndexedRows, mentions_of, target_of
from agents.core.settings import CommonConfig
from agents.intake.fields import usual_fields
from agents.intake.posts import reference_of
from agents.intake.privacy import looks_private
from agents.intake.shapes import unpack
from agents.intake.shapes.items import Faulty
from stream.agent import Agent, Context
from stream.errors import Rejection
from stream.topics import Rejected

_INPUTS = frozenset(topic.name for topic in topics.INPUTS)


class RejectionsAgent(Agent[Rejected | Forgotten | DeleteNotice]):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._context = context
        self._rows = IndexedRows(context, REJECTED, lambda _, row: _mentions(row), config.retain_rejected)
        self._forgotten = context.table(FORGOTTEN, config.retain_articles)
        self._notices = context.table(NOTICES, config.retain_articles)

    def process(self, record: Rejected | Forgotten | DeleteNotice) -> None:
        if isinstance(record, Rejected):
            self._keep(record)
            return
        arrived = self._context.message.arrived
        if isinstance(record, Forgotten):
            self._forgotten[stable_id(record.what.source, record.what.id)] = arrived
        else:
            self._notices[stable_id(target_of(record.what))] = arrived
        for key in self._rows.mentioning(record.what):
            del self._rows[key]

    def _keep(self, record: Rejected) -> None:
        if any(record.arrived <= asked for asked in self._removals_of(record)):
            return  # on a rebuild, the takedown may come before the record
        if record.topic in _INPUTS and looks_private(record.bytes):
            record = structs.replace(record, bytes=b"")  # intake crashed, and so could not leave it out
        self._rows[record.id] = record
        if not self._context.message.replayed:
            self._context.emit(topics.REJECTED, record, record.id)

    def _removals_of(self, record: Rejected) -> Iterator[float]:
        for document, post in _documents(record):
            yield from (self._forgotten.get(stable_id(document.source, id), -1) for id in (document.id, None))
            yield from (self._notices.get(stable_id(name), -1) for name in mentions_of(document, post))


def _mentions(rejected: Rejected) -> list[str]:
    return [name for document, post in _documents(rejected) for name in mentions_of(document, post)]


def _documents(rejected: Rejected) -> list[tuple[DocRef, TweetIds | None]]:
    """Those whose words it may hold. Bytes too broken to name one cannot be traced."""
    try:
        record = json.loads(rejected.bytes)
        return list(_sent_in(record, rejected.topic) if rejected.topic in _INPUTS else _named_in(record))
    except (ValueError, RecursionError):
        return []


def _sent_in(record: object, topic: str) -> Iterator[tuple[DocRef, TweetIds | None]]:
    if isinstance(record, list):
        for element in record:
            yield from _sent_in(element, topic)
    for item in unpack(record) if isinstance(record, dict) else ():
        if isinstance(row := item.item if isinstance(item, Faulty) else item, dict):
            fields = usual_fields(row)
            if topic == topics.REFERENCES.name or fields.get("kind") == "reference":
                yield DocRef("reference", str(fields.get("subject", fields.get("title"))).strip()), None
            post = _posted(fields.get("platform_author"), fields.get("repost_of"), fields.get("alias_id"))
            with suppress(Rejection):
                yield reference_of(fields), post if topic == topics.TWEETS.name or "kind" in fields else None


def _named_in(value: object) -> Iterator[tuple[DocRef, TweetIds | None]]:
    if isinstance(value, dict) and value.keys() == {"source", "id"}:
        yield DocRef(str(value["source"]), str(value["id"])), None
    elif isinstance(value, dict | list):
        if isinstance(value, dict) and value.get("kind") == "tweet":
            post = _posted(value.get("author"), value.get("repost_of"), value.get("alias"))
            yield from ((document, post) for document, _ in _named_in(value.get("ref")))
        for part in value.values() if isinstance(value, dict) else value:
            yield from _named_in(part)


def _posted(*ids: object) -> TweetIds:
    return TweetIds(*(None if id is None else str(id) for id in ids))
