"""Refuses a text that would take too long to parse, without parsing it."""

import re
from itertools import islice

import regex

from stream.errors import Rejection

MAX_TOKENS = 200_000  # ten times the longest article in the evaluation data
MAX_DIFFERENT_TOKENS = 50_000  # each new word takes about 4 kB while its text is parsed
MAX_SENTENCES = 10_000
# No tokenizer in use cuts much finer: a run of letters, a run of digits, or any other one character.
# Scripts that put no space between words count by the letter.
_TOKEN = regex.compile(
    r"(?V1)[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}]]{1,40}"
    r"|\d{1,40}|\S"
)
# Each of these ends a sentence, so counting them finds most texts that are over the limit.
_SURE_END = re.compile(r"\w[^\w\n]{0,9}\n[ \r]*\n|[a-z]{4}\. [A-Z]|[a-z]{3}[.!?]\n[A-Z]|\w。\w")


def check_size(*texts: str) -> None:
    """The limits hold for these texts together. Raises `Rejection`."""
    text = " ".join(texts)
    tokens = (
        [m[0] for m in islice(_TOKEN.finditer(text), MAX_TOKENS + 1)]
        if len(text) > MAX_DIFFERENT_TOKENS
        else []
    )
    if len(tokens) > MAX_TOKENS:
        raise Rejection(
            f"it has more than {MAX_TOKENS:,} tokens (words, numbers and marks); send it as several records"
        )
    if len(set(tokens)) > MAX_DIFFERENT_TOKENS:
        raise Rejection(
            f"it has more than {MAX_DIFFERENT_TOKENS:,} different words; send it as several records"
        )
    if len(text) > 3 * MAX_SENTENCES:  # a match takes at least three characters
        check_sentences(len(_SURE_END.findall(text)))


def check_sentences(count: int) -> None:
    if count > MAX_SENTENCES:
        raise Rejection(f"its text has more than {MAX_SENTENCES:,} sentences; send it as several documents")
