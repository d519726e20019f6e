"""Saves the `Memory` of each story and watch, keeps it within bounds, and caches it."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from agents.core.events import DocumentAdded
from agents.core.identity import DocRef
from agents.core.storage import Cause, Storage
from agents.novelty import tables
from agents.novelty.claims import Claim, calls_false
from agents.novelty.memory import Memory
from agents.novelty.tables import Faded, Passage, is_watch, row_key, scope_label, split_key
from agents.text.hashes import fingerprint32

MAX_SENTENCES = 2_000  # in the index of one story
FADE_SENTENCES = 400  # leave the index together, so that the large row of faded keys is seldom written
MAX_FADED = 12_000
WATCH_SHARE = 3  # a watch remembers few sentences of each article, so its limits are these divided by this
CACHED_SENTENCES = 60_000  # in the indexes that one partition holds in memory
_CACHE_OVERHEAD = 10  # what an index counts for besides its sentences
LATEST_PASSAGES = 40
MAX_TEXT = 800  # characters of a sentence whose wording is kept


class Remembered(NamedTuple):
    """An earlier sentence."""

    text: str
    keys: list[str]
    traits: int
    document: DocRef
    time: int
    voice: int
    url: str | None
    debunks: bool  # its article calls something false


class Past:
    """The sentences of a story's other articles, as one article sees them."""

    def __init__(self, memory: Memory, own_row: str, passage: Callable[[str], Passage]) -> None:
        self._memory, self._own_row, self._passage = memory, own_row, cache(passage)
        own = memory.origins.count(own_row)  # an edit's earlier version is no other article
        first = memory.origins.index(own_row) if own else 0
        self.sentences = (1 << len(memory.origins)) - 1 ^ ((1 << own) - 1) << first  # a bit set

    @cached_property
    def articles(self) -> int:
        return len(set(self._memory.origins) - {self._own_row})

    def mask(self, key: str) -> int:
        return self._memory.masks.get(key, 0) & self.sentences

    def masks(self, keys: Iterable[str]) -> list[int]:
        """The bit set of each key that some sentence has."""
        return [mask for mask in map(self.mask, keys) if mask]

    def recall(self, number: int) -> Remembered | None:
        """A sentence by its number in the `Memory`, if it is English and its wording was kept."""
        key = self._memory.origins[number]
        row, place = self._passage(key), number - self._memory.origins.index(key)
        if row.lang != "en" or place >= len(row.texts) or not row.texts[place]:
            return None
        sentence = row.texts[place], row.sentences[place].split(), row.traits[place]
        return Remembered(
            *sentence, DocRef.from_key(split_key(key)[1]), row.time, row.voice, row.url, row.debunks
        )


class StoredMemories:
    """A memory is stored as one row for each article, and one row for the sentences that have faded."""

    def __init__(self, storage: Storage) -> None:
        self._passages = storage.table(tables.PASSAGES, self._passage_deleted)
        self._faded = storage.table(tables.FADED)
        self._cache: OrderedDict[str, tuple[Memory, int]] = OrderedDict()
        self._cached = 0

    def load(self, scope: str) -> Memory:
        """The scope's memory, from the cache or else rebuilt from its rows."""
        label = scope_label(scope)
        memory = self._cache[label][0] if label in self._cache else self._rebuild(label)
        self.uncache(label)
        size = len(memory.sentences) + _CACHE_OVERHEAD
        self._cache[label] = memory, size
        self._cached += size
        while self._cached > CACHED_SENTENCES and len(self._cache) > 1:
            self.uncache(next(iter(self._cache)))
        return memory

    def past(self, scope: str, document: DocRef, memory: Memory) -> Past:
        return Past(memory, row_key(scope, document.key), self._passages.__getitem__)

    def latest(self, memory: Memory) -> Iterator[tuple[DocRef, Passage]]:
        """The passages of a memory's last articles, the latest first."""
        for key in islice(dict.fromkeys(reversed(memory.origins)), LATEST_PASSAGES):
            yield DocRef.from_key(split_key(key)[1]), self._passages[key]

    def save(self, scope: str, event: DocumentAdded, memory: Memory, claims: list[Claim]) -> None:
        """Save the last sentences of `memory`, which are the document's `claims`."""
        document, count = event.document, len(claims)
        key, first = row_key(scope, document.ref.key), len(memory.sentences) - count
        memory.origins += [key] * count
        anchors = memory.anchors >> first
        passage = Passage(
            memory.sentences[first:], [i for i in range(count) if anchors >> i & 1], memory.freshness
        )
        if not is_watch(scope):
            passage.lang = document.lang
            passage.texts = [c.sentence.text if len(c.sentence.text) <= MAX_TEXT else "" for c in claims]
            passage.traits = [claim.shape.traits for claim in claims]
            passage.time, passage.voice, passage.url = document.time, fingerprint32(event.voice), document.url
            passage.debunks = any(calls_false(claim.stems) for claim in claims)
        if before := self._passages.get(key):
            # An edit: what the old version said was still said, but it moves to the end of the order.
            current = set(passage.sentences)
            passage.sentences += [keys for keys in before.sentences if keys not in current][:FADE_SENTENCES]
            self.uncache(scope_label(scope))
        self._passages[key] = passage
        share = WATCH_SHARE if is_watch(scope) else 1
        if len(memory.sentences) > MAX_SENTENCES // share:
            self._fade_oldest(scope, share)

    def uncache(self, label: str) -> None:
        self._cached -= self._cache.pop(label, (None, 0))[1]

    def _fade_oldest(self, scope: str, share: int) -> None:
        memory, label, count = self.load(scope), scope_label(scope), 0
        for key in self._passages.owned_by(label):
            if len(memory.sentences) - count <= (MAX_SENTENCES - FADE_SENTENCES) // share:
                break
            count += len(self._passages.pop(key).sentences)
        memory.fade(count, MAX_FADED // share)
        self._faded[label] = Faded(list(memory.faded), memory.freshness)

    def _passage_deleted(self, key: str, passage: Passage, cause: Cause) -> None:
        self.uncache(label := split_key(key)[0])
        if cause == "evicted":  # its story or watch may go on, so its words stay known
            memory = Memory(self._faded[label].fingerprints if label in self._faded else ())
            memory.sentences = passage.sentences
            memory.fade(len(passage.sentences), MAX_FADED)
            self._faded[label] = Faded(list(memory.faded), passage.freshness)

    def _rebuild(self, label: str) -> Memory:
        faded = self._faded.get(label)
        memory = Memory(faded.fingerprints, faded.freshness) if faded else Memory()
        for key in self._passages.owned_by(label):
            passage = self._passages[key]
            anchors, memory.freshness = set(passage.anchors), passage.freshness
            memory.origins += [key] * len(passage.sentences)
            for i, keys in enumerate(passage.sentences):
                memory.add(keys.split(), i in anchors)
        return memory
