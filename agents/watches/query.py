"""Compiles a watch's query, and finds the watches that a document matches."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from urllib.parse import urlsplit

from agents.parsed import Parsed, Span
from agents.records.documents import Document
from agents.watches.grammar import parse_query
from agents.watches.records import Node, StandingQuery
from agents.watches.words import UNSPACED, fold, stemmer, words_in
from stream.errors import Rejection


def compile_query(watch_id: str, query: str, parse: Callable[[str], Parsed]) -> StandingQuery:
    """Runs in intake. Raises `Rejection` for a query that cannot be read."""
    tree = check_query(query)
    asked = " ".join(word for leaf in _asked(tree) for word in leaf.words)
    terms: list[str] = []
    if asked:
        parsed = parse(asked)
        terms = list(dict.fromkeys(parsed.terms(Span(0, len(parsed.words)))))
        common = {word for word, stop in zip(parsed.words, parsed.stop, strict=True) if stop}
        tree = _refined(tree, dict(zip(parsed.words, parsed.lemmas, strict=True)), common)
    return StandingQuery(
        id=watch_id, query=query, terms=terms, needed=min(_needed(tree), len(terms)), tree=tree
    )


def check_query(query: str) -> Node:
    """All of compiling that can fail, and it needs no language model."""
    tree = parse_query(query)
    if _holds(tree, lambda leaf: False):
        raise Rejection("the query would match nearly everything; give it something to find besides NOT")
    return tree


def matching(watches: Iterable[StandingQuery], document: Document) -> list[StandingQuery]:
    """Runs in stories, on every document."""
    has = _Text(document).has
    return [watch for watch in watches if _holds(watch.tree, has)]


def _holds(node: Node, has: Callable[[Node], bool]) -> bool:
    if not node.parts:
        return has(node)
    results = (_holds(part, has) for part in node.parts)
    return all(results) if node.kind == "and" else any(results) == (node.kind == "or")


def _asked(node: Node) -> Iterator[Node]:
    if node.kind in ("word", "phrase"):
        yield node
    elif node.kind != "not":
        for part in node.parts:
            yield from _asked(part)


def _needed(node: Node) -> int:
    if node.kind in ("and", "or"):
        counts = list(map(_needed, node.parts))
        return sum(counts) if node.kind == "and" else min(counts)
    return 0 if node.kind in ("not", "source") else len(node.words) if node.kind == "phrase" else 1


def _refined(node: Node, lemmas: dict[str, str], common: set[str]) -> Node:
    """Give words their lemmas. A stop word is dropped, unless its capitals make it a name, as in WHO."""
    if node.kind == "word":
        [word] = node.words
        if word in common and word.isupper() and len(word) > 1:
            return Node("acronym", [word])
        return Node("word", list(dict.fromkeys((word, lemmas.get(word, word)))))
    parts = [_refined(part, lemmas, common) for part in node.parts]
    if node.kind == "and":
        telling = [part for part in parts if part.kind != "word" or part.words[0] not in common]
        if any(_asked(Node("and", parts=telling))):
            parts = telling
    return Node(node.kind, node.words, parts)


class _Text:
    """A document's words, worked out only as far as some query asks."""

    def __init__(self, document: Document) -> None:
        self._document, self._stem = document, stemmer(document.lang)
        self._sentences = document.with_title

    def has(self, leaf: Node) -> bool:
        if leaf.kind == "source":
            name = fold(leaf.words[0])
            return name == fold(self._document.ref.source) or self._host.endswith(f".{name}")
        if leaf.kind == "acronym":
            return leaf.words[0] in self._words
        if not leaf.words[0].isascii() and UNSPACED.search(leaf.words[0]):
            return fold("".join(leaf.words) if leaf.kind == "phrase" else leaf.words[0]) in self._unspaced
        stems = list(map(self._stem, leaf.words))
        if leaf.kind == "word":
            return not self._stems.isdisjoint(stems)
        return self._stems.issuperset(stems) and f" {' '.join(stems)} " in self._in_order

    @cached_property
    def _host(self) -> str:
        return f".{urlsplit(self._document.url or '').hostname or ''}"

    @cached_property
    def _words(self) -> set[str]:
        return set(words_in(" ".join(sentence.text for sentence in self._sentences)))

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(self._stem, self._words.union(*(sentence.terms for sentence in self._sentences))))

    @cached_property
    def _in_order(self) -> str:
        return "|".join(f" {' '.join(map(self._stem, words_in(s.text)))} " for s in self._sentences)

    @cached_property
    def _unspaced(self) -> str:
        return fold("|".join(sentence.text for sentence in self._sentences))
