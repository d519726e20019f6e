"""The retained documents, and the ways to find them."""

from collections.abc import Hashable, Iterator

from agents.core.documents import Document
from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.index import Index
from agents.core.mentions import Mentions, Removal, mentions_of, target_of
from agents.core.retention import Retention
from agents.core.settings import CommonConfig
from agents.core.stories import DOCUMENTS, MEMBERS, PAGES, DocumentRow, Kind, page_key
from agents.stories.fingerprints import fingerprint
from agents.stories.sieves import sieve_of
from agents.stories.tables import CARDS, FEEDBACK, Card
from stream.agent import Context

PAGE_SIZE = 100


class Archive:
    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._documents, self._cards = context.table(DOCUMENTS), context.table(CARDS)
        self._members, self._pages = context.table(MEMBERS), context.table(PAGES)
        self.feedback = context.table(FEEDBACK)
        self._retention = {
            "article": Retention(config.retain_articles),
            "tweet": Retention(config.retain_tweets),
        }
        self.cards: dict[str, Card] = {}
        self._marked, self._groups, self._mentions = Index(), Index(), Mentions()
        for key, card in self._cards.scan():
            self._index(key, card)

    def __getitem__(self, key: str) -> DocumentRow:
        return self._documents[key]

    def marked(self, mark: int) -> Iterator[str]:
        """The documents that bear a mark, the latest written first."""
        return self._marked.latest(mark)

    def borne(self, marks: list[int]) -> list[int]:
        """Those of the marks that some document bears."""
        return [mark for mark in marks if mark in self._marked]

    def mentioning(self, what: Removal) -> list[str]:
        """The documents that it names, and the copies of those that it names but are retained no more."""
        keys = self._mentions.keys(what)
        return [key for key in keys if self.cards[key].original not in self.cards or self.is_named(key, what)]

    def is_named(self, key: str, what: Removal) -> bool:
        return target_of(what) in _own_mentions(key, self.cards[key])

    def founder(self, story: str) -> str | None:
        """The document whose story would have that id, had it begun one."""
        return next(self._groups.latest(story), None)

    def originals(self, story: str, kind: Kind) -> Iterator[str]:
        """A story's documents that are not copies, the latest written first."""
        return self._groups.latest((story, kind))

    def under_subject(self, story: str, subject: str) -> list[str]:
        return self._groups.members((story, fingerprint(subject)))

    def members(self, story: str) -> Iterator[str]:
        """A story's documents, the latest filed first."""
        first, last = self._pages.get(story, (0, -1))
        for page in range(last, first - 1, -1):
            yield from self._members.get(page_key(story, page), [])[::-1]

    def put(self, row: DocumentRow, marks: list[int] | None = None, keys: list[int] | None = None) -> None:
        """Add a document or change it. It keeps its marks and keys unless others are given."""
        document, key = row.document, row.document.ref.key
        before, version = self.cards.get(key), version_of(document)
        author = self._author_of(row.duplicate_of.key) if row.duplicate_of else None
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
            post=document.posted,
            original_author=author,
        )
        self._documents[key], self._cards[key] = row, card
        self._index(key, card)

    def remove(self, key: str) -> None:
        self._leave(key, self._unindex(key))
        del self._documents[key], self._cards[key]
        self.feedback.pop(key, None)

    def holds(self, story: str) -> bool:
        return story in self._pages

    def expire(self) -> list[str]:
        """Returns the stories that have lost a document."""
        keys = [key for retention in self._retention.values() for key in retention.expired()]
        stories = [self.cards[key].story for key in keys]
        for key in keys:
            self.remove(key)
        return stories

    def _author_of(self, original: str) -> str | None:
        """Once it has expired, its earlier copies know."""
        if card := self.cards.get(original):
            return card.post.author if card.post else None
        copy = next(self._groups.latest(original), None)
        return self.cards[copy].original_author if copy else None

    def _index(self, key: str, card: Card) -> None:
        self.cards[key] = card
        self._retention[card.kind].touch(key, card.backfill)
        self._marked.add(key, card.marks)
        self._groups.add(key, _groups(key, card))
        self._mentions.put(key, _own_mentions(key, card) + _original_mentions(card))

    def _unindex(self, key: str) -> Card:
        card = self.cards.pop(key)
        self._retention[card.kind].discard(key)
        self._marked.remove(key, card.marks)
        self._groups.remove(key, _groups(key, card))
        self._mentions.discard(key)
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


def _groups(key: str, card: Card) -> list[Hashable]:
    """One each for `founder` and `under_subject`, and one for `_author_of` or `originals`."""
    return [stable_id(key), (card.story, card.subject), card.original or (card.story, card.kind)]


def _own_mentions(key: str, card: Card) -> list[str]:
    return mentions_of(DocRef.from_key(key), (card.post or TweetIds()) if card.kind == "tweet" else None)


def _original_mentions(card: Card) -> list[str]:
    """A repost that only stands in for the original does not take the other reposts with it."""
    if not card.original:
        return []
    original = DocRef.from_key(card.original)
    if card.post and card.post.repost_of not in (None, original.id):
        return []
    return mentions_of(original, TweetIds(card.original_author) if card.kind == "tweet" else None)


def _sieve(document: Document) -> bytes:
    return sieve_of(document.with_title) if document.kind == "article" else b""


def version_of(document: Document) -> int:
    title = document.title.text if document.title else ""
    return fingerprint("\n".join([title, *(sentence.text for sentence in document.sentences)]))
