"""The tokenizer of the text classifiers. It suits tweets in any language, and needs no language model."""

import html
import re

import regex

from agents.text.words import fold_case

LONGEST_WORD = 100  # characters, so that caches of words stay small
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|https?://\S+|www\.\S+|^\s*RT @\w+:?")
_HANDLE = re.compile(r"(?<!\w)@\w+")
_REPEATED = re.compile(r"(\D)\1{2,}")
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_TOKEN = regex.compile(
    rf"([{UNSPACED_SCRIPTS}]+)|("
    r"(?<![^\W\d])[:;=]['-]?[)(\]\[dp/|*](?!\w)|<3"
    rf"|@?[\p{{L}}\p{{N}}][[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]*(?:'\p{{L}}+)?"
    r"|[!?.]{1,2}|[,;:\"\p{So}])",
    regex.VERSION1,
)


def tokenize(text: str, lang: str) -> list[str]:
    """Split text into words, emoji and punctuation. A script without spaces gives pairs of characters."""
    text = _HANDLE.sub("@user", _MARKUP.sub(" ", html.unescape(text)))
    text = _REPEATED.sub(r"\1\1", fold_case(text, lang).replace("’", "'"))
    found = []
    for unspaced, word in _TOKEN.findall(text):
        if word:
            found.append(word[:LONGEST_WORD].replace("'", ""))
        else:
            found += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
    return found
