"""Reddit's submissions and comments, from its API or from archives of it."""

from collections.abc import Iterable

from agents.core.raw_json import JsonObject
from agents.intake.shapes.items import Item, each

_REMOVED = ("[removed]", "[deleted]", "[ Removed by Reddit ]", "[deleted by user]")


def is_post(row: JsonObject) -> bool:
    return "subreddit" in row and "created_utc" in row


def read(row: JsonObject) -> Iterable[Item] | None:
    return _thing(row) if is_post(row) or row.get("kind") in ("Listing", "t1", "t3") else None


def _thing(thing: JsonObject) -> list[Item]:
    if thing.get("kind") == "Listing":
        return list(each("Reddit", thing["data"]["children"], _thing))
    if thing.get("kind") in ("t1", "t3"):
        thing = thing["data"]
    elif not is_post(thing):  # a private message, or the mark of further comments
        return []
    replies = thing.get("replies")
    return [*_post(thing), *(_thing(replies) if isinstance(replies, dict) else ())]


def _post(post: JsonObject) -> list[JsonObject]:
    title, author = post.get("title") or "", post.get("author")
    body = post.get("selftext") or post.get("body") or post.get("text") or ""
    if body.strip() in _REMOVED or title in _REMOVED or post.get("subreddit_type") == "private":
        return []
    page = post.get("permalink") or ""
    link = post.get("url") or ""
    is_own_page = not link or (page and link.endswith(page)) or str(post.get("is_self")).lower() == "true"
    return [
        {
            "kind": "tweet",
            "id": post.get("id") and f"{'t3' if title or 'selftext' in post else 't1'}_{post['id']}",
            "source": f"u/{author}" if author and author not in _REMOVED else f"r/{post['subreddit']}",
            "published_at": post["created_utc"],
            "text": "\n\n".join(filter(None, (title, body))),
            "url": f"https://www.reddit.com{page}" if page.startswith("/") else page,
            "links": [] if is_own_page else [link],
        }
    ]
