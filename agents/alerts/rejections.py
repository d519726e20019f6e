"""Stores and publishes the records that agents rejected."""

import json
from collections.abc import Iterator

from agents import topics
from agents.alerts.mentions import Mentions
from agents.alerts.tables import FORGOTTEN, REJECTED
from agents.intake.fields import usual_fields
from agents.intake.posts import reference_of
from agents.intake.shapes import unpack
from agents.intake.shapes.items import Faulty
from agents.records.events import Forgotten
from agents.records.identity import DocRef, stable_id
from agents.setting import CommonConfig
from stream.agent import Agent, Context
from stream.errors import Rejection
from stream.topics import Rejected


class RejectionsAgent(Agent[Rejected | Forgotten]):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._context, self._mentions = context, Mentions()
        self._rows = context.table(
            REJECTED, config.retain_rejected, lambda key, _: self._mentions.discard(key)
        )
        self._forgotten = context.table(FORGOTTEN, config.retain_articles)
        for key, rejected in self._rows.scan():
            self._mentions.add(key, _documents(rejected))

    def process(self, record: Rejected | Forgotten) -> None:
        if isinstance(record, Forgotten):
            self._forgotten[stable_id(record.what.source, record.what.id)] = self._context.message.arrived
            for key in self._mentions.pop_covered(record.what):
                del self._rows[key]
            return
        documents = _documents(record)
        names = (stable_id(document.source, id) for document in documents for id in (document.id, None))
        if any(record.arrived <= self._forgotten.get(name, -1) for name in names):
            return  # on a rebuild, the takedown may come before the record
        self._mentions.add(record.id, documents)
        self._rows[record.id] = record
        if not self._context.message.replayed:
            self._context.emit(topics.REJECTED, record, record.id)


def _documents(rejected: Rejected) -> list[DocRef]:
    """Those whose words it may hold. Bytes too broken to name one cannot be traced."""
    try:
        record = json.loads(rejected.bytes)
        if rejected.agent != "intake":
            return list(_named_in(record))
        items = unpack(record) if isinstance(record, dict) else []
        rows = (item.item if isinstance(item, Faulty) else item for item in items)
        return [reference_of(usual_fields(row)) for row in rows if isinstance(row, dict)]
    except (ValueError, RecursionError, Rejection):
        return []


def _named_in(value: object) -> Iterator[DocRef]:
    if isinstance(value, dict) and value.keys() == {"source", "id"}:
        yield DocRef(str(value["source"]), str(value["id"]))
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _named_in(part)
