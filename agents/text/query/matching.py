"""Compiles a watch's query, and finds the watches that a document matches."""

from collections.abc import Callable, Iterable, Iterator

from agents.core.documents import Document
from agents.core.watches import Node, StandingQuery
from agents.parsed import Parsed, Span
from agents.text.query.grammar import parse_query
from agents.text.query.text import Text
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
    if holds(tree, lambda leaf: False):
        raise Rejection("the query would match nearly everything; give it something to find besides NOT")
    return tree


def matching(watches: Iterable[StandingQuery], document: Document) -> list[StandingQuery]:
    """Tries each watch in turn. `WatchIndex` is for many watches."""
    has = Text(document).has
    return [watch for watch in watches if holds(watch.tree, has)]


def holds(node: Node, has: Callable[[Node], bool]) -> bool:
    if not node.parts:
        return has(node)
    results = (holds(part, has) for part in node.parts)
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
