"""Remembers the latest texts, so that a reprint or a retweet is not read again.

Reading a text gives the same result each time, so no output depends on what is remembered.
"""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from cachetools import LRUCache
from msgspec import structs

from agents.core.inputs import ParsedPost, Post
from agents.intake.config import IntakeConfig
from agents.intake.documents import Extraction, SharedFeatures
from agents.intake.parsing import parse_each
from stream.errors import Rejection

MAX_BYTES = 40_000_000  # some 200 articles, or 7,000 tweets
LARGEST_KEPT = 2_000_000
BYTES_AN_ENTRY, BYTES_A_TOKEN, BYTES_A_CHARACTER = 3_000, 130, 4  # roughly

Known = tuple[ParsedPost, SharedFeatures]


def parse_once(posts: Sequence[Post], config: IntakeConfig) -> list[Extraction | Rejection]:
    """As `parse_each`. Posts with the same text share one parse, and the features that the text decides."""
    recent, keys = _recent(config), list(map(_key, posts))
    known: dict[Hashable, Known | Rejection] = {key: recent[key] for key in keys if key in recent}
    new = {key: post for key, post in zip(keys, posts, strict=True) if key not in known}
    for key, parsed in zip(new, parse_each([*new.values()], config) if new else (), strict=True):
        if isinstance(parsed, Rejection):
            known[key] = parsed
            continue
        entry: Known = parsed, {}
        known[key] = entry
        if _size(entry) <= LARGEST_KEPT:
            recent[key] = entry
    return [_for_post(post, known[key]) for key, post in zip(keys, posts, strict=True)]


@lru_cache(1)
def _recent(config: IntakeConfig) -> LRUCache[Hashable, Known]:
    """One for all of a worker's partitions, since copies have different ids and so arrive in any."""
    return LRUCache(MAX_BYTES, _size)


def _key(post: Post) -> Hashable:
    entities = None if post.entities is None else tuple(post.entities)
    return post.kind, post.title, post.text, post.lang, entities, post.cut_off


def _size(entry: Known) -> int:
    parsed, post = entry[0], entry[0].post
    tokens = (
        len(parsed.body.words) + len(parsed.title.words if parsed.title else ()) + len(post.entities or ())
    )
    return BYTES_AN_ENTRY + BYTES_A_TOKEN * tokens + BYTES_A_CHARACTER * len(post.title + post.text)


def _for_post(post: Post, known: Known | Rejection) -> Extraction | Rejection:
    if isinstance(known, Rejection):
        return Rejection(*known.args)
    parsed, features = known
    # Parsing drops the last sentence of a text that was cut off.
    return Extraction(structs.replace(parsed, post=structs.replace(post, text=parsed.post.text)), features)
