"""What a sentence says, as the keys by which it is remembered and compared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from agents.novelty import english
from agents.novelty.records import (
    UNASSERTED,
    Figure,
    Shape,
)
from agents.records.documents import Sentence
from agents.watches.words import WORD, stemmer

MAX_STEMS = 60  # of a sentence; it bounds the cost of a run-on one
MIN_WORDS, MAX_WORDS = 3, 60  # of a sentence that is quoted


@lru_cache(64)
def key_maker(lang: str) -> Callable[[str], str]:
    """A term's key, which its other forms and its synonyms share; "" for one that states nothing."""
    stem = stemmer(lang)
    if lang != "en":
        return stem
    same = {stem(word): line[0] for line in english.SYNONYMS for word in line}

    @lru_cache(100_000)
    def key(term: str) -> str:
        if term in english.FILLER or term in english.NUMBERS:
            return ""
        return same.get(stem(term)) or stem(term).replace(",", "")

    return key


def keys_of(terms: list[str], lang: str) -> list[str]:
    """In order, each once."""
    keys = dict.fromkeys(map(key_maker(lang), terms))
    keys.pop("", None)
    return list(keys)[:MAX_STEMS]


# Stems are in lower case, so the capitals in these keys keep them apart.
def amount_key(figure: Figure) -> str:
    return f"{figure.value:.15g}{unit_key(figure)}"


def unit_key(figure: Figure) -> str:
    return f"OF:{figure.unit}"


def turn_key(verb: str) -> str:
    return f"DID:{verb}"


def denial_key(stem: str) -> str:
    """With no stem, the key of every sentence that leaves something unasserted."""
    return f"NOT:{stem}"


@dataclass(slots=True)
class Claim:
    sentence: Sentence
    shape: Shape
    stems: list[str]
    names: list[str]  # the stems of the names in it
    denied: list[str]

    @classmethod
    def of(cls, sentence: Sentence, shape: Shape, lang: str) -> "Claim":
        stems = keys_of(sentence.terms, lang)
        names = keys_of(WORD.findall(" ".join(sentence.entities)), lang) if sentence.entities else []
        denied = keys_of(shape.denied, lang) if shape.denied else []
        return cls(sentence, shape, stems, [name for name in names if name in stems], denied)

    @property
    def keys(self) -> list[str]:
        figures, unasserted = self.shape.figures, self.shape.traits & UNASSERTED
        if not figures and not unasserted and not self.shape.turns:
            return self.stems
        denials = map(denial_key, [*self.denied, ""] if unasserted else ())
        return [
            *self.stems,
            *map(amount_key, figures),
            *map(unit_key, figures),
            *denials,
            *map(turn_key, self.shape.turns),
        ]

    @property
    def quotable(self) -> bool:
        return MIN_WORDS <= self.shape.words <= MAX_WORDS and len(self.keys) > 1
