"""Each topic's reference: the user's own if there is one, or else the one fetched."""

from collections import OrderedDict
from collections.abc import Callable

from agents.core.events import ReferenceAdded
from agents.core.identity import subject_key
from agents.core.storage import Storage, TableRows
from agents.depth import tables
from agents.depth.records import FEATURES
from agents.depth.reference_index import ReferenceIndex
from agents.depth.tables import Page, topic_of, withdrawal_key
from stream.errors import Rejection

MAX_PAGE_SENTENCES = 2_000
INDEXED_PAGES = 64


class References:
    def __init__(self, storage: Storage, on_removal: Callable[[str], None]) -> None:
        """`on_removal` is called with the topic of each page that is evicted or withdrawn."""
        self._on_removal, self._indexed = on_removal, OrderedDict[str, ReferenceIndex]()
        self._owns, self._given = storage.context.owns, storage.table(tables.PAGES)
        self._arrivals, self._withdrawn = storage.table(tables.ARRIVALS), storage.table(tables.WITHDRAWN)
        self._fetched = storage.table(tables.FETCHED, lambda topic, *_: self._removed(topic))
        self._language_rows = storage.table(tables.LANGUAGES)

    def get(self, topic: str) -> ReferenceIndex | None:
        if topic not in self._indexed:
            if not (page := self._given.get(topic) or self._fetched.get(topic)):
                return None
            self._indexed[topic] = ReferenceIndex(page.subject, page.lang, page.sentences)
            if len(self._indexed) > INDEXED_PAGES:
                self._indexed.popitem(last=False)
        self._indexed.move_to_end(topic)
        return self._indexed[topic]

    def put(self, topic: str, event: ReferenceAdded) -> ReferenceIndex | None:
        """Store a page and give its index, or give None if that changes nothing."""
        sentences = FEATURES.required(event.document).sentences[:MAX_PAGE_SENTENCES]
        page = Page(subject=event.subject, lang=event.lang, sentences=sentences)
        pages, arrived = self._fetched if event.fetched else self._given, event.document.arrived
        withdrawn = self._withdrawn.get(withdrawal_key(event.subject))
        if event.fetched and (topic in self._given or withdrawn is not None):
            return None
        # After erasure has rewritten the Kafka topic, a rebuild may meet an old version after a new one.
        if arrived < max(withdrawn or 0, self._arrivals.get(topic, 0) if topic in pages else 0):
            return None
        if not event.fetched and topic not in pages and len(pages) >= tables.MAX_PAGES:
            raise Rejection(
                f"its partition holds {tables.MAX_PAGES:,} references already; withdraw some with "
                "`newsloom forget --source reference --id SUBJECT`, then resend this one"
            )
        self._arrivals[topic] = arrived
        if pages.get(topic) == page:
            return None
        self._indexed.pop(topic, None)
        self._fetched.pop(topic, None)
        self._languages()[page.lang] = True
        pages[topic] = page
        return self.get(topic)

    def forget(self, subject: str | None, asked: float = 0) -> None:
        """Withdraw a subject's pages in every language, or all pages if `subject` is None."""
        if subject is not None and self._owns(subject_key(subject)):
            self._withdrawn[withdrawal_key(subject)] = asked
        topics = None if subject is None else [topic_of(subject, lang) for lang in self._languages()]
        for pages in (self._given, self._fetched):
            for topic in pages if topics is None else topics:
                if pages.discard(topic):
                    self._removed(topic)

    def _languages(self) -> TableRows[bool]:
        if not self._language_rows:  # release 0.1.0 stored pages without listing their languages
            for pages in (self._given, self._fetched):
                self._language_rows.update((page.lang, True) for _, page in pages.scan())
        return self._language_rows

    def _removed(self, topic: str) -> None:
        self._indexed.pop(topic, None)
        self._arrivals.pop(topic, None)
        self._on_removal(topic)
