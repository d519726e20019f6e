"""NewsAPI, GNews and JSON Feed. GDELT's and news-please's articles need only the usual field names."""

import re
from collections.abc import Iterable

from agents.core.raw_json import JsonObject
from agents.intake.markup import html_to_text
from agents.intake.shapes.items import Item, each
from agents.text.urls import site_of, source_of

# The ellipsis before it stays, and tells cleaning that the text was cut.
_CHARACTERS_LEFT = re.compile(r" ?\[\+?\d+ chars\]\s*$")
_SENTENCE_END = re.compile(r"[a-z]{3}[.!?][\"”]?\s|[。\n]")


def read(row: JsonObject) -> Iterable[Item] | None:
    if "publishedAt" in row and isinstance(row.get("source"), dict):
        return _newsapi(row)
    if "items" in row and "jsonfeed.org" in str(row.get("version")):
        return each("a JSON Feed", row["items"], lambda item: [_feed_item(item, row)])
    return None


def _newsapi(article: JsonObject) -> list[JsonObject]:
    if article.get("title") == "[Removed]":
        return []
    content, cuts = _CHARACTERS_LEFT.subn("", article.get("content") or "")
    if cuts and not content.endswith(("…", ".")):
        content += "…"
    unfinished = cuts and content.endswith(("…", "...")) and not _SENTENCE_END.search(content)
    description = str(article.get("description") or "").strip()
    if unfinished and description and not description.endswith(("…", "...")):
        content = description
    return [article | {"content": content}]


def _feed_item(item: JsonObject, feed: JsonObject) -> JsonObject:
    text = item.get("content_text") or html_to_text(item.get("content_html") or "") or item.get("summary")
    return {
        "guid": item.get("id"),
        "source": source_of(item.get("url")) or site_of(feed.get("home_page_url")) or feed.get("title"),
        "published_at": item.get("date_published") or item.get("date_modified"),
        "title": item.get("title"),
        "text": text,
        "url": item.get("url"),
        "lang": item.get("language") or feed.get("language"),
    }
