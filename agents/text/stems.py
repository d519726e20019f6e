"""Stems that do not depend on how a word was typed."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from agents.text.snowball import snowball
from agents.text.words import fold

# Of a Turkish stem: Snowball cuts short words too far, and leaves many of a verb's suffixes on.
LEAST_LETTERS, MOST_LETTERS = 3, 5
_BACK_I = re.compile(r"(?<=a)(?:[^aeiou]*i)+")
_FRONT_OU = re.compile(r"(?:[ou][^aeiou]*)+(?=e)")
_SOFT_S = re.compile(r"(?<=..m[iıuü])s")
_UMLAUTS = str.maketrans("ou", "öü")


@cache
def stemmer(lang: str) -> Callable[[str], str]:
    """For folded words. A language without a Snowball stemmer keeps its words whole."""
    stem = snowball(lang)

    def turkish(word: str) -> str:
        return max(fold(stem(_harmonised(word)), lang)[:MOST_LETTERS], word[:LEAST_LETTERS], key=len)

    return lru_cache(50_000)(turkish if lang == "tr" else stem)


def _harmonised(word: str) -> str:
    """Snowball finds Turkish suffixes by vowel harmony, so the letters that harmony implies are put back."""
    word = _BACK_I.sub(lambda match: match[0].replace("i", "ı"), word)
    word = _FRONT_OU.sub(lambda match: match[0].translate(_UMLAUTS), word)
    return _SOFT_S.sub("ş", word)
