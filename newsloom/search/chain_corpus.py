"""Loads the word counts of the search index into the matrices that chains are built from."""

import threading

from agents.chains.chain_index import ChainIndex
from agents.chains.corpus import Corpus
from agents.chains.entry import Entry
from agents.core.state import DOCUMENTS, State
from newsloom.search.index import SearchIndex


class _Loaded:
    """A client keeps one, and reads only what has changed since its last query."""

    def __init__(self) -> None:
        self._lock, self._build, self._cursor = threading.Lock(), "", 0
        self._entries: dict[str, Entry] = {}
        self._corpus: Corpus | None = None

    def corpus(self, state: State) -> Corpus:
        with self._lock:
            index: SearchIndex = state.search_index()
            current, added = index.articles(self._build, self._cursor)
            if current != self._build:
                self._build, self._cursor, self._entries, self._corpus = current, 0, {}, None
            for self._cursor, key, entry in added:
                self._entries[key] = entry
            # Entries that the table lacks are kept a while, since after a failover their rows come back.
            retained = set(state.view.keys(DOCUMENTS))
            entries = [entry for key, entry in self._entries.items() if key in retained]
            if len(self._entries) > 2 * len(entries):
                self._build = ""
            if added or not self._corpus or len(entries) != len(self._corpus.entries):
                self._corpus = Corpus(entries, index.spell)
            return self._corpus


def chain_index(state: State) -> ChainIndex:
    """Of the articles that are retained now."""
    return ChainIndex(state.cached(_Loaded).corpus(state))
