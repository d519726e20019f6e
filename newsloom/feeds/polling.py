"""One poll of one feed."""

import io
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from agents.core.corrections import AddFeed
from agents.core.identity import stable_id
from agents.core.raw_json import JsonObject
from agents.core.topics import ARTICLES, REFERENCES, TWEETS
from agents.intake.fields import usual_fields
from agents.text.urls import canonical_url, site_of
from newsloom.feeds.addresses import is_stream, redacted, without_credentials
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.discovery import WebPage
from newsloom.feeds.download import Download, Downloader, DownloadFailed
from newsloom.feeds.filters import Filter
from newsloom.feeds.state import Position
from newsloom.feeds.walls import before_wall, is_wall
from newsloom.readers.columns import Columns
from newsloom.readers.files import Text, Unreadable, Upload, as_text, suffix_of
from newsloom.readers.formats import file_rows, rows_of
from newsloom.readers.identities import Identities
from newsloom.readers.pages import read_page
from newsloom.readers.records import Checked, Defaults, entries_of, records_of
from newsloom.readers.rows import is_json
from newsloom.readers.sitemaps import SITEMAP_ROOTS, read_sitemap
from newsloom.readers.syndication import FEED_ROOTS, read_feed
from newsloom.readers.workbooks import WORKBOOK_SUFFIXES
from newsloom.readers.xml_documents import is_xml, root_element
from stream.errors import UserError

REMEMBERED_ENTRIES = 1_000  # besides those in the feed now, for entries that drop out and come back
REMEMBERED_VERSIONS = 100
MAX_TITLE_CHARACTERS = 200
LONGEST_TEASER = 1_500
MAX_PAGES_A_POLL, TRIES_A_PAGE = 100, 5
_NEWS_TOPICS = (ARTICLES.name, TWEETS.name, REFERENCES.name)  # a feed must not send corrections or watches


@dataclass(frozen=True)
class Poll:
    title: str
    records: list[Checked]  # those that are new or changed
    position: Position | None  # None if nothing has changed

    @property
    def shown_title(self) -> str:
        return self.title[:MAX_TITLE_CHARACTERS].encode(errors="replace").decode()


def read_once(feed: AddFeed, config: FeedsConfig, defaults: Defaults) -> list[Checked]:
    """Read all the entries of a feed, or a single web page."""
    if is_stream(feed.url):
        raise UserError(f"{redacted(feed.url)} is a live stream. Use `feeds add`, or `publish --follow`.")
    try:
        return poll(feed, Position(), config, defaults, pages=True).records
    except DownloadFailed as failure:
        raise UserError(f"Cannot read {redacted(feed.url)}: {failure}.") from failure


def poll(
    feed: AddFeed,
    position: Position,
    config: FeedsConfig,
    defaults: Defaults,
    *,
    pages: bool = False,
    fetch: Callable[[str, dict[str, str]], Download] | None = None,
) -> Poll:
    """Download a feed and return what is new since `position`. Raises `DownloadFailed`."""
    downloader = Downloader(config)
    conditions = {"If-None-Match": position.etag, "If-Modified-Since": position.modified}
    if position.teasers:  # their links are needed again, even if the feed has not changed
        conditions = {}
    fetch = fetch or (downloader.linked if feed.public_only else downloader.given)
    download = fetch(feed.url, {name: v for name, v in conditions.items() if v and v.isascii()})
    if download.content is None:
        return Poll("", [], None)
    try:
        title, rows = _rows(download, download.content, pages, defaults)
    except UserError as error:
        raise DownloadFailed(str(error).removesuffix(".")) from error
    identities = Identities(position.versions, 2 * (len(rows) + REMEMBERED_VERSIONS))
    entries, seen = (
        dict(zip(map(_fingerprint, rows), identities.of_feed(rows), strict=True)),
        set(position.seen),
    )
    new = {fingerprint: row for fingerprint, row in entries.items() if fingerprint not in seen}
    teasers: dict[str, int] = {}
    if feed.full_text:
        completed, teasers = _add_full_texts(entries, dict.fromkeys(new, 0) | position.teasers, downloader)
        new |= completed
    records = [record for row in new.values() for record in records_of(row, redacted(feed.url), defaults)]
    records = list(filter(Filter(feed.match).passes, records))
    earlier = [fingerprint for fingerprint in position.seen if fingerprint not in entries]
    return Poll(
        title,
        sorted((record for record in records if record.input.topic in _NEWS_TOPICS), key=_time),
        Position(
            etag=download.headers.get("etag", ""),
            modified=download.headers.get("last-modified", ""),
            seen=[*earlier[-REMEMBERED_ENTRIES:], *entries],
            teasers=teasers,
            versions=identities.known,
        ),
    )


