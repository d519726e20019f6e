"""Accepts or rejects each input record, and hands stories what it read."""

from collections.abc import Sequence
from functools import partial

from agents.config import Config
from agents.intake.cleaning import clean
from agents.intake.documents import document_of
from agents.intake.parsing import parse_each, parse_phrase, parse_posts
from agents.intake.validation import Valid, validate
from agents.parsed import ParsedPost
from agents.records.events import Accepted, Corrected, FeedbackGiven, Known, WatchSet
from agents.records.identity import DocRef
from agents.records.inputs import Feedback, Post, Reference, Watch
from agents.topics import ACCEPTED
from agents.watches.query import compile_query
from stream.agent import Agent, Context
from stream.errors import Rejection
from stream.topics import Message


class IntakeAgent(Agent[bytes]):
    def __init__(self, context: Context, config: Config) -> None:
        self._context, self._config = context, config
        self._prepared: dict[int, list[Valid | ParsedPost | Rejection]] = {}

    def prepare(self, messages: Sequence[Message]) -> None:
        """Validate each record, then parse all their texts together, which is far faster than singly."""
        self._prepared = {}
        valid: dict[int, list[Valid]] = {}
        for message in messages:
            try:
                records = validate(message.topic, message.value, int(message.arrived))
                valid[id(message)] = [clean(r) if isinstance(r, Post) else r for r in records]
            except Rejection as rejection:
                self._prepared[id(message)] = [rejection]
        posts = [record for records in valid.values() for record in records if isinstance(record, Post)]
        parses = iter(parse_each(posts, self._config) if posts else ())
        for key, records in valid.items():
            self._prepared[key] = [next(parses) if isinstance(r, Post) else r for r in records]

    def process(self, record: bytes) -> None:
        prepared = self._prepared.pop(id(self._context.message))
        for accepted in [self._accept(item) for item in prepared]:
            self._context.emit(ACCEPTED, accepted)

    def _accept(self, record: Valid | ParsedPost | Rejection) -> Accepted:
        arrived = self._context.message.arrived
        match record:
            case Rejection():
                raise record
            case ParsedPost():
                return document_of(record, arrived, self._config)
            case Reference():
                return self._known(record, arrived)
            case Watch(id=name, query=None):
                return WatchSet(name, None)
            case Watch(id=name, query=str(query)):
                return WatchSet(name, compile_query(name, query, partial(parse_phrase, config=self._config)))
            case Feedback():
                return FeedbackGiven(record)
        assert not isinstance(record, Post | Watch)
        return Corrected(record, arrived)

    def _known(self, reference: Reference, arrived: float) -> Known:
        page = Post(
            kind="article",
            ref=DocRef("reference", reference.subject),
            time=int(arrived),
            text=reference.text,
            lang=reference.lang,
            subject=reference.subject,
        )
        [parsed] = parse_posts([clean(page)], self._config)
        parsed.reference = True
        document = document_of(parsed, arrived, self._config)
        return Known(
            subject=reference.subject, lang=document.lang, document=document, fetched=reference.fetched
        )
