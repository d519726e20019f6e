"""The feeds that the service follows."""

from typing import Any

from agents.feeds.tables import FEEDS
from agents.records.identity import DAY, iso_time
from newsloom.feeds.addresses import redacted
from newsloom.feeds.state import FeedStates, Health
from stream.engine import Engine

STALE_AFTER_SECONDS = 30 * DAY


def feeds(engine: Engine) -> list[dict[str, Any]]:
    """Each feed, by URL.

    Fields: `url` (without credentials), `title`, `full_text`, `state`, `sent` (records), `failures` (in a
    row), `last_error`, and the times `last_success`, `last_item` and `next_poll`. The state is `waiting`
    before the first poll, `ok`, `stale` (it answers, with nothing new for 30 days), `failing` or `dead`.
    """
    states, rows = FeedStates.of(engine), []
    for _, feed in sorted(engine.view.rows(FEEDS), key=lambda row: redacted(row[0])):
        health = states.health(feed)
        rows.append(
            {
                "url": redacted(feed.url),
                "title": feed.title or health.title,
                "full_text": feed.full_text,
                "state": _state(health),
                "sent": health.sent,
                "failures": health.failures,
                "last_error": health.last_error,
                "last_success": _time(health.last_success),
                "last_item": _time(health.last_item),
                "next_poll": _time(health.next_poll),
            }
        )
    return rows


def _state(health: Health) -> str:
    quiet = health.last_success - health.last_item if health.last_success and health.last_item else 0
    return "stale" if health.state == "ok" and quiet > STALE_AFTER_SECONDS else health.state


def _time(seconds: float | None) -> str | None:
    return iso_time(seconds) if seconds else None
