"""From the bytes on an input topic to a checked record."""

from datetime import datetime

import msgspec

from agents.records.corrections import Correction
from agents.records.identity import UNKNOWN_SOURCE, DocRef, stable_id
from agents.records.inputs import Feedback, GivenEntity, Post, Reference, Watch
from stream.errors import Rejection

Valid = Post | Reference | Watch | Feedback | Correction
_TYPES = {"references": Reference, "watches": Watch, "feedback": Feedback, "corrections": Correction}


def validate(topic: str, value: bytes, arrived: int) -> list[Valid]:
    """The records in `value`: one, as a rule. Raises `Rejection` with the reason."""
    try:
        if topic in _TYPES:
            return [msgspec.json.decode(value, type=_TYPES[topic])]
        row = msgspec.json.decode(value, type=dict)
        entities = msgspec.convert(row.get("entities"), list[GivenEntity] | None)
    except msgspec.MsgspecError as error:
        raise Rejection(str(error)) from error
    if not (row.get("text") or row.get("title")):
        raise Rejection("it has neither text nor title")
    date = row.get("published_at")
    post = Post(
        kind="tweet" if topic == "tweets" else "article",
        ref=DocRef(row.get("source") or UNKNOWN_SOURCE, row.get("id") or stable_id(row.get("text"))),
        time=int(datetime.fromisoformat(date).timestamp()) if date else arrived,
        dated=bool(date),
        entities=entities,
        **{
            name: row[name]
            for name in ("title", "text", "url", "lang", "story", "subject", "repost_of", "backfill")
            if row.get(name)
        },
    )
    return [post]
