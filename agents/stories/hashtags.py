"""A tweet's hashtags, by which the earlier tweets on its event are found."""

import re

from agents.core.documents import Document
from agents.text.hashes import fingerprint

MAX_HASHTAGS = 4
_HASHTAG = re.compile(r"(?<!&)#([^\W\d]\w+)")


def hashtag_signatures(tweet: Document) -> dict[str, int]:
    """Each hashtag, with the signature by which the archive finds its tweets."""
    tags = dict.fromkeys(tag.casefold() for s in tweet.sentences for tag in _HASHTAG.findall(s.text))
    return {tag: fingerprint(f"hashtag {tag}") for tag in list(tags)[:MAX_HASHTAGS]}


def without_hashtags(text: str) -> str:
    return _HASHTAG.sub(" ", text)
