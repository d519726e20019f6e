"""Saves the `Memory` of each story and watch, keeps it within bounds, and caches it."""

from collections import OrderedDict

from agents.core.storage import Cause, Storage
from agents.novelty import tables
from agents.novelty.memory import Memory
from agents.novelty.tables import Faded, Passage, is_watch, row_key, scope_label, split_key

MAX_SENTENCES = 2_000  # in the index of one story
FADE_SENTENCES = 400  # leave the index together, so that the large row of faded keys is seldom written
MAX_FADED = 12_000
WATCH_SHARE = 3  # a watch remembers few sentences of each article, so its limits are these divided by this
CACHED_SENTENCES = 60_000  # in the indexes that one partition holds in memory
_CACHE_OVERHEAD = 10  # what an index counts for besides its sentences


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

    def save(self, scope: str, document_key: str, memory: Memory, count: int) -> None:
        """Save the last `count` sentences of `memory`, which are the document's."""
        key, first = row_key(scope, document_key), len(memory.sentences) - count
        anchors = memory.anchors >> first
        passage = Passage(
            memory.sentences[first:], [i for i in range(count) if anchors >> i & 1], memory.freshness
        )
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
            for i, keys in enumerate(passage.sentences):
                memory.add(keys.split(), i in anchors)
        return memory
