"""Stores and publishes the records that agents rejected."""

import msgspec

from agents import topics
from agents.alerts.mentions import Mentions
from agents.alerts.tables import FORGOTTEN, REJECTED
from agents.records.events import Forgotten
from agents.records.identity import DocRef, stable_id
from agents.setting import CommonConfig
from stream.agent import Agent, Context
from stream.topics import Rejected


class _Names(msgspec.Struct):
    """The places where a record, as published or as passed between agents, names its document."""

    source: str | None = None
    id: str | int = ""
    ref: DocRef | None = None
    document: "_Names | None" = None

    def documents(self) -> list[DocRef]:
        own = self.ref or (self.source and DocRef(self.source, str(self.id)))
        return ([own] if own else []) + (self.document.documents() if self.document else [])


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
    try:
        return msgspec.json.decode(rejected.bytes, type=_Names).documents()
    except (ValueError, RecursionError):
        return []
