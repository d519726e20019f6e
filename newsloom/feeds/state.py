"""What is remembered of each feed between polls. It holds none of the feed's text."""

from collections.abc import MutableMapping
from typing import Literal

import msgspec
from msgspec import Struct, field

from agents.core.corrections import AddFeed
from agents.core.identity import stable_id
from newsloom.feeds.addresses import is_stream
from newsloom.readers.identities import Version
from stream.engine import Engine


class Health(Struct, kw_only=True):
    state: Literal["waiting", "ok", "failing", "dead"] = "waiting"
    title: str = ""
    sent: int = 0
    failures: int = 0  # in a row
    last_success: float | None = None
    last_item: float | None = None  # when it last had something new
    last_error: str | None = None
    next_poll: float = 0
    added: float = 0  # when the feed was last added, as far as its poller has seen


class Position(Struct, kw_only=True):
    etag: str = ""
    modified: str = ""
    seen: list[str] = field(default_factory=list)  # hashes of entries, the oldest first
    teasers: dict[str, int] = field(default_factory=dict)  # failed tries, by entry still without its page
    versions: dict[str, Version] = field(default_factory=dict)  # by the hash of a guid or link
    cursor: str = ""  # of a stream
    sent: str = ""  # a stream's `SentIds`


class FeedStates:
    def __init__(self, health: MutableMapping[str, str], positions: MutableMapping[str, str]) -> None:
        self._health, self._positions = health, positions

    @classmethod
    def of(cls, engine: Engine) -> "FeedStates":
        return cls(engine.notes("feeds.health"), engine.notes("feeds.positions"))

    def health(self, feed: AddFeed) -> Health:
        return msgspec.json.decode(self._health.get(key_of(feed), "{}"), type=Health)

    def all_health(self) -> dict[str, Health]:
        return {key: msgspec.json.decode(saved, type=Health) for key, saved in self._health.items()}

    def position(self, feed: AddFeed) -> Position:
        return msgspec.json.decode(self._positions.get(key_of(feed), "{}"), type=Position)

    def save(self, feed: AddFeed, health: Health, position: Position | None = None) -> None:
        self._health[key_of(feed)] = msgspec.json.encode(health).decode()
        if position is not None:
            self._positions[key_of(feed)] = msgspec.json.encode(position).decode()

    def keep_only(self, keys: set[str]) -> None:
        for key in set(self._health) - keys:
            self._positions.pop(key, None)
            del self._health[key]


def key_of(feed: AddFeed) -> str:
    """With other options, a feed is read again: for its full texts, or for what a filter had left out.

    A stream keeps its key, since it must remember its cursor and the posts that it has sent.
    """
    if is_stream(feed.url):
        return stable_id(feed.url, False)
    return stable_id(feed.url, feed.full_text, *filter(None, [feed.match]))
