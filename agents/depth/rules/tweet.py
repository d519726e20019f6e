"""A tweet as the rules read it: without links, handles, a retweet's prefix and closing hashtags."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex

from agents.parsed import Parsed

_IGNORED = re.compile(r"^RT @\w+:?|https?://[!-~]*|www\.[!-~]+|(?:via )?@[A-Za-z0-9_]+|(?:[#＃]\w+\s*)+")
_EMOJI = regex.compile(r"(?![©®™])\p{Extended_Pictographic}|[♪♡☆]")
_WESTERN_FACE = re.compile(r"(?<![A-Za-z0-9])[:;=][-']?[)(DPp/\\|*]+(?![A-Za-z0-9])|<3(?!\d)|\b[xX]D\b")
_EASTERN_FACE = re.compile(r"[\^T>*;-][_.]+[\^T<*;](?![A-Za-z])|\^\^|-_+-|\([^()]{0,6}[ωДд∀▽^`゚][^()]{0,6}\)")


class Token(NamedTuple):
    word: str
    lemma: str
    tag: str


class Tweet(NamedTuple):
    text: str  # with full-width signs made half-width
    sentences: list[list[Token]]  # those that hold a word

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence]


def tweet_of(parsed: Parsed) -> Tweet:
    ignored, closing_from = list(_IGNORED.finditer(parsed.text)), len(parsed.text)
    for match in reversed(ignored):
        if parsed.text[match.end() : closing_from].strip():
            break
        closing_from = match.start()

    def blanked(match: re.Match[str]) -> str:
        is_word = match[0][0] in "#＃" and match.start() < closing_from  # a hashtag inside a sentence
        return match[0] if is_word else " " * len(match[0])

    text = _IGNORED.sub(blanked, parsed.text)
    sentences = [
        [
            Token(parsed.words[i], parsed.lemmas[i], parsed.tags[i])
            for i in range(span.start, span.end)
            if text[parsed.starts[i]] != " "
        ]
        for span in parsed.sentences
    ]
    worded = [sentence for sentence in sentences if any(token.word[0].isalnum() for token in sentence)]
    return Tweet(unicodedata.normalize("NFKC", text), worded)


def has_no_emoticon(tweet: Tweet) -> bool:
    text = tweet.text
    return not (_WESTERN_FACE.search(text) or _EASTERN_FACE.search(text) or _EMOJI.search(text))


def lacks(pattern: str) -> Callable[[Tweet], bool]:
    compiled = re.compile(pattern)
    return lambda tweet: not compiled.search(tweet.text)
