"""Each topic's reference: the user's own if there is one, or else the one fetched."""

from collections import OrderedDict
from collections.abc import Callable

from agents.depth.knowledge import Knowledge
from agents.depth.tables import FETCHED, PAGES, Page, topic_of
from agents.records.events import Known
from stream.agent import Context

MAX_PAGES = 5_000  # of each kind
MAX_PAGE_SENTENCES = 2_000
INDEXED_PAGES = 64


class References:
    def __init__(self, context: Context, on_removal: Callable[[str], None]) -> None:
        self._on_removal, self._indexed = on_removal, OrderedDict[str, Knowledge]()
        self._given = context.table(PAGES, MAX_PAGES, self._removed)
        self._fetched = context.table(FETCHED, MAX_PAGES, self._removed)

    def get(self, topic: str) -> Knowledge | None:
        if topic not in self._indexed:
            if not (page := self._given.get(topic) or self._fetched.get(topic)):
                return None
            self._indexed[topic] = Knowledge(page.subject, page.lang, page.sentences)
            if len(self._indexed) > INDEXED_PAGES:
                self._indexed.popitem(last=False)
        self._indexed.move_to_end(topic)
        return self._indexed[topic]

    def put(self, topic: str, event: Known) -> Knowledge | None:
        """None if it changes nothing."""
        assert event.document.readings.depth
        sentences = event.document.readings.depth.sentences[:MAX_PAGE_SENTENCES]
        page = Page(subject=event.subject, lang=event.lang, sentences=sentences)
        pages = self._fetched if event.fetched else self._given
        if pages.get(topic) == page or (event.fetched and topic in self._given):
            return None
        self._indexed.pop(topic, None)
        self._fetched.pop(topic, None)
        pages[topic] = page
        return self.get(topic)

    def forget(self, subject: str | None, asked: float = 0) -> None:
        """In every language; None forgets them all."""
        for pages in (self._given, self._fetched):
            for topic, page in pages.scan():
                if subject is None or topic == topic_of(subject, page.lang):
                    self._removed(topic, pages.pop(topic))

    def _removed(self, topic: str, page: Page) -> None:
        self._indexed.pop(topic, None)
        self._on_removal(topic)
