"""The retained documents, and the ways to find them."""

import logging
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from msgspec import structs

from agents.core import labels
from agents.core.analysis import Analysis
from agents.core.documents import Document
from agents.core.events import Extracted
from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.index import Index
from agents.core.labels import Removal
from agents.core.settings import CommonConfig
from agents.core.stories import DOCUMENTS, MEMBERS, PAGES, DocumentRow, Kind, page_key
from agents.stories.backlog import ADDED_FEATURES, Backlog
from agents.stories.bloom_filter import bloom_filter_of
from agents.stories.records import features_of, trim
from agents.stories.retained import RetainedKeys
from agents.stories.tables import ENTRIES, FEEDBACK, DocumentEntry
from agents.text.hashes import fingerprint
from stream.agent import Context

log = logging.getLogger(__name__)
PAGE_SIZE = 100


class Archive:
    def __init__(
        self, context: Context, config: CommonConfig, backlog: Backlog, analyses: Sequence[Analysis]
    ) -> None:
        self._backlog, self._trims = backlog, {each.name: each.trim for each in analyses if each.trim}
        self._documents, self._entry_rows = context.table(DOCUMENTS), context.table(ENTRIES)
        self._members, self._pages = context.table(MEMBERS), context.table(PAGES)
        self.feedback, self._added = context.table(FEEDBACK), context.table(ADDED_FEATURES)
        self._retained = RetainedKeys(config.retain_articles, config.retain_tweets)
        self.entries: dict[str, DocumentEntry] = {}
        self._by_signature, self._groups = Index(), Index()
        for key, entry in self._entry_rows.scan():
            self._index(key, entry)

    def __getitem__(self, key: str) -> DocumentRow:
        row = self._documents[key]
        if key not in self._added:
            return row
        added, stored = self._added[key], row.document
        features, vector = added.features | stored.features, stored.vector or added.vector
        return structs.replace(row, document=structs.replace(stored, features=features, vector=vector))

    def add_features(self, key: str, extracted: Extracted) -> None:
        """Its row is not rewritten, which would be slow, and would make it the latest document."""
        earlier = self._added[key].features if key in self._added else {}
        self._added[key] = Extracted(earlier | extracted.features, extracted.vector)

    def language(self, key: str) -> str:
        entry = self.entries[key]
        entry.lang = entry.lang or self._documents[key].document.lang
        return entry.lang

    def with_signature(self, signature: int) -> Iterator[str]:
        """The keys of the documents that have a signature, the latest written first."""
        return self._by_signature.latest(signature)

    def find(self, *signatures: int, limit: int | None = None) -> list[str]:
        """The same for each signature in turn, with at most `limit` keys for each."""
        known = self._by_signature.among(signatures)
        return [key for signature in known for key in islice(self._by_signature.latest(signature), limit)]

    def reached_by(self, what: Removal) -> list[str]:
        """The documents that a removal covers, and the copies of covered documents that have expired."""
        keys, entries = self._retained.reached_by(what), self.entries
        return [key for key in keys if entries[key].original not in entries or self.is_named(key, what)]

    def is_named(self, key: str, what: Removal) -> bool:
        return labels.target(what) in _own_labels(key, self.entries[key])

    def founder(self, story: str) -> str | None:
        """The key of the document from which this story id is derived, if it is retained."""
        return next(self._groups.latest(story), None)

    def originals(self, story: str, kind: Kind) -> Iterator[str]:
        """A story's documents that are not copies, the latest written first."""
        return self._groups.latest((story, kind))

    def under_subject(self, story: str, subject: str) -> list[str]:
        return self._groups.members((story, fingerprint(subject)))

    def members(self, story: str) -> Iterator[str]:
        """A story's documents, the latest added first."""
        first, last = self._pages.get(story, (0, -1))
        for page in range(last, first - 1, -1):
            yield from self._members.get(page_key(story, page), [])[::-1]

    def put(
        self, row: DocumentRow, signatures: list[int] | None = None, keys: list[int] | None = None
    ) -> None:
        """Add or change a document. It keeps its signatures and key terms unless others are given."""
        document, key = row.document, row.document.ref.key
        before, version = self.entries.get(key), version_of(document)
        author = self._author_of(row.duplicate_of.key) if row.duplicate_of else None
        if before:
            self._unindex(key)
            if before.story != row.story:
                self._leave(key, before)
        entry = DocumentEntry(
            kind=document.kind,
            story=row.story,
            page=before.page if before and before.story == row.story else self._enter(key, row.story),
            time=document.time,
            arrived=document.arrived,
            version=version,
            subject=fingerprint(row.subject or ""),
            signatures=before.signatures
            if before and signatures is None
            else list(dict.fromkeys(signatures or ())),
            keys=before.keys if before and keys is None else keys or [],
            bloom_filter=before.bloom_filter
            if before and before.version == version
            else _bloom_filter(document),
            dated=document.dated,
            original=row.duplicate_of.key if row.duplicate_of else "",
            backfill=document.backfill,
            tweet=document.tweet_ids,
            original_author=author,
            lang=document.lang,
        )
        self._documents[key], self._entry_rows[key] = self._trimmed(row), entry
        self._added.pop(key, None)  # the row has them now, or else it is a new version
        self._index(key, entry)

    def remove(self, key: str) -> None:
        self._leave(key, self._unindex(key))
        del self._documents[key], self._entry_rows[key]
        self.feedback.pop(key, None)
        self._added.pop(key, None)

    def holds(self, story: str) -> bool:
        return story in self._pages

    def expire(self) -> list[str]:
        """Evict the documents that no longer fit, and return the ids of their stories."""
        keys = self._retained.overflow()
        stories = [self.entries[key].story for key in keys]
        for key, story in zip(keys, stories, strict=True):
            self._members.read_ahead(page_key(story, self.entries[key].page))
            self._pages.read_ahead(story)
            self.remove(key)
        return stories

    def _trimmed(self, row: DocumentRow) -> DocumentRow:
        """An article keeps all its features if it has yet to be sent to a new analysis."""
        document = row.document
        if document.kind != "article" or self._backlog.get(document.ref.key):
            return row
        features = document.features | trim(document)
        for name in self._trims.keys() & features.keys():
            try:
                features[name] = self._trims[name](document)[name]
            except Exception:  # a fault in one analysis must not cost the others the article
                log.exception("%s could not trim an article's features, so they are stored whole", name)
        return structs.replace(row, document=structs.replace(document, features=features))

    def _author_of(self, original: str) -> str | None:
        """The author of a reposted tweet. If the tweet has expired, an earlier repost has recorded that."""
        if entry := self.entries.get(original):
            return entry.tweet.author if entry.tweet else None
        copy = next(self._groups.latest(original), None)
        return self.entries[copy].original_author if copy else None

    def _index(self, key: str, entry: DocumentEntry) -> None:
        self.entries[key] = entry
        self._by_signature.add(key, entry.signatures)
        self._groups.add(key, _groups(key, entry))
        self._retained.put(key, entry.kind, entry.backfill, _own_labels(key, entry) + _original_labels(entry))

    def _unindex(self, key: str) -> DocumentEntry:
        entry = self.entries.pop(key)
        self._by_signature.remove(key, entry.signatures)
        self._groups.remove(key, _groups(key, entry))
        self._retained.discard(key)
        return entry

    def _enter(self, key: str, story: str) -> int:
        first, last = self._pages.get(story, (0, -1))
        keys = self._members.get(page_key(story, last), [])
        if not 0 < len(keys) < PAGE_SIZE:
            keys, last = [], last + 1
            self._pages[story] = first, last
        self._members[page_key(story, last)] = [*keys, key]
        return last

    def _leave(self, key: str, entry: DocumentEntry) -> None:
        place = page_key(entry.story, entry.page)
        if keys := [other for other in self._members[place] if other != key]:
            self._members[place] = keys
            return
        del self._members[place]
        first, last = self._pages.pop(entry.story)
        while first <= last and page_key(entry.story, first) not in self._members:
            first += 1
        if first <= last:
            self._pages[entry.story] = first, last


def _groups(key: str, entry: DocumentEntry) -> list[Hashable]:
    """A document's groups: for `founder`, for `under_subject`, and for `_author_of` or `originals`."""
    return [stable_id(key), (entry.story, entry.subject), entry.original or (entry.story, entry.kind)]


def _own_labels(key: str, entry: DocumentEntry) -> list[str]:
    return labels.document(
        DocRef.from_key(key), (entry.tweet or TweetIds()) if entry.kind == "tweet" else None
    )


def _original_labels(entry: DocumentEntry) -> list[str]:
    """The labels of a copy's original, unless that is a repost standing in for a missing tweet."""
    if not entry.original:
        return []
    original = DocRef.from_key(entry.original)
    if entry.tweet and entry.tweet.repost_of not in (None, original.id):
        return []
    return labels.document(original, TweetIds(entry.original_author) if entry.kind == "tweet" else None)


def _bloom_filter(document: Document) -> bytes:
    if document.kind != "article":
        return b""
    return features_of(document).bloom_filter or bloom_filter_of(document.with_title)


def version_of(document: Document) -> int:
    title = document.title.text if document.title else ""
    return fingerprint("\n".join([title, *(sentence.text for sentence in document.sentences)]))
