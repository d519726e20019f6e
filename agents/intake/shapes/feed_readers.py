"""The saved items of NewsBlur, and of the readers that use Google Reader's form, such as Feedly."""

from collections.abc import Iterable

from agents.core.raw_json import JsonObject
from agents.intake.shapes.items import Item
from agents.text.urls import site_of, source_of


def read(row: JsonObject) -> Iterable[Item] | None:
    if "story_permalink" in row:
        return [_newsblur(row)]
    has_origin = isinstance(row.get("origin"), dict) and "streamId" in row["origin"]
    return [_google_reader(row)] if has_origin or ("crawlTimeMsec" in row and "id" in row) else None


def _google_reader(item: JsonObject) -> JsonObject:
    links = [link["href"] for name in ("canonical", "alternate") for link in item.get(name) or ()]
    url, origin = item.get("canonicalUrl") or next(iter(links), None), item.get("origin") or {}
    bodies = [item.get(name) for name in ("fullContent", "content", "summary")]
    texts = [body.get("content") if isinstance(body, dict) else body for body in bodies]
    return {
        # The reader's own id would keep the article apart from the same one in its feed.
        "guid": item.get("originId") or item.get("guid"),
        "source": source_of(url) or site_of(origin.get("htmlUrl")) or origin.get("title"),
        "published_at": item.get("published") or item.get("crawlTimeMsec") or item.get("crawled"),
        "title": item.get("title"),
        "text": next(filter(None, texts), None),
        "url": url,
    }


def _newsblur(story: JsonObject) -> JsonObject:
    return {
        "published_at": story.get("story_timestamp") or story.get("story_date"),
        "title": story.get("story_title"),
        "text": story.get("story_content"),
        "url": story["story_permalink"],
    }
