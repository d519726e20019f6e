"""Mastodon's statuses."""

import html
import re

from agents.intake.fields import Row
from agents.intake.markup import html_to_text
from agents.intake.urls import site_of

_ANCHOR = re.compile(r'<a href="([^"<>]+)"([^<>]*)>')


def read(row: Row) -> list[Row] | None:
    if not ("uri" in row and "account" in row and "content" in row):
        return None
    original = row.get("reblog") or row
    if any(status.get("visibility", "public") not in ("public", "unlisted") for status in (row, original)):
        return []
    text, account = html_to_text(original["content"]), row["account"]["acct"]
    if not text:
        return []  # only a picture
    anchors = _ANCHOR.findall(original["content"])
    return [
        {
            "kind": "tweet",
            "id": row["uri"],
            # A server leaves its own name off its accounts.
            "source": f"@{account}" if "@" in account else f"@{account}@{site_of(row['uri'])}",
            "published_at": row.get("created_at"),
            "text": text,
            "url": row.get("url") or row["uri"],
            "lang": original.get("language"),
            "repost_of": None if original is row else original["uri"],
            "links": [html.unescape(url) for url, attributes in anchors if "mention" not in attributes],
        }
    ]
