"""Records in: each route feeds the input topic of its name."""

import codecs
import time
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response

from agents.core.errors import NotFound
from agents.core.inputs import Feedback, Post
from agents.core.topics import FEEDBACK
from agents.intake.rejections import REJECTED
from agents.intake.validation import Valid, parts_of
from newsloom.client import Client
from newsloom.client.checks import check_feedback, resolved
from newsloom.connection import refusals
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
    "the number `accepted`, and the `index` and `reason` of each that was `rejected`. With `wait`, that "
    "includes the instructions that an agent then refused."
)
Wait = Annotated[bool, Query(description=f"Also wait, up to {WAIT_SECONDS} seconds, until it is `applied`.")]


class Refused(msgspec.Struct):
    index: int
    reason: str


class Posted(msgspec.Struct):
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
        **returns(Posted, status=202),
        description=f"{about}\n\n{_ANSWER}",
        openapi_extra={"requestBody": {"required": True, "content": {"application/json": body}}},
    )(post)


for _topic, (_about, _body) in BODIES.items():
    _route(_topic, _about, _body)


def _post(client: Client, topic: str, body: bytes, wait: bool) -> Response:
    engine, inputs, rejected, accepted = client.engine, list[Input](), list[Refused](), 0
    instructions = list[tuple[int, Input]]()  # by index, as the agents pass each on
    records = _records(body)
    if checking := wait and topic == FEEDBACK.name:
        checking = engine.settle(WAIT_SECONDS)  # its document may still be on the way
    for index, value in enumerate(records):
        for part in parts_of(topic, value, int(time.time())):
            try:
                if isinstance(part.record, Rejection):
                    raise part.record
                if checking and isinstance(part.record, Feedback):
                    check_feedback(client, part.record)
                inputs += _inputs(client, topic, part.value, part.record)
                if not isinstance(part.record, Post):
                    instructions += [(index, inputs[-1]), (index, Input(topic, encode(part.record)))]
                accepted += 1
            except (Rejection, NotFound) as error:
                rejected.append(_refused(index, str(error)))
    applied = None
    if accepted or not rejected:
        cursor = engine.view.cursor(REJECTED) if wait else 0
        engine.send(inputs)
        if wait:
            applied = engine.settle(WAIT_SECONDS)
            found = refusals(engine, [sent for _, sent in instructions], cursor)
            reasons = {instructions[at][0]: record.reason for at, record in found}
            rejected += [_refused(index, reason) for index, reason in reasons.items()]
            accepted -= len(reasons)
    if rejected and not accepted:
        return reply({"detail": f"Rejected: {rejected[0].reason}.", "accepted": 0, "rejected": rejected}, 422)
    return reply(Posted(accepted, rejected, applied), 202)


def _refused(index: int, reason: str) -> Refused:
    return Refused(index, reason.rstrip(".").encode(errors="backslashreplace").decode())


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
