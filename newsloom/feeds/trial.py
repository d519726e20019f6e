"""Tries a feed as it is added, so that its owner hears at once what it holds or why it fails."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from msgspec import structs

from agents.core.corrections import AddFeed
from agents.core.identity import iso_time
from agents.core.inputs import Post
from newsloom.feeds.addresses import is_stream, redacted
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.discovery import WebPage
from newsloom.feeds.download import Downloader, DownloadFailed, as_failure, same_server
from newsloom.feeds.polling import Poll, poll
from newsloom.feeds.state import Position
from newsloom.feeds.streams.stream import Stream
from newsloom.queries.service import AddedFeed
from newsloom.readers.records import Defaults

MAX_AT_ONCE = 32
MAX_SECONDS = 10.0  # for each download, since someone is waiting


def try_feeds(feeds: Sequence[AddFeed], config: FeedsConfig) -> list[tuple[AddFeed, AddedFeed]]:
    """Each feed as it should be added, with what it gave. No record is sent."""
    config = replace(config, feed_timeout_seconds=min(config.feed_timeout_seconds, MAX_SECONDS))
    with ThreadPoolExecutor(MAX_AT_ONCE) as pool:
        return list(pool.map(partial(_tried, config), feeds))


def _tried(config: FeedsConfig, given: AddFeed) -> tuple[AddFeed, AddedFeed]:
    try:
        with as_failure():
            url, result = _found(structs.replace(given, full_text=False), config)
    except WebPage:
        return given, AddedFeed(
            url=redacted(given.url), added=False, error="it is a web page that offers no feed"
        )
    except DownloadFailed as failure:
        return given, AddedFeed(url=redacted(given.url), title=given.title, error=failure.reason)
    posts = [post for record in result.records for post in record.valid if isinstance(post, Post)]
    latest = max((post.time for post in posts if post.dated), default=None)
    elsewhere = not same_server(url, given.url)
    return structs.replace(given, url=url, public_only=elsewhere), AddedFeed(
        url=redacted(url),
        title=given.title or result.shown_title,
        found_on=None if url == given.url else redacted(given.url),
        entries=None if is_stream(url) else len(posts),
        latest=iso_time(latest) if latest else None,
    )


def _found(feed: AddFeed, config: FeedsConfig) -> tuple[str, Poll]:
    if is_stream(feed.url):
        with closing(Stream(feed, Position(), config, Defaults())) as stream:
            return feed.url, stream.poll()
    downloader = Downloader(config)
    try:
        return feed.url, poll(feed, Position(), config, Defaults(), fetch=downloader.given)
    except WebPage as page:
        # The page is a stranger's, so what it names may not be a private address.
        for url in page.feed_urls():
            with suppress(DownloadFailed):
                found = structs.replace(feed, url=url)
                return url, poll(found, Position(), config, Defaults(), fetch=downloader.linked)
        raise
