"""The retained documents, and the ways to find them."""

from collections.abc import Iterator

from agents.records.documents import Document
from agents.stories.config import StoriesConfig
from agents.stories.fingerprints import fingerprint
from agents.stories.retention import Retention
from agents.stories.sieves import sieve_of
from agents.stories.tables import CARDS, DOCUMENTS, MEMBERS, PAGES, Card, Retained, page_key
from stream.agent import Context

PAGE_SIZE = 100


class Archive:
    def __init__(self, context: Context, config: StoriesConfig) -> None:
        self._documents, self._cards = context.table(DOCUMENTS), context.table(CARDS)
        self._members, self._pages = context.table(MEMBERS), context.table(PAGES)
        self._retention = {
            "article": Retention(config.retain_articles),
            "tweet": Retention(config.retain_tweets),
        }
        self.cards: dict[str, Card] = {}
        # Nearly every mark is one document's, and a bare key takes a fraction of a dictionary's memory.
        self._marked: dict[int, str | dict[str, None]] = {}
        for key, card in self._cards.scan():
            self._index(key, card)

    def __getitem__(self, key: str) -> Retained:
        return self._documents[key]

    def marked(self, mark: int) -> Iterator[str]:
        """The documents that bear a mark, the latest written first."""
        keys = self._marked.get(mark, ())
        return iter((keys,)) if isinstance(keys, str) else reversed(keys)

    def borne(self, marks: list[int]) -> list[int]:
        """Those of the marks that some document bears."""
        return [mark for mark in marks if mark in self._marked]

    def members(self, story: str) -> Iterator[str]:
        """A story's documents, the latest filed first."""
        first, last = self._pages.get(story, (0, -1))
        for page in range(last, first - 1, -1):
            yield from self._members.get(page_key(story, page), [])[::-1]

    def put(self, row: Retained, marks: list[int] | None = None, keys: list[int] | None = None) -> None:
        """Add a document or change it. It keeps its marks and keys unless others are given."""
        document, key = row.document, row.document.ref.key
        before, version = self.cards.get(key), version_of(document)
        if before:
            self._unindex(key)
            if before.story != row.story:
                self._leave(key, before)
        card = Card(
            kind=document.kind,
            story=row.story,
            page=before.page if before and before.story == row.story else self._enter(key, row.story),
            time=document.time,
            arrived=document.arrived,
            version=version,
            subject=fingerprint(row.subject or ""),
            marks=before.marks if before and marks is None else list(dict.fromkeys(marks or ())),
            keys=before.keys if before and keys is None else keys or [],
            sieve=before.sieve if before and before.version == version else _sieve(document),
            dated=document.dated,
            original=row.duplicate_of.key if row.duplicate_of else "",
            backfill=document.backfill,
        )
        self._documents[key], self._cards[key] = row, card
        self._index(key, card)

    def remove(self, key: str) -> None:
        self._leave(key, self._unindex(key))
        del self._documents[key], self._cards[key]

    def holds(self, story: str) -> bool:
        return story in self._pages

    def expire(self) -> list[str]:
        """Returns the stories that have lost a document."""
        keys = [key for retention in self._retention.values() for key in retention.expired()]
        stories = [self.cards[key].story for key in keys]
        for key in keys:
            self.remove(key)
        return stories

    def _index(self, key: str, card: Card) -> None:
        self.cards[key] = card
        self._retention[card.kind].touch(key, card.backfill)
        for mark in card.marks:
            keys = self._marked.setdefault(mark, key)
            if not isinstance(keys, str):
                keys[key] = None
            elif keys != key:
                self._marked[mark] = {keys: None, key: None}

    def _unindex(self, key: str) -> Card:
        card = self.cards.pop(key)
        self._retention[card.kind].discard(key)
        for mark in card.marks:
            keys = self._marked[mark]
            if isinstance(keys, str) or len(keys) == 1:
                del self._marked[mark]
            else:
                del keys[key]
        return card

    def _enter(self, key: str, story: str) -> int:
        first, last = self._pages.get(story, (0, -1))
        keys = self._members.get(page_key(story, last), [])
        if not 0 < len(keys) < PAGE_SIZE:
            keys, last = [], last + 1
            self._pages[story] = first, last
        self._members[page_key(story, last)] = [*keys, key]
        return last

    def _leave(self, key: str, card: Card) -> None:
        place = page_key(card.story, card.page)
        if keys := [other for other in self._members[place] if other != key]:
            self._members[place] = keys
            return
        del self._members[place]
        first, last = self._pages.pop(card.story)
        while first <= last and page_key(card.story, first) not in self._members:
            first += 1
        if first <= last:
            self._pages[card.story] = first, last


def _sieve(document: Document) -> bytes:
    return sieve_of(document.with_title) if document.kind == "article" else b""


def version_of(document: Document) -> int:
    title = document.title.text if document.title else ""
    return fingerprint("\n".join([title, *(sentence.text for sentence in document.sentences)]))
