"""Each topic's reference: the user's own if there is one, or else the one fetched."""

from collections import OrderedDict
from collections.abc import Callable

from agents.core.events import ReferenceAdded
from agents.core.identity import stable_id
from agents.core.tables import Table
from agents.depth.knowledge import Knowledge
from agents.depth.records import FEATURES
from agents.depth.tables import FETCHED, PAGES, Page, subject_key, topic_of
from stream.agent import Context
from stream.errors import Rejection

MAX_PAGES = 5_000  # of each kind; fetched ones are evicted, and a user's own never are
MAX_PAGE_SENTENCES = 2_000
INDEXED_PAGES = 64
MAX_WITHDRAWN = 100_000

ARRIVALS: Table[float] = Table("depth.page-arrivals", float)  # of each topic's page
# When each subject's reference was withdrawn. No page is fetched for it again.
WITHDRAWN: Table[float] = Table("depth.withdrawn", float)


def withdrawal_key(subject: str) -> str:
    return stable_id(subject_key(subject))


class References:
    def __init__(self, context: Context, on_removal: Callable[[str], None]) -> None:
        self._on_removal, self._indexed = on_removal, OrderedDict[str, Knowledge]()
        self._owns, self._given = context.owns, context.table(PAGES)
        self._arrivals, self._withdrawn = context.table(ARRIVALS), context.table(WITHDRAWN, MAX_WITHDRAWN)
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

    def put(self, topic: str, event: ReferenceAdded) -> Knowledge | None:
        """None if it changes nothing."""
        sentences = FEATURES.required(event.document).sentences[:MAX_PAGE_SENTENCES]
        page = Page(subject=event.subject, lang=event.lang, sentences=sentences)
        pages, arrived = self._fetched if event.fetched else self._given, event.document.arrived
        withdrawn = self._withdrawn.get(withdrawal_key(event.subject))
        if event.fetched and (topic in self._given or withdrawn is not None):
            return None
        # After its topic has been rewritten, a rebuild may meet an older version after a newer one.
        if arrived < max(withdrawn or 0, self._arrivals.get(topic, 0) if topic in pages else 0):
            return None
        if not event.fetched and topic not in pages and len(pages) >= MAX_PAGES:
            raise Rejection(
                f"its partition holds {MAX_PAGES:,} references already; withdraw some with "
                "`newsloom forget --source reference --id SUBJECT`, then resend this one"
            )
        self._arrivals[topic] = arrived
        if pages.get(topic) == page:
            return None
        self._indexed.pop(topic, None)
        self._fetched.pop(topic, None)
        pages[topic] = page
        return self.get(topic)

    def forget(self, subject: str | None, asked: float = 0) -> None:
        """In every language; None forgets them all."""
        if subject is not None and self._owns(subject_key(subject)):
            self._withdrawn[withdrawal_key(subject)] = asked
        for pages in (self._given, self._fetched):
            for topic, page in pages.scan():
                if subject is None or topic == topic_of(subject, page.lang):
                    self._removed(topic, pages.pop(topic))

    def _removed(self, topic: str, page: Page) -> None:
        self._indexed.pop(topic, None)
        self._arrivals.pop(topic, None)
        self._on_removal(topic)
