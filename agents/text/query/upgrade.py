"""Keeps the meaning of release 0.1.0's watches: its rows, and its records, which a rebuild reads again."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from agents.core.inputs import Watch
from agents.core.watches import Node, StandingQuery
from agents.parsed import Parsed
from agents.text.query.grammar import parse_query
from agents.text.query.matching import compile_watch
from agents.text.query.words import sequences
from agents.text.words import WORD
from stream.errors import Rejection

# The query language of release 0.1.0.
_MAX_CHARACTERS, _MAX_TERMS = 1_000, 64
_QUOTES = str.maketrans(dict.fromkeys("“”„«»「」", '"'))
_TOKEN = re.compile(r'[()]|-(?=[\w("])|(?:source:\s*)?"[^"]*"?|(?:source:\s*)?[^\s()"]+', re.IGNORECASE)
_WORD = re.compile(rf"(?:[A-Za-z]\.){{2,}}|{WORD.pattern}")
_OPERATORS = {"(": "(", ")": ")", "AND": "AND", "OR": "OR", "NOT": "NOT", "-": "NOT"}
_REFUSED = re.compile(
    r'(?:&&|\|\|?|or|not|!|[^"]*"[^"]*)$|(?!(?i:source):)(?:[A-Za-z]+:(?!//)\S|.*\*.*\w|.*\w.*\*)'
)
_WAS_REJECTED = "the query was rejected when it was first sent; send it again to add the watch"


def with_current_text(row: dict[str, Any]) -> dict[str, Any]:
    """A watch keeps its parsed query. If its text would now be read otherwise, that is written anew."""
    return row | {"query": _current_text(row["query"], msgspec.convert(row["tree"], Node))}


def compile_old_watch(watch: Watch, parse: Callable[[str], Parsed]) -> StandingQuery:
    """Read a record as release 0.1.0 did. Raises `Rejection` if that did."""
    assert watch.query
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", watch.query).translate(_QUOTES))
    if len(watch.query) > _MAX_CHARACTERS or any(map(_REFUSED.match, tokens)):
        raise Rejection(_WAS_REJECTED)
    tokens = [token for token in tokens if token in _OPERATORS or '"' in token or _WORD.search(token)]
    leaves = {str(n): _leaf(token) for n, token in enumerate(tokens) if token not in _OPERATORS}
    if len(leaves) > _MAX_TERMS or not all(leaf.words for leaf in leaves.values()):
        raise Rejection(_WAS_REJECTED)
    # The operators bind as they did, so today's parser can read them, with a number in place of each term.
    outline = parse_query(" ".join(_OPERATORS.get(token, str(n)) for n, token in enumerate(tokens)))
    asked = " ".join(word for n in _asked(outline) if leaves[n].kind != "source" for word in leaves[n].words)
    parsed = parse(asked) if asked else Parsed(text="", lang="en", words=[])
    lemmas = dict(zip(parsed.words, parsed.lemmas, strict=True))
    common = {word for word, stop in zip(parsed.words, parsed.stop, strict=True) if stop}

    def filled(node: Node) -> Node:
        """A word has its lemma too. A stop word is dropped, unless its capitals make it a name."""
        if not node.parts:
            if (leaf := leaves[node.words[0]]).kind != "word":
                return leaf
            if (word := leaf.words[0]) in common and word.isupper() and len(word) > 1:
                return Node("acronym", [word])
            return Node("word", list(dict.fromkeys((word, lemmas.get(word, word)))))
        parts = list(map(filled, node.parts))
        telling = [part for part in parts if part.kind != "word" or part.words[0] not in common]
        return Node(node.kind, parts=telling if node.kind == "and" and any(map(_asked, telling)) else parts)

    tree = filled(outline)
    return compile_watch(
        Watch(id=watch.id, query=_current_text(watch.query, tree), alert_on="mention"), parse, tree
    )


def _leaf(token: str) -> Node:
    if token.lower().startswith("source:"):
        name = token[len("source:") :].strip().strip('"').strip()
        return Node("source", [name] if name else [])
    words = [word.replace(".", "") if word[-1] == "." else word for word in _WORD.findall(token)]
    return Node("phrase" if len(words) > 1 or token[0] == '"' else "word", words)


def _asked(node: Node) -> list[str]:
    if node.kind in ("word", "phrase"):
        return node.words
    return [] if node.kind == "not" else [word for part in node.parts for word in _asked(part)]


def _current_text(query: str, tree: Node) -> str:
    with suppress(Rejection):
        if _meaning(parse_query(query)) == _meaning(tree):
            return query
    return _written(tree, brackets=False)


def _meaning(node: Node) -> object:
    if node.parts:
        parts = list(map(_meaning, node.parts))
        return parts[0] if len(parts) == 1 and node.kind != "not" else (node.kind, parts)
    return node.kind == "source", node.title, set(sequences(node, "en"))


def _written(node: Node, brackets: bool = True) -> str:
    if node.kind == "not":
        return f"NOT {_written(node.parts[0])}"
    if node.kind == "source":
        return f'source:"{node.words[0]}"'
    if node.kind in ("acronym", "phrase"):
        return f"={node.words[0]}" if node.kind == "acronym" else f'"{" ".join(node.words)}"'
    forms = {tuple(sequences(Node("word", [word]), "en")): word for word in reversed(node.words)}
    parts = list(map(_written, node.parts)) or [_word(word) for word in reversed(forms.values())]
    text = (" AND " if node.kind == "and" else " OR ").join(parts)
    return f"({text})" if brackets and len(parts) > 1 else text


def _word(word: str) -> str:
    """A word such as NEAR must be quoted."""
    with suppress(Rejection):
        if parse_query(word).kind == "word":
            return word
    return f'"{word}"'