def _rows(
    download: Download, content: bytes, pages: bool, defaults: Defaults
) -> tuple[str, list[JsonObject | Unreadable]]:
    text, address = Text(as_text(io.BytesIO(content)), "it"), redacted(download.url)
    content_type, suffix = download.headers.get("content-type", ""), suffix_of(address.partition("?")[0])
    columns = Columns("it", defaults)
    if pages and suffix in WORKBOOK_SUFFIXES:
        return "", [row for _, row in file_rows(Upload(suffix, content), "it", columns, lambda _: None)]
    if is_xml(content) or text.opening(1) == "<":
        if (root := root_element(content)) in SITEMAP_ROOTS:
            return "", [*read_sitemap(content, "it")]
        if root in FEED_ROOTS:
            title, articles = read_feed(content, "it", address, content_type)
            return title, [*articles]
        if not pages:
            raise WebPage(download.url, content)
        return "", [read_page(content, without_credentials(download.url))]
    if not text.opening(1) or not (pages or is_json(text, "") or suffix in (".csv", ".tsv")):
        raise DownloadFailed("it is not a feed")
    rows = [row for _, row in rows_of(text, suffix, columns)]
    first = rows[0] if rows and isinstance(rows[0], dict) else {}
    entries = [entry for row in rows for entry in entries_of(row)]
    if len(rows) == len(entries) == 1 and isinstance(entries[0], Unreadable):  # such as an API's error
        raise DownloadFailed(entries[0].reason)
    if first and "items" in first:
        for entry in entries:
            if isinstance(entry, dict) and not entry.get("source"):
                entry["source"] = site_of(address)
        return str(first.get("title", "")), entries
    return "", entries


def _fingerprint(row: JsonObject | Unreadable) -> str:
    """Hash an entry without its date, which some feeds renew at every request."""
    if isinstance(row, Unreadable):
        return stable_id(row.bytes)
    fields = usual_fields(row)
    identity = fields.get("id") or canonical_url(str(fields.get("url")))
    return stable_id(ascii([identity, fields.get("title"), fields.get("text")]))


def _is_teaser(row: JsonObject) -> bool:
    fields = usual_fields(row)
    short = len(str(fields.get("text", ""))) < LONGEST_TEASER
    return short and "url" in fields and "title" in fields and "entities" not in fields


def _add_full_texts(
    entries: dict[str, JsonObject | Unreadable], tries: dict[str, int], downloader: Downloader
) -> tuple[dict[str, JsonObject], dict[str, int]]:
    """The entries that gained their page's text, and the failed tries of those left for the next poll."""
    teasers = {key: row for key in tries if isinstance(row := entries.get(key), dict) and _is_teaser(row)}
    # A page that several entries link to is a list of them, and the text of none.
    links = Counter(str(usual_fields(row).get("url")) for row in entries.values() if isinstance(row, dict))
    teasers = {key: row for key, row in teasers.items() if links[str(usual_fields(row)["url"])] == 1}
    completed, left = {}, {key: tries[key] for key in teasers}
    for key in sorted(left, key=left.__getitem__)[:MAX_PAGES_A_POLL]:
        fields = usual_fields(teasers[key])
        try:
            page = downloader.linked(str(fields["url"]))
        except DownloadFailed:
            left[key] += 1
            continue
        is_page = "html" in page.headers.get("content-type", "html")
        teaser = str(fields.get("text", ""))
        text = read_page(page.content)["text"] if page.content and is_page else ""
        if text and is_wall(text, str(fields["title"]), teaser):
            left[key] += 1
            continue
        del left[key]
        if len(text := before_wall(text)) > len(teaser):
            completed[key] = teasers[key] | {"text": text}
    return completed, {key: failed for key, failed in left.items() if failed < TRIES_A_PAGE}


def _time(record: Checked) -> int:
    """Feeds list the newest first, but a story is best told in order."""
    return getattr(record.valid[0], "time", 0) if record.valid else 0
