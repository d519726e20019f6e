"""Twitter's API v1.1 and X's API v2."""

import html
from collections.abc import Iterable

from agents.core.raw_json import JsonObject
from agents.intake.privacy import is_private
from agents.intake.shapes.items import Item, each
from agents.intake.shapes.x_compliance import account_id

_EPOCH_MILLISECONDS = 1_288_834_974_657
_FIRST_ID_WITH_A_TIME = 10**14
# API v2 spells these names with "post" for requests that use `post.fields`, and with "tweet" for older ones.
_NEW_NAMES = {
    "edit_history_post_ids": "edit_history_tweet_ids",
    "referenced_posts": "referenced_tweets",
    "note_post": "note_tweet",
    "posts": "tweets",
}
_V2_FIELDS = frozenset(("author_id", *_NEW_NAMES, *_NEW_NAMES.values())) - {"posts", "tweets"}


def read(row: JsonObject) -> Iterable[Item] | None:
    if "id_str" in row and ("text" in row or "full_text" in row):
        return _v1(row)
    if isinstance(row.get("tweet"), dict):  # an account's archive
        return _v1(row["tweet"])
    if _is_v2(row):
        return _v2(row, {}, {})
    return _reply(row) if "data" in row or "meta" in row else None


def _is_v2(row: JsonObject) -> bool:
    return "text" in row and not _V2_FIELDS.isdisjoint(row) and not row.keys() & {"title", "kind", "headline"}


def _reply(row: JsonObject) -> Iterable[Item] | None:
    data, meta = row.get("data"), row.get("meta")
    if "text" in row or "title" in row:
        return None
    tweets = data if isinstance(data, list) else [data] if data else []
    from_x = row.keys() & {"includes", "matching_rules"} or (
        isinstance(meta, dict) and "result_count" in meta
    )
    if not from_x and not any(
        isinstance(t, dict) and (_is_v2(t) or t.keys() == {"id", "text"}) for t in tweets
    ):
        return None
    includes = _with_old_names(row.get("includes") or {})
    originals, users = ({item["id"]: item for item in includes.get(name, ())} for name in ("tweets", "users"))
    return each("X", tweets, lambda tweet: _v2(tweet, originals, users))


def _v1(tweet: JsonObject) -> list[JsonObject]:
    original = tweet.get("retweeted_status") or tweet
    user, whole = tweet.get("user") or {}, original.get("extended_tweet") or original
    if user.get("protected") or (original.get("user") or {}).get("protected"):
        return []
    repost_of = None if original is tweet else _first_id(original, original["id_str"])
    return [_record(tweet, tweet["id_str"], user, whole, repost_of)]


def _v2(tweet: JsonObject, originals: JsonObject, users: JsonObject) -> list[JsonObject]:
    tweet, user = _with_old_names(tweet), _author(tweet, users)
    if user.get("protected") or is_private(
        tweet
    ):  # before any fault, since a faulty tweet is kept as rejected
        return []
    retweeted = next((r for r in tweet.get("referenced_tweets") or () if r["type"] == "retweeted"), None)
    original = tweet
    if retweeted:  # twarc puts the original in the reference itself
        original = _with_old_names(
            originals.get(retweeted["id"], retweeted if "text" in retweeted else tweet)
        )
    if _author(original, users).get("protected"):
        return []
    whole = original.get("note_tweet") or original
    repost_of = retweeted and _first_id({} if original is tweet else original, retweeted["id"])
    return [_record(tweet, tweet["id"], user, whole, repost_of)]


def _with_old_names(value: JsonObject) -> JsonObject:
    return {_NEW_NAMES.get(name, name): item for name, item in value.items()}


def _first_id(tweet: JsonObject, own_id: str | int) -> str | int:
    """Each edit gives a post a new id. It goes by its first, so that a version replaces the one before."""
    history = tweet.get("edit_history") or tweet.get("ext_edit_control") or {}
    history = history.get("edit") or history
    versions = tweet.get("edit_history_tweet_ids")
    first = versions[0] if isinstance(versions, list) and versions else history.get("initial_tweet_id")
    return first or own_id


def _author(tweet: JsonObject, users: JsonObject) -> JsonObject:
    author: JsonObject = tweet.get("author") or users.get(tweet.get("author_id", ""), {})
    return author


def _record(
    tweet: JsonObject, tweet_id: str | int, user: JsonObject, whole: JsonObject, repost_of: object
) -> JsonObject:
    entities = whole.get("entities")
    urls = entities.get("urls") or () if isinstance(entities, dict) else ()
    answered = (r["id"] for r in tweet.get("referenced_tweets") or () if r["type"] == "replied_to")
    handle = user.get("screen_name") or user.get("username") or tweet.get("username")
    user_id = tweet.get("author_id") or user.get("id_str") or user.get("id")
    first_id = _first_id(tweet, tweet_id)
    return {
        "kind": "tweet",
        "id": first_id,
        "alias_id": None if str(first_id) == str(tweet_id) else tweet_id,
        "source": f"@{handle}" if handle else tweet.get("author_id") and account_id(user_id),
        "platform_author": user_id and account_id(user_id),
        "published_at": tweet.get("created_at") or _milliseconds(str(tweet_id)),
        "text": html.unescape(whole.get("full_text") or whole["text"]),
        "url": f"https://x.com/{handle or 'i'}/status/{tweet_id}",
        "lang": tweet.get("lang"),
        "repost_of": repost_of,
        "reply_to": tweet.get("in_reply_to_status_id_str") or next(answered, None),
        "links": [url.get("unwound_url") or url.get("expanded_url") or url["url"] for url in urls],
    }


def _milliseconds(tweet_id: str) -> int | None:
    timed = tweet_id.isdecimal() and int(tweet_id) >= _FIRST_ID_WITH_A_TIME
    return (int(tweet_id) >> 22) + _EPOCH_MILLISECONDS if timed else None
