"""Splits queries and documents into words, and says which of a document's words a query's word stands for."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson

from agents.core.watches import Node
from agents.text.stems import stemmer
from agents.text.words import UNSPACED, WORD, fold, word_set

IRREGULAR = Path(__file__).with_name("irregular.json")
# A query that is typed as a sentence need not match these.
FILLERS = word_set(
    "a about an any are as at be been by for from had has have in into is its of on over some than that the "
    "their these this those to was were with"
)
# In capitals, these are names: WHO, US, IT.
EVERYDAY = FILLERS | word_set(
    "all am but can did do go he her him his how if it may me my no now off one our out per see she so up us "
    "via we who why will yet you"
)

# In a script without spaces, each character is a word, with any mark that voices it.
_WORD = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}|\d+(?:[.,]\d+)+|[^\W_{UNSPACED.pattern[1:-1]}]+|(?!・){UNSPACED.pattern}[゙゚ﾞﾟ]?"
)
_WILDCARD = re.compile(r"\*|(?<=\w)\?+(?=[\w*])")
_AS_LETTERS, _AS_SIGNS = str.maketrans("*?", "ǂǃ"), str.maketrans("ǂǃ", "*?")
folded = lru_cache(100_000)(fold)


class Term(NamedTuple):
    """One word of a query, for documents in one language."""

    key: str  # a stem; or = and a folded word; or = and the start of one, and *
    pattern: re.Pattern[str] | None = None  # what the word must also match
    cased: bool = False  # the pattern is for the word as written, and not folded


def split(text: str) -> list[str]:
    """The words as they are written, except that initials lose their full stops: U.S. becomes US."""
    return [word.replace(".", "") if word[-1] == "." else word for word in _WORD.findall(text)]


def offsets(text: str) -> list[tuple[int, int]]:
    """Where each word of `split` is."""
    return [found.span() for found in _WORD.finditer(text)]


def split_query(text: str) -> list[str]:
    """As `split`, but a word keeps its wildcards. A script without spaces needs none."""
    if UNSPACED.search(text):
        return split(text)
    words = split(_WILDCARD.sub(lambda found: found[0].translate(_AS_LETTERS), text))
    return [word.translate(_AS_SIGNS) for word in words] if WORD.search(text) else []


def has_wildcard(word: str) -> bool:
    return "*" in word or "?" in word


@cache
def irregular_lemmas() -> dict[str, str]:
    """The English forms that stemming does not join to their lemma, such as "paid"."""
    lemmas: dict[str, str] = orjson.loads(IRREGULAR.read_bytes())
    return lemmas


def sequences(leaf: Node, lang: str) -> list[tuple[Term, ...]]:
    """The runs of words that a word, phrase or exact form stands for. Any one of them will do."""
    return _sequences(leaf.kind, tuple(leaf.words), lang)


@lru_cache(200_000)
def _sequences(kind: str, words: tuple[str, ...], lang: str) -> list[tuple[Term, ...]]:
    runs = map(split_query, words if kind == "word" else [" ".join(words)])
    return [tuple(_term(word, kind in ("exact", "acronym"), lang) for word in run) for run in runs if run]


def _term(word: str, exact: bool, lang: str) -> Term:
    if not (exact or has_wildcard(word)):
        return Term(stemmer(lang)(word))
    text = word if exact else fold(word)
    first, *others = (re.escape(piece).replace(r"\?", ".") for piece in text.split("*"))
    # Atomic groups keep a word with many wildcards from taking exponential time.
    rest = "".join(f"(?>.*?{piece})" for piece in others[:-1]) + "".join(f".*{last}" for last in others[-1:])
    start = fold(re.split(r"[*?]", word)[0])
    key = f"={start}*" if has_wildcard(word) else f"={start}"
    return Term(key, re.compile(first + rest) if exact or key != f"={text}" else None, exact)
