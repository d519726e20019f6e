"""The terms in which tweets, references and articles are compared."""

import re
from collections.abc import Iterable
from functools import lru_cache

from agents.text.stems import token_stemmer
from agents.text.tokens import LONGEST_WORD
from agents.text.words import fold_case

STEM_LETTERS = 6  # so that meteor matches meteorite, and Russia matches Russian
_PART = re.compile(r"\d[\d,.]*\d|\w+")
_NOT_A_WORD = re.compile(r"rt$|via$|@|https?:|www\.")


@lru_cache(100_000)
def _terms_of_lemma(lemma: str, lang: str) -> tuple[str, ...]:
    if _NOT_A_WORD.match(lemma):
        return ()
    parts = _PART.findall(fold_case(lemma, lang))
    return tuple(
        p.replace(",", "") if p[0].isdigit() else token_stemmer(lang)(p)[:STEM_LETTERS] for p in parts
    )


def terms_of(lemmas: Iterable[str], lang: str) -> list[str]:
    """The distinct terms of these lemmas, in order."""
    return list(
        dict.fromkeys([term for lemma in lemmas for term in _terms_of_lemma(lemma[:LONGEST_WORD], lang)])
    )


def of_subject(terms: Iterable[str], subject: str, lang: str) -> frozenset[str]:
    """The terms that only name the subject. In Japanese and Chinese, any part of its name counts."""
    named = set(terms_of(subject.split(), lang))
    unspaced = fold_case(subject, lang) if lang in ("ja", "zh") else ""
    return frozenset(term for term in terms if term in named or term in unspaced)
