"""Terms for scripts that put no space between words, where there is no dictionary to find the words."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex

# Thai, Lao, Myanmar, Khmer, kana and Han; and Hangul, whose words are joined to their particles.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]")
_UNSPACED_LETTER = r"[\p{Han}\p{Hangul}\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}]"
_RUN = regex.compile(
    rf"(?V1)(?P<letters>[{_UNSPACED_LETTER}&&[\p{{L}}\p{{M}}]]{{1,400}})"
    r"|[\p{Katakana}ー]{1,80}|\p{Hiragana}{1,80}"
    rf"|[\w--{_UNSPACED_LETTER}--\p{{Katakana}}--\p{{Hiragana}}]{{1,80}}|."
)


def unspaced_words(chunk: str) -> Iterator[tuple[str, str]]:
    """Tokens and their terms. Each letter stands for the pair that it begins, as in search engines."""
    for run in _RUN.finditer(chunk):
        letters = regex.findall(r"\X", run[0]) if run["letters"] else [run[0]]
        for letter, following in pairwise(letters[:-1]):
            yield letter, letter + following
        last_pair = "".join(letters[-2:])
        yield last_pair, last_pair
