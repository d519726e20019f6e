"""Records in: each route feeds the input topic of its name."""

import codecs
import time
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response

from agents.feeds.tables import FEEDS
from agents.intake.validation import Valid, parts_of
from agents.records.corrections import Merge, Move, Mute, RemoveFeed, Rename
from agents.records.inputs import Post, Watch
from agents.watches.query import check_query
from newsloom.feeds.addresses import redacted
from newsloom.web.api.bodies import BODIES
from newsloom.web.api.lookups import known_document, known_story
from newsloom.web.backend import Back
from newsloom.web.replies import reply
from stream.codec import encode
from stream.engine import Engine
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


def _route(topic: str, about: str, body: dict[str, Any]) -> None:
    async def post(request: Request, backend: Back, wait: Wait = False) -> Response:
        content = await request.body()
        return await backend.posting.run(_post, backend.engine, topic, content, wait)

    router.post(
        f"/{topic}",
        name=f"post_{topic}",
        status_code=202,
        description=f"{about}\n\n{_ANSWER}",
        openapi_extra={"requestBody": {"required": True, "content": {"application/json": body}}},
    )(post)


for _topic, (_about, _body) in BODIES.items():
    _route(_topic, _about, _body)


def _post(engine: Engine, topic: str, body: bytes, wait: bool) -> Response:
    inputs, rejected, accepted = list[Input](), list[dict[str, Any]](), 0
    for index, value in enumerate(_records(body)):
        for part in parts_of(topic, value, int(time.time())):
            try:
                if isinstance(part.record, Rejection):
                    raise part.record
                inputs += _inputs(engine, topic, part.value, part.record)
                accepted += 1
            except Rejection as rejection:
                rejected.append({"index": index, "reason": _writable(str(rejection))})
            except HTTPException as unknown:
                rejected.append({"index": index, "reason": unknown.detail.rstrip(".")})
    answer = {"accepted": accepted, "rejected": rejected}
    if rejected and not accepted:
        return reply({"detail": f"Rejected: {rejected[0]['reason'].rstrip('.')}.", **answer}, 422)
    engine.send(inputs)
    return reply(answer | {"applied": engine.settle(WAIT_SECONDS) if wait else None}, 202)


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


def _inputs(engine: Engine, topic: str, value: bytes, record: Valid) -> Iterator[Input]:
    """Refuses here what an agent would later refuse or ignore, where the client could not see it."""
    match record:
        case Watch(query=str(query)):
            check_query(query)
        case Move():
            known_document(engine.view, record.document)
            if record.story:
                known_story(engine.view, record.story)
        case Merge():
            known_story(engine.view, record.story)
            known_story(engine.view, record.into)
        case Rename():
            known_story(engine.view, record.story)
        case Mute(what="story") if record.hours != 0:
            value = encode(msgspec.structs.replace(record, name=known_story(engine.view, record.name)["id"]))
        case RemoveFeed():  # feeds are listed without their credentials, and may be named so
            urls = [url for url in engine.view.keys(FEEDS) if record.url in (url, redacted(url))]
            if not urls:
                raise Rejection(f"there is no feed {redacted(record.url)}")
            yield from (Input(topic, encode(RemoveFeed(url)), sender=SENDER) for url in urls)
            return
    yield Input(topic, value, record.ref.key if isinstance(record, Post) else "", SENDER)


def _writable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
