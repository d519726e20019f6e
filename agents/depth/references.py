"""Each topic's reference: the user's own if there is one, or else the one fetched."""

from collections import OrderedDict
from collections.abc import Callable
from math import inf

from agents.core.events import ReferenceAdded
from agents.core.identity import subject_key
from agents.core.storage import Storage, TableRows
from agents.depth import tables
from agents.depth.records import FEATURES
from agents.depth.reference_index import ReferenceIndex
from agents.depth.shared_pages import SharedPages
from agents.depth.tables import Page, Subject, topic_of, withdrawal_key
from stream.errors import Rejection

MAX_PAGE_SENTENCES = 2_000
INDEXED_PAGES = 64
ALL_PAGES = "all"  # in place of a `withdrawal_key`


class References:
    def __init__(
        self, storage: Storage, subjects: TableRows[Subject], on_removal: Callable[[str], None]
    ) -> None:
        """`on_removal` is called with each topic whose page is evicted or withdrawn."""
        self._subjects, self._shared = subjects, SharedPages(storage, self._shared_removed)
        self._on_removal, self._indexed = on_removal, OrderedDict[str, ReferenceIndex]()
        self._owns, self._given = storage.context.owns, storage.table(tables.PAGES)
        self._arrivals, self._withdrawn = storage.table(tables.ARRIVALS), storage.table(tables.WITHDRAWN)
        self._fetched = storage.table(tables.FETCHED, lambda topic, *_: self._removed(topic))
        self._language_rows = storage.table(tables.LANGUAGES)

    def get(self, topic: str, subject: Subject | None = None) -> ReferenceIndex | None:
        """`subject` is needed only for a topic that has no tweets yet."""
        other = self._other_wording(topic, subject or self._subjects.get(topic))
        topic = other or topic
        if topic not in self._indexed:
            shared = self._shared.rows.get(topic) if other else None
            if not (page := shared.page if shared else self._given.get(topic) or self._fetched.get(topic)):
                return None
            self._indexed[topic] = ReferenceIndex(page.subject, page.lang, page.sentences)
            if len(self._indexed) > INDEXED_PAGES:
                self._indexed.popitem(last=False)
        self._indexed.move_to_end(topic)
        return self._indexed[topic]

    def put(self, event: ReferenceAdded) -> list[str]:
        """Store a page, and give the topics whose reference has changed."""
        sentences = FEATURES.required(event.document).sentences[:MAX_PAGE_SENTENCES]
        page = Page(subject=event.subject, lang=event.lang, sentences=sentences)
        topic, arrived = topic_of(event.subject, event.lang), event.document.arrived
        changed = [topic] if self._owns(subject_key(event.subject)) and self._keep(topic, page, event) else []
        withdrawn = max(self._withdrawn.get(key, -inf) for key in (withdrawal_key(event.subject), ALL_PAGES))
        if not event.fetched and arrived >= withdrawn and self._shared.put(topic, page, arrived):
            self._indexed.pop(topic, None)
            changed += self._served_by(topic)
        return changed

    def _keep(self, topic: str, page: Page, event: ReferenceAdded) -> bool:
        pages, arrived = self._fetched if event.fetched else self._given, event.document.arrived
        withdrawn = self._withdrawn.get(withdrawal_key(event.subject))
        if event.fetched and (topic in self._given or withdrawn is not None):
            return False
        # After erasure has rewritten the Kafka topic, a rebuild may meet an old version after a new one.
        if arrived < max(withdrawn or 0, self._arrivals.get(topic, 0) if topic in pages else 0):
            return False
        if not event.fetched and topic not in pages and len(pages) >= tables.MAX_PAGES:
            raise Rejection(
                f"its partition holds {tables.MAX_PAGES:,} references already; withdraw some with "
                "`newsloom forget --source reference --id SUBJECT`, then resend this one"
            )
        self._arrivals[topic] = arrived
        if pages.get(topic) == page:
            return False
        self._indexed.pop(topic, None)
        self._fetched.pop(topic, None)
        self._languages()[page.lang] = True
        pages[topic] = page
        return True

    def forget(self, subject: str | None, asked: float = 0) -> None:
        """Withdraw a subject's pages in every language, or all pages if `subject` is None."""
        self._withdrawn[ALL_PAGES if subject is None else withdrawal_key(subject)] = asked
        self._shared.forget(subject)
        topics = None if subject is None else [topic_of(subject, lang) for lang in self._languages()]
        for pages in (self._given, self._fetched):
            for topic in pages if topics is None else topics:
                if pages.discard(topic):
                    self._removed(topic)

    def _other_wording(self, topic: str, subject: Subject | None) -> str | None:
        """The topic of the user's page that serves this one, if it has none of its own."""
        found = self._shared.find(subject.name, subject.lang) if subject else None
        return found if found and found != topic and topic not in self._given else None

    def _served_by(self, shared: str) -> list[str]:
        # Only a subject that fits this page is compared with all the others.
        fitting = ((t, s) for t, s in self._subjects.scan() if self._shared.fit(shared, s.name, s.lang))
        return sorted(t for t, subject in fitting if self._other_wording(t, subject) == shared)

    def _shared_removed(self, shared: str) -> None:
        self._indexed.pop(shared, None)
        for topic in self._served_by(shared):
            self._on_removal(topic)

    def _languages(self) -> TableRows[bool]:
        if not self._language_rows:  # release 0.1.0 stored pages without listing their languages
            for pages in (self._given, self._fetched):
                self._language_rows.update((page.lang, True) for _, page in pages.scan())
        return self._language_rows

    def _removed(self, topic: str) -> None:
        self._indexed.pop(topic, None)
        self._arrivals.pop(topic, None)
        self._on_removal(topic)
