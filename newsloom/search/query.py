"""Turns what a user types into an FTS5 query, in which the user's words are never syntax."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.text.stems import stemmer
from agents.text.words import UNSPACED, fold
from stream.errors import UserError

MAX_CHARACTERS = 1000
MAX_NESTING = 10

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f\s]+")
_PART = re.compile(r'-?"[^"]*"?|[()]|[^\s()"]+')
_OPERATORS = ("AND", "OR", "NOT")


@dataclass(frozen=True)
class Search:
    """A document must match every field that is given. Times are Unix seconds."""

    words: str = ""
    entity: str | None = None
    source: str | None = None
    lang: str | None = None
    kind: str | None = None
    since: int | None = None
    until: int | None = None
    limit: int = 20
    offset: int = 0


def indexed_form(text: str) -> str:
    """Normalise text for the index. In a script without spaces, each character becomes a token."""
    return _BEYOND_ASCII.sub(lambda run: UNSPACED.sub(r" \g<0> ", fold(run[0])), text.lower())


def stem_token(word: str, lang: str) -> str:
    """SQLite stems English only, so other languages' stems are indexed too, each with its language."""
    return indexed_form(lang + stemmer(lang)(word))


def expression(search: Search, languages: Sequence[str] = ()) -> str:
    """The FTS5 query, empty without words or an entity. `languages` are those indexed besides English."""
    parts = [f"({words})"] if (words := " ".join(_tokens(search.words, languages))) else []
    if search.entity and search.entity.strip():
        parts.append(f"names : {_phrase(search.entity)}")
    return " AND ".join(parts)


def wanted_words(search: Search) -> list[str]:
    """What to look for, and mark, in a document that matched."""
    words = [part for part in _parts(search.words) if part not in _OPERATORS and not part.startswith("-")]
    return re.findall(r"\w+", indexed_form(" ".join([*words, search.entity or ""])))


def _parts(words: str) -> list[str]:
    if len(words) > MAX_CHARACTERS:
        raise UserError(f"The query is longer than {MAX_CHARACTERS:,} characters.")
    return _PART.findall(re.sub("[“”„«»]", '"', words))


def _tokens(words: str, languages: Sequence[str]) -> list[str]:
    tokens: list[str] = []
    depth = 0
    for part in _parts(words):
        after_term = bool(tokens) and tokens[-1] not in (*_OPERATORS, "(")
        depth += (part == "(") - (part == ")")
        if part == "NOT" and tokens[-1:] == ["AND"]:
            tokens[-1] = part
        elif part in (*_OPERATORS, ")"):
            if not after_term or depth < 0:
                raise _malformed(f"{part} needs a word before it")
            tokens.append(part)
        elif part == "(":
            if depth > MAX_NESTING:
                raise _malformed(f"its brackets are more than {MAX_NESTING} deep")
            tokens += ["AND", part] if after_term else [part]
        elif re.search(r"[^\W_]", part):
            if not part.startswith("-"):
                tokens += ["AND"] * after_term
            elif after_term or tokens[-1:] == ["AND"]:
                tokens[len(tokens) - (not after_term) :] = ["NOT"]
            else:
                raise _malformed(f"{part} needs a word before it, from whose matches to take away")
            tokens.append(_term(part.removeprefix("-"), languages))
    if depth or (tokens and tokens[-1] in _OPERATORS):
        raise _malformed("a bracket is not closed" if depth else f"{tokens[-1]} needs a word after it")
    if words.strip() and not tokens:
        raise _malformed("it has no word in it")
    return tokens


def _term(part: str, languages: Sequence[str]) -> str:
    stems = [f"stems : {_phrase(stem_token(part, lang))}" for lang in languages if part.isalpha()]
    return f"({' OR '.join([_phrase(part) + '*' * part.endswith('*'), *stems])})"


def _phrase(text: str) -> str:
    return '"' + " ".join(re.findall(r"\w+", indexed_form(text))) + '"'


def _malformed(cause: str) -> UserError:
    return UserError(f'The query cannot be read: {cause}. Example: ("port strike" OR dockers) NOT football')
