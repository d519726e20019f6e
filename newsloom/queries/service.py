"""The health of feeds and webhooks, which is kept in the engine's notes and not in tables."""

from typing import Literal

from msgspec import Struct

from agents.core.identity import DAY, iso_time
from agents.core.query import build
from agents.feeds.analysis import ADDED, FEEDS
from newsloom.feeds.addresses import redacted
from newsloom.feeds.state import FeedStates, Health, key_of
from stream.engine import Engine

STALE_AFTER_SECONDS = 30 * DAY


class FeedHealth(Struct):
    url: str  # without credentials
    title: str
    full_text: bool
    match: str  # the query that its posts must match, if any
    state: Literal["waiting", "ok", "stale", "failing", "dead"]  # stale: it answers, but with nothing new
    sent: int  # records
    failures: int  # in a row
    last_error: str | None
    last_success: str | None
    last_item: str | None
    next_poll: str | None


class AddedFeed(Struct, kw_only=True):
    """What a feed gave when it was tried."""

    url: str  # without credentials
    added: bool = True  # a feed that fails is added all the same, but a mere web page is not
    title: str = ""
    found_on: str | None = None  # the page that was given in its place
    entries: int | None = None  # null for a stream
    latest: str | None = None  # the time of the newest entry
    error: str | None = None


class WebhookHealth(Struct):
    name: str
    delivered: int  # this, `refused` and `expired` count alerts, or briefings or reports
    refused: int
    failures: int  # in a row
    last_error: str | None
    expired: int
    sends: str  # what it is sent and when, in words


def feeds(engine: Engine) -> list[FeedHealth]:
    states, added, rows = FeedStates.of(engine).all_health(), dict(engine.view.rows(ADDED)), []
    for _, feed in sorted(engine.view.rows(FEEDS), key=lambda row: redacted(row[0])):
        health = states.get(key_of(feed)) or Health()
        if health.state != "ok" and health.added != added.get(feed.url, 0):
            health.state = "waiting"
        quiet = health.last_success - health.last_item if health.last_success and health.last_item else 0
        state = "stale" if health.state == "ok" and quiet > STALE_AFTER_SECONDS else health.state
        seconds = {name: getattr(health, name) for name in ("last_success", "last_item", "next_poll")}
        times = {name: iso_time(value) if value else None for name, value in seconds.items()}
        named = {"url": redacted(feed.url), "title": feed.title or health.title, "match": feed.match}
        rows.append(build(FeedHealth, health, **named, full_text=feed.full_text, state=state, **times))
    return rows


def feed_warnings(engine: Engine) -> list[str]:
    followed = feeds(engine)
    if not (failing := [feed for feed in followed if feed.state in ("failing", "dead")]):
        return []
    first = failing[0]
    return [
        f"Feeds that fail: {len(failing):,} of {len(followed):,}, such as {first.url} ({first.last_error})."
    ]
