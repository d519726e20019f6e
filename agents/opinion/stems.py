"""Stems that do not depend on how a word was typed."""

from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer

# Snowball reads Turkish vowel harmony from the very letters that folding removes, so words are cut instead.
TURKISH_STEM_LETTERS = 5


@cache
def stemmer(lang: str) -> Callable[[str], str]:
    """For folded words. A language without a Snowball stemmer keeps its words whole."""
    if lang == "tr":
        return lambda word: word[:TURKISH_STEM_LETTERS]
    try:
        return lru_cache(50_000)(Stemmer.Stemmer(lang).stemWord)
    except KeyError:
        return lambda word: word
