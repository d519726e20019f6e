"""Records in: each route feeds the input topic of its name."""

import codecs
import time
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response

from agents.core.errors import NotFound
from agents.core.inputs import Post
from agents.intake.validation import Valid, parts_of
from newsloom.client import Client
from newsloom.client.checks import resolved
from newsloom.web.api.bodies import BODIES
from newsloom.web.backend import Back
from newsloom.web.replies import reply
from newsloom.web.routes import returns
from stream.codec import encode
from stream.errors import Rejection
from stream.topics import Input

router = APIRouter(tags=["Posting"])
MAX_RECORDS = 10_000
WAIT_SECONDS = 20
SENDER = "the HTTP API"
_ANSWER = (
    "The body is one record, an array of them, or JSON Lines. The answer comes once Kafka has them, with "
    "the number `accepted`, and the `index` and `reason` of each that was `rejected` and so not sent."
)
Wait = Annotated[bool, Query(description=f"Also wait, up to {WAIT_SECONDS} seconds, until it is `applied`.")]


class Refused(msgspec.Struct):
    index: int
    reason: str


class TweetIds(msgspec.Struct):
    accepted: int
    rejected: list[Refused]
    applied: bool | None  # null without `wait`


def _route(topic: str, about: str, body: dict[str, Any]) -> None:
    async def post(request: Request, backend: Back, wait: Wait = False) -> Response:
        content = await request.body()
        return await backend.posting.run(_post, backend.client, topic, content, wait)

    router.post(
        f"/{topic}",
        name=f"post_{topic}",
        **returns(TweetIds, status=202),
        description=f"{about}\n\n{_ANSWER}",
        openapi_extra={"requestBody": {"required": True, "content": {"application/json": body}}},
    )(post)


for _topic, (_about, _body) in BODIES.items():
    _route(_topic, _about, _body)


def _post(client: Client, topic: str, body: bytes, wait: bool) -> Response:
    inputs, rejected, accepted = list[Input](), list[Refused](), 0
    for index, value in enumerate(_records(body)):
        for part in parts_of(topic, value, int(time.time())):
            try:
                if isinstance(part.record, Rejection):
                    raise part.record
                inputs += _inputs(client, topic, part.value, part.record)
                accepted += 1
            except (Rejection, NotFound) as error:
                reason = str(error).rstrip(".") if isinstance(error, NotFound) else str(error)
                rejected.append(Refused(index, reason.encode(errors="backslashreplace").decode()))
    if rejected and not accepted:
        detail = f"Rejected: {rejected[0].reason.rstrip('.')}."
        return reply({"detail": detail, "accepted": 0, "rejected": rejected}, 422)
    client.engine.send(inputs)
    return reply(TweetIds(accepted, rejected, client.engine.settle(WAIT_SECONDS) if wait else None), 202)


def _records(body: bytes) -> list[bytes]:
    """Each as it was written, so that intake sees what a Kafka client would have sent."""
    body = body.removeprefix(codecs.BOM_UTF8).strip()
    try:
        if body.startswith(b"["):
            records = msgspec.json.decode(body, type=list[msgspec.Raw])
        else:
            records = msgspec.json.Decoder(msgspec.Raw).decode_lines(body)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HTTPException(400, f"The body must be JSON or JSON Lines, in UTF-8 ({error}).") from None
    if not body:
        raise HTTPException(400, "The body is empty. Send a record, an array of them, or JSON Lines.")
    if len(records) > MAX_RECORDS:
        raise HTTPException(413, f"The body has over {MAX_RECORDS:,} records. Send it in parts.")
    return [bytes(record) for record in records]


def _inputs(client: Client, topic: str, value: bytes, record: Valid) -> Iterator[Input]:
    key = record.ref.key if isinstance(record, Post) else ""
    for sent in resolved(client, record):
        yield Input(topic, value if sent is record else encode(sent), key, SENDER)
