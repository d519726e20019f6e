"""Keeps each thread's rows, and the memory that is derived from them, in step and within bounds."""

import sys
from collections import OrderedDict
from collections.abc import Callable

from agents.novelty import tables
from agents.novelty.config import NoveltyConfig
from agents.novelty.memory import Memory
from agents.novelty.shelves import ByThread
from agents.novelty.tables import Faded, Judgement, Passage, Thread, Update, row_key, update_key
from agents.records.documents import Document
from agents.records.identity import DocRef
from agents.shelf import Shelf
from stream.agent import Context
from stream.codec import decode, encode

MAX_SENTENCES = 2_000  # in one thread's index
FADE_SENTENCES = 400  # leave the index together, so that the large row of faded keys is seldom written
MAX_FADED = 12_000
CACHED_SENTENCES = 20_000  # in the indexes that one partition holds in memory
_CACHE_OVERHEAD = 10  # what an index counts for besides its sentences


class Threads:
    def __init__(self, context: Context, config: NoveltyConfig) -> None:
        self.stories = Shelf(context, tables.STORY_THREADS, config.most_stories, self._drop_rows)
        self.watches = Shelf(context, tables.WATCH_THREADS, sys.maxsize)
        self.adapters = context.table(tables.ADAPTERS)
        self.articles = ByThread(context, tables.ARTICLES, config.retain_articles)
        self.watched = ByThread(context, tables.WATCHED, config.retain_articles)
        self.tweets = ByThread(context, tables.TWEETS, config.retain_tweets)
        self._passages = ByThread(context, tables.PASSAGES, config.retain_articles, self._passage_evicted)
        self._faded = context.table(tables.FADED)
        self._updates = Shelf(context, tables.UPDATES, config.retain_articles)
        self._memories: OrderedDict[str, tuple[Memory, int]] = OrderedDict()
        self._cached = 0

    def get(self, name: str) -> Thread | None:
        return self._shelf(name).get(name)

    def put(self, name: str, thread: Thread, backfill: bool = True) -> None:
        self._shelf(name).put(name, thread, backfill)

    def judgements(self, name: str, kind: str) -> ByThread[Judgement]:
        return self.watched if tables.is_watch(name) else self.tweets if kind == "tweet" else self.articles

    def memory(self, name: str) -> Memory:
        prefix = row_key(name, "")
        memory = self._uncache(prefix) or self._recall(name)
        size = len(memory.sentences) + _CACHE_OVERHEAD
        self._memories[prefix] = memory, size
        self._cached += size
        while self._cached > CACHED_SENTENCES and len(self._memories) > 1:
            self._uncache(next(iter(self._memories)))
        return memory

    def remember(self, name: str, document: Document, memory: Memory, count: int) -> None:
        """Save the last `count` sentences of `memory`, which are the document's."""
        first = len(memory.sentences) - count
        anchors = memory.anchors >> first
        passage = Passage(
            memory.sentences[first:], [i for i in range(count) if anchors >> i & 1], memory.freshness
        )
        if before := self._passages.get(name, document.ref.key):
            # An edit: what the old version said was still said, but it moves to the end of the order.
            current = set(passage.sentences)
            passage.sentences += [keys for keys in before.sentences if keys not in current][:FADE_SENTENCES]
            self._uncache(row_key(name, ""))
        self._passages.put(name, document.ref.key, passage, document.backfill)
        if len(memory.sentences) > MAX_SENTENCES:
            self._fade(name)

    def log(self, name: str, thread: Thread, update: Update, backfill: bool = False) -> None:
        # A copy, since its lines go on changing in the thread.
        self._updates.put(update_key(name, thread.updates), decode(encode(update), Update), backfill)
        self._updates.discard(update_key(name, thread.updates - tables.MAX_UPDATES))
        thread.updates += 1

    def erase(
        self, name: str, covers: Callable[[DocRef], bool], only: DocRef | None, *, held_too: bool = True
    ) -> None:
        """Remove every trace of some documents from a thread. `only` names the one, if it is one."""
        for rows in (self.articles, self.watched, self.tweets, self._passages):
            listed = [only.key] if only else [k for k in rows.documents(name) if covers(DocRef.from_key(k))]
            if sum(rows.drop(name, key) for key in listed) and rows is self._passages:
                self._uncache(row_key(name, ""))
        if not (thread := self.get(name)):
            return
        if thread.erase(covers, held_too):
            self.put(name, thread)
        for key in thread.update_keys(name):
            if (update := self._updates.get(key)) and update.erase(covers):
                self._updates[key] = update

    def erase_judgements(self, covers: Callable[[DocRef], bool]) -> None:
        """Those too of the stories that have no thread, since they hold only tweets or duplicates."""
        self.articles.drop_covered(covers)
        self.tweets.drop_covered(covers)

    def drop(self, name: str) -> None:
        self._drop_rows(name, self.get(name) or Thread())
        self._shelf(name).discard(name)

    def _shelf(self, name: str) -> Shelf[Thread]:
        return self.watches if tables.is_watch(name) else self.stories

    def _drop_rows(self, name: str, thread: Thread) -> None:
        for rows in (self.articles, self.watched, self.tweets, self._passages):
            for key in list(rows.documents(name)):
                rows.drop(name, key)
        for key in thread.update_keys(name):
            self._updates.discard(key)
        self._faded.pop(row_key(name, ""), None)
        self.adapters.pop(name, None)
        self._uncache(row_key(name, ""))

    def _fade(self, name: str) -> None:
        memory, count = self.memory(name), 0
        for key in list(self._passages.documents(name)):
            if len(memory.sentences) - count <= MAX_SENTENCES - FADE_SENTENCES:
                break
            passage = self._passages.get(name, key)
            assert passage
            count += len(passage.sentences)
            self._passages.drop(name, key)
        memory.fade(count, MAX_FADED)
        self._faded[row_key(name, "")] = Faded(list(memory.faded), memory.freshness)

    def _passage_evicted(self, prefix: str, passage: Passage) -> None:
        """The table is full. The row's words stay known, in case its thread goes on."""
        self._uncache(prefix)
        faded = self._faded.get(prefix) or Faded([], passage.freshness)
        memory = Memory(faded.fingerprints, passage.freshness)
        memory.sentences = passage.sentences
        memory.fade(len(passage.sentences), MAX_FADED)
        self._faded[prefix] = Faded(list(memory.faded), memory.freshness)

    def _recall(self, name: str) -> Memory:
        faded = self._faded.get(row_key(name, ""))
        memory = Memory(faded.fingerprints, faded.freshness) if faded else Memory()
        for key in self._passages.documents(name):
            passage = self._passages.get(name, key)
            assert passage
            anchors, memory.freshness = set(passage.anchors), passage.freshness
            for i, keys in enumerate(passage.sentences):
                memory.add(keys.split(), i in anchors)
        return memory

    def _uncache(self, prefix: str) -> Memory | None:
        memory, size = self._memories.pop(prefix, (None, 0))
        self._cached -= size
        return memory
