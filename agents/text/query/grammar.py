"""Parses a query into a tree. NEAR binds tightest, then NOT, then AND (which a space implies), then OR.

It needs no language model, so a query means the same in a command, in the server and in an agent.
"""

import re
import unicodedata
from typing import Literal, NamedTuple, NoReturn

from agents.core.watches import Node
from agents.text.query.words import EVERYDAY, FILLERS, has_wildcard, irregular_lemmas, split_query
from stream.errors import Rejection

MAX_CHARACTERS = 20_000
MAX_TERMS = 1_000
MAX_DEPTH = 32
MAX_DISTANCE, USUAL_DISTANCE = 1_000, 10
_SHOWN = 24  # characters on each side of a fault

Field = Literal["title", "exact", "entity", "source", "lang", "kind"]
# The second spellings are those of other monitoring tools.
FIELDS: dict[str, Field] = {
    "title": "title",
    "entity": "entity",
    "source": "source",
    "lang": "lang",
    "kind": "kind",
    "headline": "title",
    "intitle": "title",
    "site": "source",
    "domain": "source",
    "language": "lang",
    "raw": "exact",
}
_SIGNS = {"&&": "AND", "&": "AND", "and": "AND", "||": "OR", "|": "OR", "or": "OR", "not": "NOT"}
_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»「」『』", '"'))
_TOKEN = re.compile(
    rf"""(?P<comment> <<<.*?>>> | \+(?=[\w"(]) )
    | (?P<bracket> [()] )
    | (?P<NOT> [-!−–](?=[\w("‘{{=\#@]) | !(?=\s) (?<!\S!) )
    | (?P<field> (?i:{"|".join(FIELDS)}): | (?:=|\+\+)(?=[\w"(‘]) )
    | (?P<NEAR> (?: (?i:O?NEAR|PRE|W)/\w* | O?NEAR ) (?![^\s()"]) )
    | (?P<phrase> (?: "[^"]*" | [‘'][^‘"]{{1,200}}?[’'](?!\w) ) (?:~\d+)? )
    | (?P<exact> \{{[^{{}}]*\}} )
    | (?P<unclosed> ["{{] )
    | (?P<word> [^\s()"|]+ | \|+ )""",
    re.VERBOSE | re.DOTALL,
)
_UNKNOWN_FIELD = re.compile(r"([A-Za-z]+):(?!//)\S")
_KINDS = {"article": "article", "articles": "article", "tweet": "tweet", "tweets": "tweet"}


class _Token(NamedTuple):
    kind: str  # the name of a group of `_TOKEN`, a bracket, AND, OR, or "end"
    text: str
    at: int


def parse_query(query: str, *, narrows: bool = False) -> Node:
    """Parse a query, or raise a `Rejection` that tells the user what to change, and where.

    One that only `narrows` a list or a report may consist of what to leave out.
    """
    if len(query) > MAX_CHARACTERS:
        raise Rejection(f"the query has {len(query):,} characters, and the limit is {MAX_CHARACTERS:,}")
    tree = _Parser(unicodedata.normalize("NFKC", query).translate(_QUOTES)).whole()
    if _true_of_nothing(tree) and not narrows:
        raise Rejection("the query would match nearly everything; give it something to find besides NOT")
    return tree


