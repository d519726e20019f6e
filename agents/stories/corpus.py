"""How common each term and each repeated sentence is among recent documents."""

from collections import Counter
from functools import cache
from itertools import repeat

import numpy as np
import orjson
from numpy.typing import NDArray

from agents.core import labels
from agents.core.documents import Document
from agents.core.identity import DocRef, TweetIds
from agents.core.labels import Removal
from agents.core.stories import Kind
from agents.stories.retained import RetainedKeys
from agents.stories.tables import CORPUS, KINDS, CorpusEntry
from agents.text.vectors import Floats, Ids, term_ids
from agents.text.words import COMMON_WORDS
from stream.agent import Context

RECENT_ARTICLES, RECENT_TWEETS = 10_000, 30_000
SLOTS = 2**20  # terms share counters by hash, which bounds memory whatever the vocabulary
# A new stream has no counts yet, so they start from this many documents of ordinary language.
PRIOR_DOCUMENTS = 50


class Frequencies:
    """Document frequencies among documents of one kind."""

    def __init__(self) -> None:
        self._counts = _prior().copy()
        self._documents: Counter[str] = Counter()

    def count(self, slots: NDArray[np.int32], lang: str, change: int) -> None:
        self._counts[slots] += change
        self._documents[lang] += change

    def of(self, ids: Ids) -> Floats:
        return self._counts.take(ids & (SLOTS - 1)).astype(np.float64)

    def prior_share(self, lang: str) -> float:
        """How much the counts still rest on the prior: 1 in an empty corpus, and then ever less."""
        return PRIOR_DOCUMENTS / (self._documents[lang] + PRIOR_DOCUMENTS)

    def idf(self, ids: Ids, lang: str) -> Floats:
        return self.idf_at(self.of(ids), lang)

    def idf_at(self, counts: Floats, lang: str) -> Floats:
        total = self._documents[lang] + PRIOR_DOCUMENTS + 1
        idf: Floats = np.log(np.maximum(total / (counts + 0.5), 1.01))
        return idf


class Corpus:
    def __init__(self, context: Context) -> None:
        self._rows, self._retained = context.table(CORPUS), RetainedKeys(RECENT_ARTICLES, RECENT_TWEETS)
        self.frequencies = {kind: Frequencies() for kind in KINDS}
        self._sentences: Counter[int] = Counter()
        self._entries: dict[str, tuple[Kind, str, NDArray[np.int32], Ids]] = {}
        for key, entry in self._rows.scan():
            self._count(key, entry, np.array(entry.terms, np.int32))

    def repeats(self, sentences: list[int]) -> list[int]:
        return list(map(self._sentences.get, sentences, repeat(0)))

    def add(self, document: Document, ids: Ids, sentences: list[int]) -> None:
        key, kind, slots = document.ref.key, document.kind, slots_of(ids)
        self.remove(key)
        entry = CorpusEntry(
            kind=kind,
            lang=document.lang,
            terms=slots.tolist(),
            sentences=list(dict.fromkeys(sentences)),
            backfill=document.backfill,
            tweet=document.tweet_ids,
        )
        self._rows[key] = entry
        self._count(key, entry, slots)
        for expired in self._retained.overflow():
            self.remove(expired)

    def remove(self, key: str) -> None:
        if key not in self._entries:
            return
        kind, lang, slots, sentences = self._entries.pop(key)
        del self._rows[key]
        self._retained.discard(key)
        self.frequencies[kind].count(slots, lang, -1)
        for sentence in sentences.tolist():
            if (left := self._sentences.pop(sentence) - 1) > 0:
                self._sentences[sentence] = left

    def reached_by(self, what: Removal) -> list[str]:
        return self._retained.reached_by(what)

    def _count(self, key: str, entry: CorpusEntry, slots: NDArray[np.int32]) -> None:
        self._entries[key] = entry.kind, entry.lang, slots, np.array(entry.sentences, np.int64)
        post = (entry.tweet or TweetIds()) if entry.kind == "tweet" else None
        self._retained.put(key, entry.kind, entry.backfill, labels.document(DocRef.from_key(key), post))
        self.frequencies[entry.kind].count(slots, entry.lang, 1)
        if entry.sentences:
            self._sentences.update(entry.sentences)


def slots_of(ids: Ids) -> NDArray[np.int32]:
    return (ids & (SLOTS - 1)).astype(np.int32)


@cache
def _prior() -> NDArray[np.float32]:
    """In sixteenths, which a float holds exactly: the counts are then the same after a restart."""
    counts = np.zeros(SLOTS, np.float32)
    for lang, per_mille in orjson.loads(COMMON_WORDS.read_bytes()).items():
        expected = np.array(list(per_mille.values())) / 1000 * PRIOR_DOCUMENTS
        counts[slots_of(term_ids(per_mille, lang))] = np.round(expected * 16) / 16
    return counts
