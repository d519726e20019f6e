"""The JSON that Telegram Desktop exports, of one chat or of a whole account."""

from collections.abc import Iterable
from functools import partial

from agents.core.raw_json import JsonObject
from agents.intake.shapes.items import Item, each

_PUBLIC_CHATS = ("public_channel", "public_supergroup")
_LISTS = ("chats", "left_chats")


def read(row: JsonObject) -> Iterable[Item] | None:
    if "messages" in row and row.get("type") in _PUBLIC_CHATS:
        return _chat(row)
    lists = [row[name] for name in _LISTS if isinstance(row.get(name), dict) and "list" in row[name]]
    return [post for chats in lists for chat in chats["list"] for post in _chat(chat)] if lists else None


def _chat(chat: JsonObject) -> Iterable[Item]:
    public = chat.get("type") in _PUBLIC_CHATS
    return each("Telegram", chat["messages"] if public else (), partial(_message, chat))


def _message(chat: JsonObject, message: JsonObject) -> list[JsonObject]:
    given = message.get("text") or ""
    parts = [
        part if isinstance(part, dict) else {"text": part}
        for part in (given if isinstance(given, list) else [given])
    ]
    text = "".join(part["text"] for part in parts)
    if message.get("type") != "message" or not text.strip():
        return []
    return [
        {
            "kind": "tweet",
            "id": f"telegram:{int(chat['id'])}/{int(message['id'])}",
            "source": message.get("from") or chat.get("name"),
            # `date` is in the zone of the computer that exported it, but old exports have nothing else.
            "published_at": message.get("date_unixtime") or message.get("date"),
            "text": text,
            "links": [p.get("href") or p["text"] for p in parts if p.get("type") in ("link", "text_link")],
        }
    ]
