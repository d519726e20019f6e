"""Turns a sentence into keys: the stems, figures, denials and turning points by which it is compared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log1p
from typing import NamedTuple

from agents.core.documents import Sentence
from agents.novelty import english
from agents.novelty import records as is_
from agents.novelty.records import UNASSERTED, Shape
from agents.text.figures import NUMBERS, Figure
from agents.text.negation import DENIALS
from agents.text.speech import FILLER
from agents.text.stems import stemmer
from agents.text.words import WORD

MAX_STEMS = 60  # of a sentence; it bounds the cost of a run-on one
MIN_WORDS, MAX_WORDS = 3, 60  # of a sentence that is quoted
_PASTED = ("...", "http", " - ")  # the signs of search results and link lists
_FRAGMENT = 4  # stems


@lru_cache(64)
def key_maker(lang: str) -> Callable[[str], str]:
    """Maps a term to a key that its other forms and synonyms share, or to "" if it is filler."""
    stem = stemmer(lang)
    if lang != "en":
        return stem
    same = {stem(word): line[0] for line in english.SYNONYMS for word in line}

    @lru_cache(100_000)
    def key(term: str) -> str:
        if term in FILLER or term in NUMBERS:
            return ""
        return same.get(stem(term)) or stem(term).replace(",", "")

    return key


def keys_of(terms: list[str], lang: str) -> list[str]:
    """The terms' distinct keys, in order."""
    keys = dict.fromkeys(map(key_maker(lang), terms))
    keys.pop("", None)
    return list(keys)[:MAX_STEMS]


def calls_false(stems: Iterable[str]) -> bool:
    """Whether one of these English stems is a word such as "hoax" or "deny"."""
    return not _denials().isdisjoint(stems)


@cache
def _denials() -> frozenset[str]:
    return frozenset(keys_of(sorted(DENIALS), "en"))


# Stems are in lower case, so the capitals in these keys keep them apart.
def amount_key(figure: Figure) -> str:
    return f"{figure.value:.15g}{unit_key(figure)}"


def unit_key(figure: Figure) -> str:
    return f"OF:{figure.unit}"


def turn_key(verb: str) -> str:
    return f"DID:{verb}"


def denial_key(stem: str) -> str:
    """The key of a denied stem. That of "" tags any sentence that negates or supposes something."""
    return f"NOT:{stem}"


class Form(NamedTuple):
    """The last fields of a `NoveltyVector`, which depend on the sentence alone."""

    harm: float
    length: float
    boilerplate: float
    fragment: float
    statement: float
    quote: float
    capitals: float

    @classmethod
    def of(cls, text: str, shape: Shape, stems: list[str]) -> "Form":
        traits = shape.traits
        return cls(
            not english.HARM.isdisjoint(stems),
            log1p(len(stems) or 1),
            bool(traits & is_.CAPTION) or any(map(text.__contains__, _PASTED)),
            len(stems) < _FRAGMENT,
            bool(traits & is_.CLAUSE) + bool(traits & is_.ENDED) - bool(traits & is_.QUESTION),
            bool(traits & is_.QUOTE),
            shape.capitals / max(1, shape.words),
        )


@dataclass(slots=True)
class Claim:
    """A sentence with its keys."""

    sentence: Sentence
    shape: Shape
    stems: list[str]
    names: list[str]  # the stems of the names in it
    denied: list[str]
    keys: list[str]  # its stems, and then the keys of its figures, denials and turning points
    said: str  # its keys, with spaces between
    quotable: bool
    form: Form

    @classmethod
    def of(cls, sentence: Sentence, shape: Shape, lang: str) -> "Claim":
        stems = keys_of(sentence.terms, lang)
        names = keys_of(WORD.findall(" ".join(sentence.entities)), lang) if sentence.entities else []
        denied = keys_of(shape.denied, lang) if shape.denied else []
        keys = [
            *stems,
            *map(amount_key, shape.figures),
            *map(unit_key, shape.figures),
            *map(denial_key, [*denied, ""] if shape.traits & UNASSERTED else ()),
            *map(turn_key, shape.turns),
        ]
        quotable = MIN_WORDS <= shape.words <= MAX_WORDS and len(keys) > 1
        names = [name for name in names if name in stems]
        form = Form.of(sentence.text, shape, stems)
        return cls(sentence, shape, stems, names, denied, keys, " ".join(keys), quotable, form)
