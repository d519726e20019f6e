"""Keeps the meaning of the watches that release 0.1.0 stored."""

from contextlib import suppress
from typing import Any

import msgspec

from agents.core.watches import Node
from agents.text.query.grammar import parse_query
from agents.text.query.words import sequences
from stream.errors import Rejection


def with_current_text(row: dict[str, Any]) -> dict[str, Any]:
    """A watch keeps its parsed query. If its text would now be read otherwise, that is written anew."""
    tree = msgspec.convert(row["tree"], Node)
    with suppress(Rejection):
        if _meaning(parse_query(row["query"])) == _meaning(tree):
            return row
    return row | {"query": _written(tree, brackets=False)}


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
