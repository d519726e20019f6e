"""Keeps each thread's rows, and the memory that is derived from them, in step and within bounds."""

import sys
from collections import OrderedDict

from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.identity import TweetIds
from agents.core.shelf import Shelf
from agents.novelty import tables
from agents.novelty.config import NoveltyConfig
from agents.novelty.memory import Memory
from agents.novelty.shelves import ByThread
from agents.novelty.tables import Faded, Judgement, Passage, Thread, Update, row_key, update_key
from stream.agent import Context
from stream.codec import decode, encode

MAX_SENTENCES = 2_000  # in one thread's index
FADE_SENTENCES = 400  # leave the index together, so that the large row of faded keys is seldom written
MAX_FADED = 12_000
WATCH_SHARE = 3  # a watch remembers few sentences of each article, so its limits are these divided by this
CACHED_SENTENCES = 60_000  # in the indexes that one partition holds in memory
_CACHE_OVERHEAD = 10  # what an index counts for besides its sentences


def _mentions(key: str, row: Thread | Update) -> list[str]:
    return row.mentions()


def _share(name: str) -> int:
    return WATCH_SHARE if tables.is_watch(name) else 1


class Threads:
    def __init__(self, context: Context, config: NoveltyConfig) -> None:
        self.stories = Shelf(context, tables.STORY_THREADS, config.most_stories, self._drop_rows, _mentions)
        self.watches = Shelf(context, tables.WATCH_THREADS, sys.maxsize, mentions=_mentions)
        self.adapters = context.table(tables.ADAPTERS)
        self.articles = ByThread(context, tables.ARTICLES, config.retain_articles)
        self.watched = ByThread(context, tables.WATCHED, config.retain_articles)
        self.tweets = ByThread(
            context, tables.TWEETS, config.retain_tweets, posted=lambda row: row.posted or TweetIds()
        )
        self._passages = ByThread(context, tables.PASSAGES, config.retain_articles, self._passage_evicted)
        self._faded = context.table(tables.FADED)
        self._updates = Shelf(context, tables.UPDATES, config.retain_articles, mentions=_mentions)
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
        if len(memory.sentences) > MAX_SENTENCES // _share(name):
            self._fade(name)

    def log(self, name: str, thread: Thread, update: Update, backfill: bool = False) -> None:
        # A copy, since its lines go on changing in the thread.
        self._updates.put(update_key(name, thread.updates), decode(encode(update), Update), backfill)
        self._updates.discard(update_key(name, thread.updates - tables.MAX_UPDATES))
        thread.updates += 1

    def erase(self, what: Forget, only: str | None = None, *, held_too: bool = True) -> None:
        """Remove every trace of some documents from all threads, or `only` from the one of that name."""
        within = row_key(only, "") if only else ""
        for rows in (self.articles, self.watched, self.tweets):
            rows.forget(what, within)
        for prefix in self._passages.forget(what, within):
            self._uncache(prefix)
        for shelf in (self.stories, self.watches):
            for name in shelf.mentioning(what):
                if only in (None, name):
                    thread = shelf[name]
                    thread.erase(what.covers, held_too)
                    shelf[name] = thread
        for key in self._updates.mentioning(what):
            if key.startswith(within):
                update = self._updates[key]
                update.erase(what.covers)
                self._updates[key] = update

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
            if len(memory.sentences) - count <= (MAX_SENTENCES - FADE_SENTENCES) // _share(name):
                break
            passage = self._passages.get(name, key)
            assert passage
            count += len(passage.sentences)
            self._passages.drop(name, key)
        memory.fade(count, MAX_FADED // _share(name))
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
