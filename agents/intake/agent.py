"""The intake agent: validates, cleans and parses each input record, and sends the result to stories."""

from collections import deque
from collections.abc import Sequence
from functools import partial

from agents.core.analysis import Extractor
from agents.core.events import Accepted, Corrected, FeedbackGiven, ReferenceAdded, WatchSet
from agents.core.identity import DocRef
from agents.core.inputs import Feedback, Post, Reference, Watch
from agents.core.topics import ACCEPTED
from agents.intake.cleaning import clean
from agents.intake.config import IntakeConfig
from agents.intake.copies import parse_once
from agents.intake.documents import Extraction, document_of, extract_all
from agents.intake.parsing import parse_phrase, parse_posts
from agents.intake.privacy import looks_private
from agents.intake.validation import Part, Valid, parts_of
from agents.text.query.matching import compile_watch
from agents.text.query.upgrade import compile_old_watch
from stream.agent import Agent, Context
from stream.errors import Rejection
from stream.topics import Message

Prepared = Valid | Extraction | Rejection
# Features are extracted from this much text at a time. Later stages can run only between such groups.
GROUP_CHARACTERS = 20_000


class IntakeAgent(Agent[bytes]):
    def __init__(self, context: Context, config: IntakeConfig, extractors: Sequence[Extractor]) -> None:
        self._context, self._config, self._extractors = context, config, extractors
        self._prepared: dict[int, list[tuple[Part, Prepared]]] = {}
        self._waiting: deque[Extraction] = deque()

    def prepare(self, messages: Sequence[Message]) -> None:
        """Validate each record, then parse all their texts together, which is far faster than singly."""
        cleaned = {
            id(m): [(part, _cleaned(part.record)) for part in parts_of(m.topic, m.value, int(m.arrived))]
            for m in messages
        }
        posts = [record for parts in cleaned.values() for _, record in parts if isinstance(record, Post)]
        parses = iter(parse_once(posts, self._config))
        self._prepared = {
            key: [(part, next(parses) if isinstance(record, Post) else record) for part, record in parts]
            for key, parts in cleaned.items()
        }
        self._waiting.clear()
        for message in messages:
            for _, prepared in self._prepared[id(message)]:
                if isinstance(prepared, Extraction):
                    prepared.arrived = message.arrived
                    self._waiting.append(prepared)

    def process(self, record: bytes) -> None:
        parts, faults = self._prepared.pop(id(self._context.message)), []
        for part, prepared in parts:
            try:
                accepted = self._accept(prepared, part)
            except Rejection as rejection:
                faults.append((part, rejection))
            else:
                self._context.emit(ACCEPTED, accepted)
        if faults and len(faults) == len(parts) and not looks_private(record):
            raise faults[0][1]
        for part, fault in faults:
            self._report(part, "intake", str(fault))

    def _report(self, part: Part, agent: str, reason: str) -> None:
        self._context.report(agent, reason, b"" if looks_private(value := part.value) else value)

    def _accept(self, record: Prepared, part: Part) -> Accepted:
        arrived = self._context.message.arrived
        match record:
            case Rejection():
                raise record
            case Extraction():
                while record.document is None:
                    self._extract_next_group()
                return record.result(partial(self._report, part))
            case Reference():
                return self._reference_added(record, arrived)
            case Watch(id=name, query=None):
                return WatchSet(name, None)
            case Watch(id=name):
                parse = partial(parse_phrase, config=self._config)
                # Today's client always gives `alert_on`, and may publish before any worker has upgraded.
                is_old = self._context.message.before_upgrade and b'"alert_on"' not in part.whole
                return WatchSet(name, (compile_old_watch if is_old else compile_watch)(record, parse))
            case Feedback():
                return FeedbackGiven(record)
        assert not isinstance(record, Post | Watch)
        return Corrected(record, arrived)

    def _extract_next_group(self) -> None:
        group, size = [], 0
        while self._waiting and size < GROUP_CHARACTERS:
            group.append(self._waiting.popleft())
            size += len(group[-1].parsed.body.text)
        extract_all(group, self._config, self._extractors)

    def _reference_added(self, reference: Reference, arrived: float) -> ReferenceAdded:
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
        document = document_of(parsed, arrived, self._config, self._extractors)
        return ReferenceAdded(
            subject=reference.subject, lang=document.lang, document=document, fetched=reference.fetched
        )


def _cleaned(record: Valid | Rejection) -> Valid | Rejection:
    try:
        return clean(record) if isinstance(record, Post) else record
    except Rejection as rejection:
        return rejection
