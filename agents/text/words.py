"""From a text in any language to its words, with no language model."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import regex

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|https?://\S+|www\.\S+|^\s*RT @\w+:?")
_HANDLE = re.compile(r"(?<!\w)@\w+")
_DRAWN_OUT = re.compile(r"(\D)\1{2,}")
_COMBINING = re.compile("[\u0300-\u036f]")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_TOKEN = regex.compile(
    rf"([{UNSPACED}]+)|("
    r"(?<![^\W\d])[:;=]['-]?[)(\]\[dp/|*](?!\w)|<3"
    rf"|@?[\p{{L}}\p{{N}}][[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]*(?:'\p{{L}}+)?"
    r"|[!?.]{1,2}|[,;:\"\p{So}])",
    regex.VERSION1,
)

_NEGATIONS = {
    "en": "no not never nothing nobody none neither nor without cannot hardly aint arent cant couldnt didnt "
    "doesnt dont hasnt havent isnt shouldnt wasnt werent wont wouldnt",
    "tr": "degil yok hic asla",
}
COMMON_WORDS = Path(__file__).with_name("common_words.json")  # by language: documents in 1,000 with each
LONGEST_WORD = 100  # characters, so that caches of words stay small
NEGATION_REACH = 4  # words


@cache
def negations(lang: str) -> frozenset[str]:
    return frozenset(_NEGATIONS.get(lang, "").split())


def fold(text: str, lang: str) -> str:
    """Lower case. Turkish also loses its own letters, since people type it both ways."""
    if lang == "tr":
        text = _COMBINING.sub("", unicodedata.normalize("NFKD", text)).replace("ı", "i")
    return unicodedata.normalize("NFKC", text).lower()


def words(text: str, lang: str) -> list[str]:
    """Words, emoji, emoticons and punctuation. Scripts without spaces give pairs of characters."""
    text = _HANDLE.sub("@user", _MARKUP.sub(" ", html.unescape(text)))
    text = _DRAWN_OUT.sub(r"\1\1", fold(text, lang).replace("’", "'"))
    found = []
    for unspaced, word in _TOKEN.findall(text):
        if word:
            found.append(word[:LONGEST_WORD].replace("'", ""))
        else:
            found += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
    return found


def negated(tokens: Sequence[str], lang: str) -> list[bool]:
    """For each word, whether it closely follows a negation in its clause."""
    negators, reach, flags = negations(lang), 0, []
    for token in tokens:
        flags.append(reach > 0)
        reach = NEGATION_REACH if token in negators else reach - 1 if token[0].isalnum() else 0
    return flags
