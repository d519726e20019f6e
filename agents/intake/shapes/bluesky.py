"""Bluesky's Jetstream events, of versions 1 and 2, and the post views of its API."""

from agents.core.raw_json import JsonObject
from agents.intake.shapes.items import notice

_POSTS = "app.bsky.feed.post"
_V2 = "network.bsky.jetstream.subscribeEvents#"
# An account that is inactive for one of these reasons is only out of reach for now.
_TECHNICAL = ("desynchronized", "throttled")


def read(row: JsonObject) -> list[JsonObject] | None:
    event = row["payload"] if row.get("$type") == "message" and "payload" in row else row
    if (kind := str(event.get("$type"))).startswith(_V2):
        return (
            _commit(event["did"], event)
            if kind == f"{_V2}commit"
            else _account(event)
            if kind == f"{_V2}account"
            else []
        )
    if "did" in row and row.get("kind") in ("commit", "identity", "account"):
        return (
            _commit(row["did"], row["commit"])
            if row["kind"] == "commit"
            else _account(row)
            if row["kind"] == "account"
            else []
        )
    view = row["post"] if isinstance(row.get("post"), dict) else row
    if "record" in view and str(view.get("uri")).startswith("at://"):
        return _post(view["uri"], view["record"])
    return None


def _account(event: JsonObject) -> list[JsonObject]:
    """Inactive means deleted, deactivated, suspended or taken down. The reason is optional."""
    account = event["account"]
    is_gone = account["active"] is False and account.get("status") not in _TECHNICAL
    return [notice("delete_account", event["did"])] if is_gone else []


def _commit(did: str, commit: JsonObject) -> list[JsonObject]:
    if commit["collection"] != _POSTS:
        return []
    uri = f"at://{did}/{_POSTS}/{commit['rkey']}"
    if commit["operation"] == "delete":
        return [notice("delete_post", uri)]
    return _post(uri, commit["record"])


def _post(uri: str, record: JsonObject) -> list[JsonObject]:
    if not record["text"].strip():
        return []  # only a picture
    did, _, key = uri.removeprefix("at://").split("/")
    features = [feature for facet in record.get("facets") or () for feature in facet["features"]]
    embed = record.get("embed") or {}
    card = (embed.get("media") or embed).get("external") or {}  # in `media` if it also quotes a post
    return [
        {
            "kind": "tweet",
            "id": uri,
            "source": did,  # a handle can change, and events do not carry it
            "platform_author": did,
            "published_at": record.get("createdAt"),
            "text": record["text"],
            "url": f"https://bsky.app/profile/{did}/post/{key}",
            "lang": next(iter(record.get("langs") or ()), None),
            "reply_to": ((record.get("reply") or {}).get("parent") or {}).get("uri"),
            "links": [link["uri"] for link in (*features, card) if "uri" in link],
        }
    ]
