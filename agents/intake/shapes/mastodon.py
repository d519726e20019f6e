"""Mastodon's statuses, and the frames of its streaming API."""

import html
import re
from typing import Any

from agents.core.raw_json import JsonObject, loads
from agents.intake.fields import as_name
from agents.intake.markup import html_to_text
from agents.intake.shapes.items import notice
from agents.text.urls import site_of

_ANCHOR = re.compile(r'<a href="([^"<>]+)"([^<>]*)>')
# For older apps, the server writes "RE:" and a link into a post that quotes another.
_QUOTE_LINK = re.compile(r'<(p|span) class="quote-inline">.{0,2000}?</a></\1>')

_WITH_A_STATUS = ("update", "status.update", "notification")
_WITHOUT_NEWS = (
    "conversation",
    "encrypted_message",
    "filters_changed",
    "notifications_merged",
    "announcement",
)


def read(row: JsonObject) -> list[JsonObject] | None:
    if isinstance(row.get("event"), str) and not row.keys() & {"text", "title"}:
        if row["event"].partition(".")[0] in _WITHOUT_NEWS and row.keys() <= {"event", "payload", "stream"}:
            return []
        if "payload" in row and row["event"] in (*_WITH_A_STATUS, "delete"):
            return _frame(row["event"], row["payload"])
    return _status(row) if "uri" in row and "account" in row and "content" in row else None


def _frame(event: str, payload: Any) -> list[JsonObject]:
    if event == "delete":
        return [notice("delete_post", _alias(payload))]
    body = loads(payload) if isinstance(payload, str) else payload
    status = body.get("status") if event == "notification" else body
    return [] if status is None else _status(status)


def _alias(local_id: object) -> str:
    """The stream deletes a status by its id on one server, which holds its time and so is all but unique."""
    return f"mastodon:{as_name(local_id, 'id')}"


def _status(row: JsonObject) -> list[JsonObject]:
    original = row.get("reblog") or row
    if any(status.get("visibility", "public") not in ("public", "unlisted") for status in (row, original)):
        return []
    content = _QUOTE_LINK.sub("", original["content"])
    # A content warning is the post's first line.
    text = "\n\n".join(filter(None, (original.get("spoiler_text"), html_to_text(content))))
    account = row["account"]["acct"]
    if not text:
        return []  # only a picture
    anchors = _ANCHOR.findall(content)
    return [
        {
            "kind": "tweet",
            "id": row["uri"],
            "alias_id": _alias(row["id"]) if row.get("id") else None,
            # A server leaves its own name off its accounts.
            "source": f"@{account}" if "@" in account else f"@{account}@{site_of(row['uri'])}",
            "published_at": row.get("created_at"),
            "text": text,
            "url": row.get("url") or row["uri"],
            "lang": original.get("language"),
            "repost_of": None if original is row else original["uri"],
            "reply_to": _alias(row["in_reply_to_id"]) if row.get("in_reply_to_id") else None,
            "links": [html.unescape(url) for url, attributes in anchors if "mention" not in attributes],
        }
    ]
