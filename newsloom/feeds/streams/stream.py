"""A live stream, read in batches that are sent and saved as a feed's polls are."""

import time

import httpx

from agents.core.corrections import AddFeed, DeleteAccount, DeletePost
from agents.core.inputs import Post
from newsloom.feeds.addresses import MASTODON_PATH, redacted
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.download import Downloader, DownloadFailed
from newsloom.feeds.filters import Filter
from newsloom.feeds.polling import Poll
from newsloom.feeds.state import Position
from newsloom.feeds.streams.jetstream import Jetstream
from newsloom.feeds.streams.mastodon import Mastodon
from newsloom.feeds.streams.sent import SentIds
from newsloom.readers.records import Checked, Defaults, records_of

BATCH_SECONDS = 2.0
STEADY_SECONDS = 30.0  # a connection that ends sooner does not reset the back-off


class Stream:
    """It connects at its first poll. After a failure, a new one resumes from the saved position."""

    def __init__(self, feed: AddFeed, position: Position, config: FeedsConfig, defaults: Defaults) -> None:
        self.feed, self._config, self._defaults = feed, config, defaults
        self._cursor, self._sent, self._sender = position.cursor, SentIds(position.sent), redacted(feed.url)
        self._source: Jetstream | Mastodon | None = None
        self._started, self._closed = time.monotonic(), False

    @property
    def is_steady(self) -> bool:
        return time.monotonic() - self._started >= STEADY_SECONDS

    def poll(self) -> Poll:
        """The next batch. Raises `DownloadFailed`."""
        source = self._source = self._source or self._connect()
        if self._closed:  # by another thread, while this one was connecting
            source.close()
        frames, wanted = (
            source.read(min(BATCH_SECONDS, self._config.feed_poll_seconds)),
            Filter(self.feed.match),
        )
        read = (record for frame in frames for record in records_of(frame, self._sender, self._defaults))
        records = [record for record in read if self._takes(record, wanted, source.id_prefixes)]
        moved, self._cursor = bool(records) or source.cursor != self._cursor, source.cursor
        return Poll(
            source.title, records, Position(cursor=self._cursor, sent=self._sent.saved()) if moved else None
        )

    def close(self) -> None:
        self._closed = True
        if self._source:
            self._source.close()

    def _connect(self) -> Jetstream | Mastodon:
        try:
            url = httpx.URL(self.feed.url)
        except httpx.InvalidURL as error:
            raise DownloadFailed("it is not a valid URL") from error
        protocol = Mastodon if url.path.startswith(MASTODON_PATH) else Jetstream
        return protocol(url, self._cursor, Downloader(self._config))

    def _takes(self, record: Checked, wanted: Filter, id_prefixes: tuple[str, ...]) -> bool:
        match record.valid:
            case [DeletePost(id=id) | DeleteAccount(id=id)]:
                return id.startswith(id_prefixes) and id in self._sent
            case [Post() as post] if wanted.passes(record):
                for name in filter(None, (post.ref.id, post.alias, post.author)):
                    self._sent.add(name)
                return True
            case []:  # faulty, so it is kept as rejected
                return wanted.passes(record)
        return False
