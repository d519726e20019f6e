"""Brings the forms of a word together, the same way in queries and in text."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from agents.text.stems import snowball

WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
_WORD_OR_INITIALS = re.compile(rf"(?:[A-Za-z]\.){{2,}}|{WORD.pattern}")
# Scripts that put no space between words.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]")
_DROPPED = re.compile(r"(?<!и)[\u0300-\u036f]|\s")  # й is a letter of its own
_MAX_REMEMBERED = 100_000


def words_in(text: str) -> list[str]:
    """As written, except that U.S. is US."""
    words = _WORD_OR_INITIALS.findall(text)
    return [word.replace(".", "") if word[-1] == "." else word for word in words]


def fold(text: str) -> str:
    """Without case, accents or white space. Turkish ı is i, since I is the capital of either."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return unicodedata.normalize("NFC", _DROPPED.sub("", letters))


@lru_cache(64)
def stemmer(lang: str) -> Callable[[str], str]:
    """A word's folded stem; the folded word in a language that has no Snowball stemmer."""
    cut = snowball(lang)

    @lru_cache(_MAX_REMEMBERED)
    def stem(word: str) -> str:
        lower = word.replace("İ", "i").replace("I", "ı" if lang == "tr" else "i").lower()
        return fold(cut(lower) or lower)

    return stem
