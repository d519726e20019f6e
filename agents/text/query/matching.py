"""Compiles a watch's query, and finds the watches that a document matches."""

from collections.abc import Callable, Iterable, Iterator

from agents.core.documents import Document
from agents.core.watches import Node, StandingQuery
from agents.parsed import Parsed, Span
from agents.text.query.fields import DocumentFields
from agents.text.query.grammar import parse_query
from stream.errors import Rejection


def compile_query(watch_id: str, query: str, parse: Callable[[str], Parsed]) -> StandingQuery:
    """Parse a query and give its words their lemmas, in intake. Raises `Rejection` if it is invalid."""
    tree = check_query(query)
    asked = " ".join(word for leaf in _positive_leaves(tree) for word in leaf.words)
    terms: list[str] = []
    if asked:
        parsed = parse(asked)
        terms = list(dict.fromkeys(parsed.terms(Span(0, len(parsed.words)))))
        common = {word for word, stop in zip(parsed.words, parsed.stop, strict=True) if stop}
        tree = _refined(tree, dict(zip(parsed.words, parsed.lemmas, strict=True)), common)
    return StandingQuery(
        id=watch_id, query=query, terms=terms, needed=min(_terms_needed(tree), len(terms)), tree=tree
    )


def check_query(query: str) -> Node:
    """Parse and validate a query. This needs no language model, so a client can do it."""
    tree = parse_query(query)
    if evaluate(tree, lambda leaf: False):
        raise Rejection("the query would match nearly everything; give it something to find besides NOT")
    return tree


def matching(watches: Iterable[StandingQuery], document: Document) -> list[StandingQuery]:
    """The watches that match, tried one by one. With many watches, `WatchIndex` is faster."""
    has = DocumentFields(document).has
    return [watch for watch in watches if evaluate(watch.tree, has)]


def evaluate(node: Node, has: Callable[[Node], bool]) -> bool:
    """Whether a query is true, given a test for its leaves."""
    if not node.parts:
        return has(node)
    results = (evaluate(part, has) for part in node.parts)
    return all(results) if node.kind == "and" else any(results) == (node.kind == "or")


def _positive_leaves(node: Node) -> Iterator[Node]:
    if node.kind in ("word", "phrase"):
        yield node
    elif node.kind != "not":
        for part in node.parts:
            yield from _positive_leaves(part)


def _terms_needed(node: Node) -> int:
    if node.kind in ("and", "or"):
        counts = list(map(_terms_needed, node.parts))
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
        content = [part for part in parts if part.kind != "word" or part.words[0] not in common]
        if any(_positive_leaves(Node("and", parts=content))):
            parts = content
    return Node(node.kind, node.words, parts)
