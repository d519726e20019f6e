"""Follows feeds. Each poll has a thread of its own, so that a slow feed delays no other."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Sequence

from agents.core.corrections import AddFeed
from agents.feeds.analysis import FEEDS
from newsloom.feeds.addresses import redacted
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.download import DownloadFailed
from newsloom.feeds.polling import Poll, poll
from newsloom.feeds.state import FeedStates, Health, Position, key_of
from newsloom.readers.records import Checked, Defaults
from stream.engine import Engine

log = logging.getLogger(__name__)
MAX_POLLS_AT_ONCE = 64
MAX_BACK_OFF_SECONDS = 6 * 3600
MAX_TITLE_CHARACTERS = 200
TICK_SECONDS = 1.0


def poll_feeds(engine: Engine, settings: FeedsConfig, stop: threading.Event) -> None:
    """Follow the service's list of feeds until `stop` is set, through outages of Kafka and Redis."""
    follower = Follower(
        settings, FeedStates.of(engine), lambda records: engine.send(r.input for r in records), log.warning
    )
    trouble = None
    while not stop.is_set():
        try:
            follower.step([feed for _, feed in engine.view.rows(FEEDS)])
            trouble = None
        except Exception as error:  # if this thread ended, the feeds would stop unnoticed
            if trouble != (trouble := str(error)):
                log.warning("Feeds are paused: %s", error)
            stop.wait(min(settings.feed_poll_seconds, 10 * TICK_SECONDS))


class Follower:
    """Polls feeds when they are due. An entry counts as seen only once it is sent, so none is lost."""

    def __init__(
        self,
        config: FeedsConfig,
        states: FeedStates,
        send: Callable[[list[Checked]], None],
        report: Callable[[str], None],
        defaults: Defaults | None = None,
    ) -> None:
        self._config, self._states, self._send, self._report = config, states, send, report
        self._defaults = defaults or Defaults()
        self._listed: set[str] | None = None
        self._running: set[str] = set()
        self._due: dict[str, float] = {}  # spares a read of every feed's state at every step
        self._finished: queue.SimpleQueue[tuple[AddFeed, Poll | DownloadFailed]] = queue.SimpleQueue()

    def step(self, feeds: Sequence[AddFeed]) -> None:
        """Start the polls that are due, wait a moment for one to end, and deal with those that have."""
        listed = {key_of(feed): feed for feed in feeds}
        if listed.keys() != self._listed:
            self._states.keep_only(set(listed))
            self._due = {key: self._states.health(feed).next_poll for key, feed in listed.items()}
            self._listed = set(listed)
        due = [key for key, at in self._due.items() if at <= time.time() and key not in self._running]
        for key in sorted(due, key=self._due.__getitem__)[: MAX_POLLS_AT_ONCE - len(self._running)]:
            arguments = (listed[key], self._states.position(listed[key]))
            threading.Thread(target=self._poll, args=arguments, name="feed", daemon=True).start()
            self._running.add(key)
        try:
            results = self._finished.get(timeout=min(TICK_SECONDS, self._config.feed_poll_seconds))
            while True:
                self._finish(*results, listed=results[0] in feeds)
                results = self._finished.get_nowait()
        except queue.Empty:
            return

    def _poll(self, feed: AddFeed, position: Position) -> None:
        result: Poll | DownloadFailed
        try:
            result = poll(feed, position, self._config, self._defaults)
        except DownloadFailed as failure:
            result = failure
        except Exception as error:  # a parser's fault on one feed is that feed's failure
            result = DownloadFailed(f"it could not be read ({type(error).__name__})")
        self._finished.put((feed, result))

    def _finish(self, feed: AddFeed, result: Poll | DownloadFailed, *, listed: bool) -> None:
        self._running.discard(key_of(feed))
        if not listed:
            return
        health = self._states.health(feed)
        before = health.state
        if isinstance(result, Poll):
            if result.records:
                self._send(result.records)
            self._succeeded(health, result)
        else:
            self._failed(health, result)
        self._states.save(feed, health, result.position if isinstance(result, Poll) else None)
        self._due[key_of(feed)] = health.next_poll
        if health.state != before and (before, health.state) != ("waiting", "ok"):
            news = "works again" if health.state == "ok" else f"is {health.state}: {health.last_error}"
            self._report(f"The feed {redacted(feed.url)} {news}.")

    def _succeeded(self, health: Health, result: Poll) -> None:
        now = time.time()
        health.state, health.failures, health.last_error, health.last_success = "ok", 0, None, now
        health.title = result.title[:MAX_TITLE_CHARACTERS].encode(errors="replace").decode() or health.title
        health.next_poll = now + self._config.feed_poll_seconds
        if result.records:
            health.sent, health.last_item = health.sent + len(result.records), now

    def _failed(self, health: Health, failure: DownloadFailed) -> None:
        """A dead feed is still tried, at the longest back-off, in case it comes back."""
        health.failures += 1
        health.last_error = str(failure)[:300].encode(errors="replace").decode()
        health.state = (
            "dead" if failure.gone or health.failures >= self._config.feed_dead_after else "failing"
        )
        interval = self._config.feed_poll_seconds
        wait = max(interval * 2 ** min(health.failures - 1, 32), failure.retry_after)
        longest = max(interval, MAX_BACK_OFF_SECONDS)
        health.next_poll = time.time() + (longest if failure.gone else min(wait, longest))
