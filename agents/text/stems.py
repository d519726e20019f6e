"""Snowball stemming (Porter, 2001), and its combinations with the folding of case and accents."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer

from agents.text.words import fold, fold_case

# The bounds of a Turkish stem. Snowball cuts short words too far, and leaves many of a verb's suffixes on.
MIN_LETTERS, MAX_LETTERS = 3, 5
_BACK_I = re.compile(r"(?<=a)(?:[^aeiou]*i)+")
_FRONT_OU = re.compile(r"(?:[ou][^aeiou]*)+(?=e)")
_SOFT_S = re.compile(r"(?<=..m[iıuü])s")
_UMLAUTS = str.maketrans("ou", "öü")


def snowball(lang: str) -> Callable[[str], str]:
    """The plain stemmer, for words in lower case. A language that has none keeps its words whole."""
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer({"nb": "no"}.get(lang, lang), 0).stemWord
    except KeyError:
        return str
    return stem


@lru_cache(64)
def stemmer(lang: str) -> Callable[[str], str]:
    """A stemmer for words as they are written. It folds each stem, so that queries and text match."""
    cut = snowball(lang)

    @lru_cache(100_000)
    def stem(word: str) -> str:
        lower = word.replace("İ", "i").replace("I", "ı" if lang == "tr" else "i").lower()
        return fold(cut(lower) or lower)

    return stem


@cache
def token_stemmer(lang: str) -> Callable[[str], str]:
    """A stemmer for words that `fold_case` has already folded, as in tweets typed without accents."""
    cut = snowball(lang)

    def turkish(word: str) -> str:
        return max(fold_case(cut(_harmonised(word)), lang)[:MAX_LETTERS], word[:MIN_LETTERS], key=len)

    return lru_cache(50_000)(turkish if lang == "tr" else cut)


def _harmonised(word: str) -> str:
    """Restore the Turkish letters that vowel harmony implies, since Snowball finds suffixes by them."""
    word = _BACK_I.sub(lambda match: match[0].replace("i", "ı"), word)
    word = _FRONT_OU.sub(lambda match: match[0].translate(_UMLAUTS), word)
    return _SOFT_S.sub("ş", word)
