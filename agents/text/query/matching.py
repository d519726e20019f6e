"""Compiles a watch, and describes what it finds in a document."""

from collections.abc import Callable, Iterator

from agents.core.inputs import Watch
from agents.core.watches import ABOUT, Node, StandingQuery, WatchMatch
from agents.parsed import Parsed, Span
from agents.text.query.fields import LABELS, DocumentFields
from agents.text.query.grammar import parse_query
from agents.text.query.prominence import prominence
from agents.text.query.words import has_wildcard
from agents.text.words import UNSPACED

MAX_MENTIONS = 100


def compile_watch(watch: Watch, parse: Callable[[str], Parsed], tree: Node | None = None) -> StandingQuery:
    """Parse a query, and find the lemmas by which novelty knows its subject. Raises `Rejection`."""
    assert watch.query
    tree, terms = tree or parse_query(watch.query), []
    if asked := " ".join(filter(None, map(_plain_words, positive_leaves(tree)))):
        parsed = parse(asked)
        terms = list(dict.fromkeys(parsed.terms(Span(0, len(parsed.words)))))
    return StandingQuery(
        id=watch.id,
        query=watch.query,
        terms=terms,
        needed=min(_terms_needed(tree), len(terms)),
        tree=tree,
        alert_on=watch.alert_on,
        archive=watch.archive,
    )


def match_of(watch: StandingQuery, text: DocumentFields) -> WatchMatch:
    """Describe the match of a document that the watch's query is true of."""
    score, mentions = prominence(watch.tree, text)
    terms = watch.terms
    if has_wildcard(watch.query):  # only the document can tell which words a wildcard stands for
        leaves = (leaf for leaf in positive_leaves(watch.tree) if any(map(has_wildcard, leaf.words)))
        found = (text.sentences[m.sentence].text[m.start : m.end] for w in leaves for m in text.mentions(w))
        terms = list(dict.fromkeys([*terms, *" ".join(found).lower().split()[:MAX_MENTIONS]]))
    return WatchMatch(
        id=watch.id,
        terms=terms,
        needed=watch.needed or min(1, len(terms) - len(watch.terms)),
        prominence=score,
        mentions=mentions[:MAX_MENTIONS],
        alerts=score >= ABOUT or watch.alert_on == "mention",
    )


def positive_leaves(node: Node) -> Iterator[Node]:
    """The words, phrases and entities that a query looks for."""
    if node.kind != "not":
        for part in node.parts:
            yield from positive_leaves(part)
    if not node.parts and node.kind not in LABELS:
        yield node


def _plain_words(leaf: Node) -> str:
    words = [word for word in leaf.words[: 1 if leaf.kind == "word" else None] if not has_wildcard(word)]
    return ("" if any(map(UNSPACED.match, words)) else " ").join(words)


def _terms_needed(node: Node) -> int:
    if node.kind in ("not", *LABELS):
        return 0
    if node.parts:
        counts = list(map(_terms_needed, node.parts))
        return min(counts) if node.kind == "or" else sum(counts)
    return 1 if node.kind == "entity" else len(_plain_words(node).split()) or 1
