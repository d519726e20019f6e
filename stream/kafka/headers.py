"""The headers that the service puts on Kafka records, and how a record becomes a `Message`."""

from typing import Any

from stream.codec import decode, encode
from stream.topics import Input, Message, Origin, Output, Shares

ORIGIN_HEADER, REPLAYED_HEADER, SENDER_HEADER, SHARES_HEADER = "origin", "replayed", "sender", "shares"
MAX_SENDER_BYTES = 300
Headers = list[tuple[str, bytes]]


def output_headers(output: Output) -> Headers:
    return [(ORIGIN_HEADER, encode(output.origin))] + [(REPLAYED_HEADER, b"")] * output.replayed


def input_headers(record: Input) -> Headers:
    sender = SENDER_HEADER, record.sender.encode(errors="replace")
    return [sender, (SHARES_HEADER, encode(record.shares))] if record.shares else [sender]


def origin_of(record: Any) -> Origin | None:
    header = dict(record.headers).get(ORIGIN_HEADER)
    return decode(header, Origin) if header else None


def message_of(record: Any, topic: str, *, public: bool = False) -> Message:
    """`record` is aiokafka's. On a public topic its headers are the publisher's, and decide nothing."""
    headers = dict(record.headers)
    message = Message(
        topic=topic,
        partition=record.partition,
        offset=record.offset,
        value=record.value or b"",
        arrived=record.timestamp / 1000,
    )
    if public:
        message.sender = (headers.get(SENDER_HEADER) or b"")[:MAX_SENDER_BYTES].decode(errors="replace")
    else:
        message.origin, message.replayed = origin_of(record), REPLAYED_HEADER in headers
        message.shares = decode(headers.get(SHARES_HEADER, b"[]"), Shares)
    return message
