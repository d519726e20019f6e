"""Bluesky's Jetstream events, and the post views of its API."""

from agents.intake.fields import Row

_POSTS = "app.bsky.feed.post"


def read(row: Row) -> list[Row] | None:
    if "did" in row and row.get("kind") in ("commit", "identity", "account"):
        return _event(row) if row["kind"] == "commit" else []
    view = row["post"] if isinstance(row.get("post"), dict) else row
    if "record" in view and str(view.get("uri")).startswith("at://"):
        return _post(view["uri"], view["record"])
    return None


def _event(event: Row) -> list[Row]:
    commit = event["commit"]
    if commit["collection"] != _POSTS:
        return []
    uri = f"at://{event['did']}/{_POSTS}/{commit['rkey']}"
    if commit["operation"] == "delete":
        return [{"kind": "correction", "action": "delete_post", "id": uri}]
    return _post(uri, commit["record"])


def _post(uri: str, record: Row) -> list[Row]:
    if not record["text"].strip():
        return []  # only a picture
    did, _, key = uri.removeprefix("at://").split("/")
    features = [feature for facet in record.get("facets") or () for feature in facet["features"]]
    card = (record.get("embed") or {}).get("external") or {}
    return [
        {
            "kind": "tweet",
            "id": uri,
            "source": did,  # a handle can change, and events do not carry it
            "published_at": record.get("createdAt"),
            "text": record["text"],
            "url": f"https://bsky.app/profile/{did}/post/{key}",
            "lang": next(iter(record.get("langs") or ()), None),
            "links": [link["uri"] for link in (*features, card) if "uri" in link],
        }
    ]
