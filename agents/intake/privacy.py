"""Recognises private posts and direct messages, however they are wrapped or broken."""

import re

from agents.core.raw_json import JsonObject
from agents.intake.fields import TRUTHS

PRIVATE_VISIBILITIES = ("private", "direct", "limited")
PRIVATE_CHATS = tuple(  # at Telegram
    "personal_chat private_group private_supergroup private_channel saved_messages bot_chat".split()
)
# The keys that only direct messages have, at X and Bluesky.
_MESSAGE_KEYS = frozenset(
    ("direct_message", "message_create", "messageCreate", "dm_conversation_id", "sender_screen_name")
)
_MESSAGE_TYPES = ("MessageCreate", "chat.bsky.convo.defs#messageView")

# A quotation mark, as JSON within JSON, CSV, HTML and Python write it.
_QUOTE = r"""(?:[\\"']|u0022|&quot;){1,64}+"""
_IS = rf"{_QUOTE}\s{{0,9}}:\s{{0,9}}"
_PRIVATE = re.compile(
    rf"visibility{_IS}{_QUOTE}(?:{'|'.join(PRIVATE_VISIBILITIES)})|protected{_IS}[Tt]rue"
    rf"|type{_IS}{_QUOTE}(?:{'|'.join(PRIVATE_CHATS)})"
    rf"|event{_IS}{_QUOTE}conversation|event: ?conversation|(?:{'|'.join(sorted(_MESSAGE_KEYS))}){_IS}"
    rf"|(?:{'|'.join(map(re.escape, _MESSAGE_TYPES))}){_QUOTE}"
)
_PUBLIC = re.compile(rf"visibility{_IS}{_QUOTE}(?:public|unlisted)")
_MASTODON = re.compile(rf"(?:acct|reblogs_count|media_attachments){_IS}")
_SERIALIZED = re.compile(r"""\s*(?:[\\"']*[{\[]|"\w+":|data:|event:)""")


def looks_private(value: bytes | str) -> bool:
    """Whether unreadable input may hold a private post, as a Mastodon status that was cut short may."""
    text = _as_text(value)
    return bool(_PRIVATE.search(text) or (_MASTODON.search(text) and not _PUBLIC.search(text)))


def shows_public_post(value: bytes) -> bool:
    return _PUBLIC.search(_as_text(value)) is not None


def is_private(row: JsonObject) -> bool:
    """Whether the row is itself a private post or a direct message."""
    return (
        row.get("visibility") in PRIVATE_VISIBILITIES
        or row.get("type") in PRIVATE_CHATS
        or not _MESSAGE_KEYS.isdisjoint(row)
        or row.get("event_type", row.get("$type")) in _MESSAGE_TYPES
    )


def holds_private(row: JsonObject) -> bool:
    """Whether a private post is nested anywhere in the row. Prose about one does not count."""
    values: list[object] = [row]
    for value in values:
        if isinstance(value, dict):
            if value.keys() & {"content", "text", "full_text"} and _is_protected(value):
                return True
            if is_private(value) and (value.keys() & {"content", "text"} or "visibility" not in value):
                return True
            values += value.values()
        elif isinstance(value, list):
            values += value
        elif isinstance(value, str) and "{" in value and _is_private_json(value):
            return True
    return False


def _is_protected(post: JsonObject) -> bool:
    """Whether the post's account is protected. A flat export has that flag in the post's own row."""
    accounts = (post, post.get("user"), post.get("author"))
    return any(isinstance(a, dict) and TRUTHS.get(str(a.get("protected")).lower()) for a in accounts)


def _is_private_json(text: str) -> bool:
    return (
        looks_private(text)
        if _SERIALIZED.match(text)
        else bool(_MASTODON.search(text) and _PRIVATE.search(text))
    )


def _as_text(value: bytes | str) -> str:
    """Without its zero bytes, UTF-16 reads as ASCII."""
    return (value if isinstance(value, str) else value.decode("latin-1")).replace("\0", "")
