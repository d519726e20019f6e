"""Parses a query into a tree. NOT binds tightest, then AND (which a space implies), then OR."""

import re
import unicodedata

from agents.core.watches import Node
from agents.text.words import words_in
from stream.errors import Rejection

MAX_CHARACTERS = 1_000
MAX_TERMS = 64
MAX_DEPTH = 8

_QUOTES = str.maketrans(dict.fromkeys("“”„«»「」", '"'))
_TOKEN = re.compile(r'[()]|-(?=[\w("])|(?:source:\s*)?"[^"]*"?|(?:source:\s*)?[^\s()"]+', re.IGNORECASE)
_FIELD = re.compile(r"([A-Za-z]+):(?!//)\S")
_SIGNS = {"&": "AND", "&&": "AND", "|": "OR", "||": "OR", "or": "OR", "not": "NOT", "!": "NOT"}


def parse_query(query: str) -> Node:
    """Parse a query, or raise a `Rejection` that tells the user what to change."""
    if len(query) > MAX_CHARACTERS:
        raise Rejection(f"the query has {len(query):,} characters, and the limit is {MAX_CHARACTERS:,}")
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", query).translate(_QUOTES))
    parser = _Parser(
        [token for token in tokens if token in ("(", ")", "-", *_SIGNS) or '"' in token or words_in(token)]
    )
    if not parser.tokens:
        raise Rejection("the query has no words")
    tree = parser.disjunction(0)
    if parser.tokens:
        raise Rejection("the query has a ) without a ( before it")
    return tree


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens, self._terms = [t for t in reversed(tokens) if t != "&"], 0

    def disjunction(self, depth: int) -> Node:
        parts = [self._conjunction(depth)]
        while self._take("OR"):
            parts.append(self._conjunction(depth))
        return parts[0] if len(parts) == 1 else Node("or", parts=parts)

    def _conjunction(self, depth: int) -> Node:
        parts = [self._operand(depth)]
        while self.tokens and self.tokens[-1] not in ("OR", ")"):
            self._take("AND")
            parts.append(self._operand(depth))
        return parts[0] if len(parts) == 1 else Node("and", parts=parts)

    def _operand(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise Rejection(f"the query nests parentheses and NOT more than {MAX_DEPTH} deep")
        if not self.tokens:
            raise Rejection("the query ends where a word or phrase should follow")
        token = self.tokens.pop()
        if token in ("NOT", "-"):
            return Node("not", parts=[self._operand(depth + 1)])
        if token == "(":
            inner = self.disjunction(depth + 1)
            if not self._take(")"):
                raise Rejection("the query has a ( that is never closed")
            return inner
        if token in ("AND", "OR", ")"):
            raise Rejection(f"the query needs a word or phrase before {token}")
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise Rejection(
                f"the query has more than {MAX_TERMS} words and phrases; split it into two watches"
            )
        return _term(token)

    def _take(self, wanted: str) -> bool:
        return bool(self.tokens and self.tokens[-1] == wanted and self.tokens.pop())


def _term(token: str) -> Node:
    if token.count('"') == 1:
        raise Rejection("the query has a quotation mark that is never closed")
    if token in _SIGNS:
        raise Rejection(f"write {_SIGNS[token]} in place of {token}, or put it inside a quoted phrase")
    if token.lower().startswith("source:"):
        if not (name := token[len("source:") :].strip().strip('"').strip()):
            raise Rejection('source: needs a name, as in source:"Harbour Times"')
        return Node("source", [name])
    if field := _FIELD.match(token):
        raise Rejection(f"the query has no field {field[1]}:, only source:; quote the text to look for it")
    if "*" in token:
        raise Rejection("the query cannot use *; a word matches its inflected forms without it")
    if not (words := words_in(token)):
        raise Rejection("the query has a phrase with no words in it")
    return Node("phrase" if len(words) > 1 or token[0] == '"' else "word", words)
