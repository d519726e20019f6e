"""Follows feeds. Each poll has a thread of its own, so that a slow feed delays no other."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from agents.core.corrections import AddFeed
from agents.feeds.analysis import ADDED, FEEDS
from newsloom.feeds.addresses import is_stream, redacted
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.download import DownloadFailed, as_failure
from newsloom.feeds.polling import Poll, poll
from newsloom.feeds.state import FeedStates, Health, key_of
from newsloom.feeds.streams.stream import Stream
from newsloom.readers.records import Checked, Defaults
from stream.engine import Engine

log = logging.getLogger(__name__)
MAX_POLLS_AT_ONCE = 64
MAX_BACK_OFF_SECONDS = 6 * 3600
STREAM_BACK_OFF_SECONDS = 2.0, 300.0  # the first wait, and the longest
TICK_SECONDS = 1.0


def poll_feeds(engine: Engine, settings: FeedsConfig, stop: threading.Event) -> None:
    """Follow the service's list of feeds until `stop` is set, through outages of Kafka and Redis."""
    follower = Follower(
        settings, FeedStates.of(engine), lambda records: engine.send(r.input for r in records), log.warning
    )
    trouble = None
    while not stop.is_set():
        try:
            follower.step([feed for _, feed in engine.view.rows(FEEDS)], dict(engine.view.rows(ADDED)))
            trouble = None
        except Exception as error:  # if this thread ended, the feeds would stop unnoticed
            if trouble != (trouble := str(error)):
                log.warning("Feeds are paused: %s", error)
            stop.wait(min(settings.feed_poll_seconds, 10 * TICK_SECONDS))
    follower.close()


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
        self._listed: dict[str, float] | None = None  # when each was added
        self._streams: dict[str, Stream] = {}
        self._running: set[str] = set()
        self._due: dict[str, float] = {}  # spares a read of every feed's state at every step
        self._finished: queue.SimpleQueue[tuple[AddFeed, Poll | DownloadFailed]] = queue.SimpleQueue()

    def step(self, feeds: Sequence[AddFeed], added: Mapping[str, float] | None = None) -> None:
        """Start the polls that are due, wait a moment for one to end, and deal with those that have."""
        listed = {key_of(feed): feed for feed in feeds}
        times = {key: (added or {}).get(feed.url, 0) for key, feed in listed.items()}
        if times != self._listed:
            self._states.keep_only(set(listed))
            self._due = {key: self._next_poll(feed, times[key]) for key, feed in listed.items()}
            self._listed = times
        for key in [key for key, stream in self._streams.items() if stream.feed != listed.get(key)]:
            if key not in self._running:
                self._disconnect(key)
        due = [key for key, at in self._due.items() if at <= time.time() and key not in self._running]
        for key in sorted(due, key=self._due.__getitem__):
            if key in self._streams or len(self._running - self._streams.keys()) < MAX_POLLS_AT_ONCE:
                arguments = (listed[key], self._reader(listed[key]))
                threading.Thread(target=self._poll, args=arguments, name="feed", daemon=True).start()
                self._running.add(key)
        try:
            results = self._finished.get(timeout=min(TICK_SECONDS, self._config.feed_poll_seconds))
            while True:
                self._finish(*results, listed=results[0] in feeds)
                results = self._finished.get_nowait()
        except queue.Empty:
            return

    def close(self) -> None:
        for key in list(self._streams):
            self._disconnect(key)

    def _next_poll(self, feed: AddFeed, added: float) -> float:
        """A feed that is added again starts afresh, however long it was due to wait."""
        health = self._states.health(feed)
        if health.added != added:
            health.added, health.failures, health.next_poll = added, 0, 0
            health.state = "ok" if health.state == "ok" else "waiting"
            self._states.save(feed, health)
        return health.next_poll

    def _reader(self, feed: AddFeed) -> Callable[[], Poll]:
        if not is_stream(feed.url):
            return partial(poll, feed, self._states.position(feed), self._config, self._defaults)
        if (key := key_of(feed)) not in self._streams:
            self._streams[key] = Stream(feed, self._states.position(feed), self._config, self._defaults)
        return self._streams[key].poll

    def _disconnect(self, key: str) -> None:
        if stream := self._streams.pop(key, None):
            stream.close()

    def _poll(self, feed: AddFeed, read: Callable[[], Poll]) -> None:
        try:
            with as_failure():
                self._finished.put((feed, read()))
        except DownloadFailed as failure:
            self._finished.put((feed, failure))

    def _finish(self, feed: AddFeed, result: Poll | DownloadFailed, *, listed: bool) -> None:
        """A stream stays connected only if its batch was sent and saved. Otherwise it reads that again."""
        key, saved = key_of(feed), False
        self._running.discard(key)
        try:
            if listed:
                self._record(feed, result)
                saved = isinstance(result, Poll)
        finally:
            if not saved:
                self._disconnect(key)

    def _record(self, feed: AddFeed, result: Poll | DownloadFailed) -> None:
        health, stream = self._states.health(feed), self._streams.get(key_of(feed))
        before = health.state
        if isinstance(result, Poll):
            if result.records:
                self._send(result.records)
            self._succeeded(health, result, stream)
        else:
            self._failed(health, result, stream)
        self._states.save(feed, health, result.position if isinstance(result, Poll) else None)
        self._due[key_of(feed)] = health.next_poll
        if health.state != before and (before, health.state) != ("waiting", "ok"):
            news = "works again" if health.state == "ok" else f"is {health.state}: {health.last_error}"
            self._report(f"The feed {redacted(feed.url)} {news}.")

    def _succeeded(self, health: Health, result: Poll, stream: Stream | None) -> None:
        now = time.time()
        health.state, health.last_error, health.last_success = "ok", None, now
        health.failures = health.failures if stream and not stream.is_steady else 0
        health.title = result.shown_title or health.title
        health.next_poll = now if stream else now + self._config.feed_poll_seconds
        if result.records:
            health.sent, health.last_item = health.sent + len(result.records), now

    def _failed(self, health: Health, failure: DownloadFailed, stream: Stream | None) -> None:
        """A dead feed is still tried, at the longest back-off, in case it comes back."""
        health.failures += 1
        health.last_error = failure.reason
        health.state = (
            "dead" if failure.gone or health.failures >= self._config.feed_dead_after else "failing"
        )
        first = self._config.feed_poll_seconds
        longest = most = max(first, MAX_BACK_OFF_SECONDS)
        if stream:
            first, most = min(first, STREAM_BACK_OFF_SECONDS[0]), STREAM_BACK_OFF_SECONDS[1]
        wait = max(min(first * 2 ** min(health.failures - 1, 32), most), failure.retry_after)
        health.next_poll = time.time() + (longest if failure.gone else min(wait, longest))