def joined(kind: Literal["and", "or"], parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(kind, parts=parts)


class _Parser:
    def __init__(self, query: str) -> None:
        self._query, self._terms = query, 0
        self._tokens = [_Token("end", "", len(query)), *reversed(self._split())]

    def whole(self) -> Node:
        if len(self._tokens) == 1:
            raise Rejection("the query has no words")
        tree = self._disjunction(0, ())
        if self._tokens[-1].kind != "end":
            self._fail("has a ) without a ( before it", self._tokens[-1])
        return tree

    def _split(self) -> list[_Token]:
        tokens: list[_Token] = []
        for found in _TOKEN.finditer(self._query):
            kind, text = str(found.lastgroup), found[0]
            if kind == "bracket":
                kind = text
            elif kind == "word" and text == "ANDNOT":
                kind = "NOT"
            elif kind == "word" and not (tokens and tokens[-1].kind == "field"):
                kind = _SIGNS.get(text.lower(), kind)
            if kind != "comment" and (kind != "word" or split_query(text)):
                tokens.append(_Token(kind, text, found.start()))
        return tokens

    def _disjunction(self, depth: int, fields: tuple[Field, ...]) -> Node:
        parts = [self._conjunction(depth, fields)]
        while self._take("OR"):
            parts.append(self._conjunction(depth, fields))
        return joined("or", parts)

    def _conjunction(self, depth: int, fields: tuple[Field, ...]) -> Node:
        parts = [self._negation(depth, fields)]
        while self._tokens[-1].kind not in ("OR", ")", "end"):
            self._take("AND")
            parts.append(self._negation(depth, fields))
        content = [part for part in parts if part.kind != "word" or part.words[0] not in FILLERS]
        return joined("and", content if any(not _true_of_nothing(part) for part in content) else parts)

    def _negation(self, depth: int, fields: tuple[Field, ...]) -> Node:
        self._check_depth(depth)
        if not (token := self._take("NOT")):
            return self._proximity(depth, fields)
        before = self._query[: token.at].rstrip().lower()
        among_words = self._tokens[-1].kind == "word" and not before.endswith((")", '"', " and"))
        if token.text.islower() and among_words:  # as in: verdict not guilty
            self._fail("needs NOT in capitals to leave something out, or quotes to find the word", token)
        return Node("not", parts=[self._negation(depth + 1, fields)])

    def _proximity(self, depth: int, fields: tuple[Field, ...]) -> Node:
        node = self._operand(depth, fields)
        while token := self._take("NEAR"):
            depth += 1
            name, slash, number = token.text.upper().partition("/")
            ordered = name in ("ONEAR", "PRE") or number.endswith("F")
            distance = self._distance(number.removesuffix("F"), token) if slash else USUAL_DISTANCE
            parts = [node, self._operand(depth, fields)]
            if not all(map(_has_place, parts)):
                self._fail("can put only words, phrases, entities and groups with OR beside NEAR", token)
            node = Node("near", parts=parts, distance=distance, ordered=ordered)
        return node

    def _operand(self, depth: int, fields: tuple[Field, ...]) -> Node:
        self._check_depth(depth)
        token = self._tokens.pop()
        if token.kind == "field":
            if self._tokens[-1].kind in ("end", ")", "AND", "OR"):
                self._fail(f"needs a name or word after {token.text}", token)
            return self._operand(depth + 1, (*fields, FIELDS.get(token.text[:-1].lower(), "exact")))
        if token.kind == "(":
            inner = self._disjunction(depth + 1, fields)
            if not self._take(")"):
                self._fail("has a ( that is never closed", token)
            return inner
        if token.kind == "unclosed":
            self._fail(f"has a {token.text} that is never closed", token)
        if token.kind == "end":
            self._fail("ends where a word or phrase should follow", token)
        if token.kind not in ("word", "phrase", "exact"):
            self._fail(f"needs a word or phrase before {token.text}", token)
        return self._leaf(token, fields)

    def _leaf(self, token: _Token, fields: tuple[Field, ...]) -> Node:
        text, slop, title = token.text, "", "title" in fields
        if token.kind == "phrase" and text[-1].isdigit():
            text, _, slop = text.rpartition("~")
        text = text if token.kind == "word" else text[1:-1].strip()
        if not (words := split_query(text)):
            self._fail("has a phrase with no words in it", token)
        self._terms += len(words) if slop else 1
        if self._terms > MAX_TERMS:
            self._fail(f"has more than {MAX_TERMS:,} words and phrases", token)
        for field in reversed(fields):
            if field != "title" and field != "exact":
                return self._value(field, text, token, title)
        if token.kind == "word" and (unknown := _UNKNOWN_FIELD.match(text)):
            known = "title:, entity:, source:, lang: and kind:"
            self._fail(f"has no field {unknown[0][:-1]}, only {known}; quote the text to look for it", token)
        if any(word[0] in "*?" for word in words):
            self._fail("needs a letter before *", token)
        if token.kind == "exact" or "exact" in fields:
            return Node("exact", words, title=title)
        if slop and len(words) > 1:
            self._check_depth(len(words), token)
            node, *others = (_word(word, title) for word in words)
            for other in others:
                node = Node("near", parts=[node, other], distance=self._distance(slop, token))
            return node
        if len(words) > 1 or token.kind == "phrase":
            return Node("phrase", words, title=title)
        return _word(words[0], title)

    def _value(
        self, field: Literal["entity", "source", "lang", "kind"], text: str, token: _Token, title: bool
    ) -> Node:
        if "*" in text:
            self._fail(f"cannot use * after {field}:", token)
        if field == "kind" and text.lower() not in _KINDS:
            self._fail("needs article or tweet after kind:", token)
        if field == "lang" and not re.fullmatch(r"(?i)[a-z]{2,3}([-_]\w+)?", text):
            self._fail("needs a code such as en after lang:", token)
        if field in ("kind", "lang"):
            text = _KINDS.get(text.lower()) or re.split("[-_]", text.lower())[0]
        return Node(field, [text], title=title and field == "entity")

    def _distance(self, number: str, token: _Token) -> int:
        if not (number.isdecimal() and len(number) < 9 and int(number) <= MAX_DISTANCE):
            self._fail(f"needs a distance of 0 to {MAX_DISTANCE:,} words, as in NEAR/5", token)
        return int(number)

    def _check_depth(self, depth: int, token: _Token | None = None) -> None:
        if depth > MAX_DEPTH:
            self._fail(f"nests brackets, NOT and NEAR more than {MAX_DEPTH} deep", token or self._tokens[-1])

    def _take(self, kind: str) -> _Token | None:
        return self._tokens.pop() if self._tokens[-1].kind == kind else None

    def _fail(self, fault: str, token: _Token) -> NoReturn:
        at, query = token.at, self._query
        before = "…" * (at > _SHOWN) + query[max(0, at - _SHOWN) : at]
        after = query[at : at + _SHOWN] + "…" * (len(query) > at + _SHOWN)
        place = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", f"{before}▶{after}")
        raise Rejection(f"the query {fault}, at character {at + 1:,}: “{place}”")


def _word(word: str, title: bool) -> Node:
    if len(word) > 1 and word.isupper() and word.lower() in EVERYDAY:
        return Node("exact", [word], title=title)
    lemma = None if has_wildcard(word) else irregular_lemmas().get(word)
    return Node("word", [word, lemma] if lemma else [word], title=title)


def _has_place(node: Node) -> bool:
    """Whether what a part matches is at a place in the text."""
    return node.kind not in ("and", "not", "source", "lang", "kind") and all(map(_has_place, node.parts))


def _true_of_nothing(node: Node) -> bool:
    results = map(_true_of_nothing, node.parts)
    return all(results) if node.kind == "and" else any(results) != (node.kind == "not")
