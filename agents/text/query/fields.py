"""Tests a document for a leaf of a query (a word, phrase or source), and gives the leaf's index keys."""

from collections.abc import Collection
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from agents.core.documents import Document
from agents.core.watches import Node
from agents.text.stems import stemmer
from agents.text.words import UNSPACED, fold, words_in

Field = Literal["source", "word", "character", "stem"]


def index_keys(leaf: Node, lang: str) -> list[tuple[Field, str]]:
    """The keys to index `leaf` under. Any document in `lang` that matches it has at least one of them."""
    if leaf.kind == "source":
        return [("source", fold(leaf.words[0]))]
    if leaf.kind == "acronym":
        return [("word", leaf.words[0])]
    if unspaced := _unspaced(leaf):
        return [("character", max(unspaced))]  # kanji sort after kana, and are rarer
    stems = list(map(stemmer(lang), leaf.words))
    return [("stem", stem) for stem in (stems if leaf.kind == "word" else [max(stems, key=len)])]


def _unspaced(leaf: Node) -> str | None:
    """The substring to look for, if the leaf is in a script that puts no space between words."""
    if leaf.words[0].isascii() or not UNSPACED.search(leaf.words[0]):
        return None
    return fold("".join(leaf.words) if leaf.kind == "phrase" else leaf.words[0])


class DocumentFields:
    """A document's searchable fields. Each is computed when a query first needs it."""

    def __init__(self, document: Document) -> None:
        self._document, self._stem = document, stemmer(document.lang)
        self._sentences = document.with_title

    def has(self, leaf: Node) -> bool:
        if leaf.kind == "source":
            return fold(leaf.words[0]) in self._sources
        if leaf.kind == "acronym":
            return leaf.words[0] in self._words
        if unspaced := _unspaced(leaf):
            return unspaced in self._folded
        stems = list(map(self._stem, leaf.words))
        if leaf.kind == "word":
            return not self._stems.isdisjoint(stems)
        return self._stems.issuperset(stems) and f" {' '.join(stems)} " in self._in_order

    def keys(self, field: Field) -> Collection[str]:
        if field == "character":
            return set(self._folded)
        return self._sources if field == "source" else self._words if field == "word" else self._stems

    @cached_property
    def _sources(self) -> set[str]:
        """The source's name, the URL's host, and each domain that the host is under."""
        labels = (urlsplit(self._document.url or "").hostname or "").split(".")
        return {fold(self._document.ref.source), *(".".join(labels[i:]) for i in range(len(labels)))}

    @cached_property
    def _split(self) -> list[list[str]]:
        return [words_in(sentence.text) for sentence in self._sentences]

    @cached_property
    def _words(self) -> set[str]:
        return set[str]().union(*self._split)

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(self._stem, self._words.union(*(sentence.terms for sentence in self._sentences))))

    @cached_property
    def _in_order(self) -> str:
        return "|".join(f" {' '.join(map(self._stem, words))} " for words in self._split)

    @cached_property
    def _folded(self) -> str:
        return fold("|".join(sentence.text for sentence in self._sentences))
