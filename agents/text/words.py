"""Patterns that find words, and the folding of their case and accents."""

import re
import unicodedata
from pathlib import Path

COMMON_WORDS = Path(__file__).with_name("common_words.json")  # by language: documents in 1,000 with each
ALPHANUMERIC = re.compile(r"[^\W_]+")
WORD = re.compile(rf"\d+(?:[.,]\d+)+|{ALPHANUMERIC.pattern}")  # a number such as 1,200.5 is one word
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]")  # Thai, kana and Han
_WORD_OR_INITIALS = re.compile(rf"(?:[A-Za-z]\.){{2,}}|{WORD.pattern}")
_ACCENT = re.compile("[\u0300-\u036f]")
_ACCENT_OR_SPACE = re.compile(rf"(?<!и){_ACCENT.pattern}|\s")  # й is a letter of its own


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words_in(text: str) -> list[str]:
    """The words as they are written, except that initials lose their full stops: U.S. becomes US."""
    words = _WORD_OR_INITIALS.findall(text)
    return [word.replace(".", "") if word[-1] == "." else word for word in words]


def strip_accents(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def fold(text: str) -> str:
    """Remove case, accents and white space, so that a query matches however it was typed."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))  # I is the capital of both
    return unicodedata.normalize("NFC", _ACCENT_OR_SPACE.sub("", letters))


def fold_case(text: str, lang: str) -> str:
    """Lower the case, for the classifiers. Only Turkish loses its accents, which people often omit."""
    if lang == "tr":
        text = strip_accents(text).replace("ı", "i")
    return unicodedata.normalize("NFKC", text).lower()
