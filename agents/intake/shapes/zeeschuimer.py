"""What Zeeschuimer captures from X's website: tweets in the form of its GraphQL API."""

from collections.abc import Iterable

from agents.core.raw_json import JsonObject
from agents.intake.shapes import mastodon, x
from agents.intake.shapes.items import Item
from stream.errors import Rejection


def read(row: JsonObject) -> Iterable[Item] | None:
    captured = "source_platform" in row and isinstance(row.get("data"), dict)
    post = row["data"] if captured else row
    if post.get("__typename") in ("Tweet", "TweetWithVisibilityResults") or post.keys() >= {
        "rest_id",
        "legacy",
    }:
        return [] if post.get("promoted") else x.read(_as_v1(post))
    if not captured:
        return None
    if (records := x.read(post)) is None and (records := mastodon.read(post)) is None:
        raise Rejection(
            f"Zeeschuimer's posts from {str(row['source_platform'])[:60]} are read only if you name their "
            "fields, as in --field text=data.desc"
        )
    return records


def _as_v1(post: JsonObject) -> JsonObject:
    tweet = post.get("tweet", post)
    legacy = tweet["legacy"]
    account = tweet.get("core", {}).get("user_results", {}).get("result", {})
    # X has moved the handle and the privacy flag out of `legacy`, so captures of both ages exist.
    user = account.get("legacy", {}) | account.get("core", {}) | account.get("privacy", {})
    note = tweet.get("note_tweet", {}).get("note_tweet_results", {}).get("result")
    original = legacy.get("retweeted_status_result", {}).get("result")
    return {
        **legacy,
        "id_str": tweet.get("rest_id") or legacy["id_str"],
        "full_text": legacy["full_text"],
        "author_id": account.get("rest_id") or legacy.get("user_id_str"),
        "user": user,
        "edit_history": tweet.get("edit_control"),
        "extended_tweet": note and {"full_text": note["text"], "entities": note.get("entity_set")},
        "retweeted_status": original and _as_v1(original),
    }
