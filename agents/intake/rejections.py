"""Stores and publishes the records that any agent rejected.

It is part of intake, which alone can tell which documents a raw record names, so that they can be forgotten.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from operator import attrgetter

from msgspec import structs

from agents.core import labels, raw_json, topics
from agents.core.corrections import Forget
from agents.core.events import DeleteNotice, Forgotten
from agents.core.identity import REFERENCE_SOURCE, DocRef, TweetIds, stable_id, subject_key
from agents.core.settings import CommonConfig
from agents.core.storage import Storage
from agents.core.tables import Table
from agents.intake.fields import usual_fields
from agents.intake.posts import reference_of
from agents.intake.privacy import looks_private
from agents.intake.shapes import unpack
from agents.intake.shapes.items import Faulty
from stream.agent import Agent, Context
from stream.codec import encode
from stream.errors import Rejection
from stream.topics import Input, Rejected
from stream.view import View

_INPUTS = frozenset(topic.name for topic in topics.INPUTS)
# Stands for the subject of a reference that was cut short before it, so that any withdrawal removes that.
_LOST_SUBJECT = " "


def _quoted(_: str, rejected: Rejected) -> list[str]:
    return [label for document, tweet in _documents(rejected) for label in labels.document(document, tweet)]


REJECTED: Table[Rejected] = Table(
    "rejections.records",
    Rejected,
    0,
    quotes=_quoted,
    keep=attrgetter("retain_rejected"),
    backfill_first=False,
)
# When each request to forget arrived, and when each platform's delete notice did. They are two tables
# because notices come in floods, which would evict users' requests.
_TIMES = partial(Table[float], type=float, keep=attrgetter("retain_articles"), backfill_first=False)
FORGOTTEN, NOTICES = _TIMES("rejections.forgotten"), _TIMES("rejections.notices")


class RejectionsAgent(Agent[Rejected | Forgotten | DeleteNotice]):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._context, self._storage = context, Storage(context, config)
        self._rows = self._storage.table(REJECTED)
        self._forgotten, self._notices = self._storage.table(FORGOTTEN), self._storage.table(NOTICES)

    def process(self, record: Rejected | Forgotten | DeleteNotice) -> None:
        if isinstance(record, Rejected):
            self._keep(record)
            return
        arrived, what = self._context.message.arrived, record.what
        if not isinstance(what, Forget):
            self._notices[stable_id(labels.target(what))] = arrived
            self._storage.forget(what)
            return
        ids = [what.id]
        if what.source == REFERENCE_SOURCE and what.id is not None:
            ids = [subject_key(what.id), _LOST_SUBJECT]
        for id in ids:
            self._forgotten[stable_id(what.source, id)] = arrived
            self._storage.forget(Forget(source=what.source, id=id))

    def _keep(self, record: Rejected) -> None:
        if any(record.arrived <= asked for asked in self._removals_of(record)):
            return  # on a rebuild, the takedown may come before the record
        if _is_private(record):
            record = _emptied(record)  # intake crashed, and so could not leave it out
        if not record.bytes and (stored := self._rows.get(record.id)) and stored.bytes:
            # A write to this table makes the workers erase the text from Redis's files.
            self._forgotten[stable_id("rejected", record.id, None)] = self._context.message.arrived
        self._rows[record.id] = record
        if not self._context.message.replayed:
            self._context.emit(topics.REJECTED, record, record.id)

    def _removals_of(self, record: Rejected) -> Iterator[float]:
        for document, tweet in _documents(record):
            yield from (self._forgotten.get(stable_id(document.source, id), -1) for id in (document.id, None))
            yield from (self._notices.get(stable_id(name), -1) for name in labels.document(document, tweet))


def emptied_private_records(view: View) -> list[Input]:
    """Records that overwrite the private posts which release 0.1.0 stored as rejected."""
    private = (record for _, record in view.rows(REJECTED) if _is_private(record))
    return [Input(topics.DEAD_LETTERS.name, encode(_emptied(record))) for record in private]


def _is_private(record: Rejected) -> bool:
    return record.topic in _INPUTS and looks_private(record.bytes)


def _emptied(record: Rejected) -> Rejected:
    return structs.replace(record, bytes=b"")


def _documents(rejected: Rejected) -> list[tuple[DocRef, TweetIds | None]]:
    """The documents whose words a rejected record may hold. There are none if it is not JSON."""
    try:
        cut = rejected.size > len(rejected.bytes)
        record = _parse_start(rejected.bytes) if cut else raw_json.loads(rejected.bytes)
        found = [*(_sent_in(record, rejected.topic, cut) if rejected.topic in _INPUTS else _named_in(record))]
    except (ValueError, RecursionError):
        return []
    return [(_with_subject_key(document), tweet) for document, tweet in found]


def _parse_start(data: bytes) -> object:
    """Parse JSON that was cut short, as the bytes of a very long record are."""
    from pydantic_core import from_json

    return from_json(data.decode(errors="ignore"), allow_partial=True)


def _with_subject_key(document: DocRef) -> DocRef:
    is_reference = document.source == REFERENCE_SOURCE and document.id != _LOST_SUBJECT
    return DocRef(document.source, subject_key(document.id)) if is_reference else document


def _sent_in(record: object, topic: str, cut: bool) -> Iterator[tuple[DocRef, TweetIds | None]]:
    if isinstance(record, list):
        for element in record:
            yield from _sent_in(element, topic, cut)
    for item in unpack(record) if isinstance(record, dict) else ():
        if isinstance(row := item.item if isinstance(item, Faulty) else item, dict):
            fields = usual_fields(row)
            if topic == topics.REFERENCES.name or fields.get("kind") == "reference":
                subject = fields.get("subject", fields.get("title", _LOST_SUBJECT if cut else ""))
                yield DocRef(REFERENCE_SOURCE, str(subject)), None
            tweet = _tweet_ids(fields.get("platform_author"), fields.get("repost_of"), fields.get("alias_id"))
            with suppress(Rejection):
                yield reference_of(fields), tweet if topic == topics.TWEETS.name or "kind" in fields else None


def _named_in(value: object) -> Iterator[tuple[DocRef, TweetIds | None]]:
    if isinstance(value, dict) and value.keys() == {"source", "id"}:
        yield DocRef(str(value["source"]), str(value["id"])), None
    elif isinstance(value, dict | list):
        if isinstance(value, dict) and value.get("kind") == "tweet":
            tweet = _tweet_ids(value.get("author"), value.get("repost_of"), value.get("alias"))
            yield from ((document, tweet) for document, _ in _named_in(value.get("ref")))
        for part in value.values() if isinstance(value, dict) else value:
            yield from _named_in(part)


def _tweet_ids(*ids: object) -> TweetIds:
    return TweetIds(*(None if id is None else str(id) for id in ids))
