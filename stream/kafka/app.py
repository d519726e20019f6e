"""The Faust app: one Faust agent for each stage, which hands its records to the scheduler."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import faust
from faust.app import BootStrategy

from stream.agent import Stage
from stream.codec import decode
from stream.kafka.consumer import FOLLOWS_HEADER, SESSION_SECONDS, Owner, Transport
from stream.kafka.generation import Generation
from stream.kafka.relay import ORIGIN_HEADER, REPLAYED_HEADER, SENDER_HEADER
from stream.topics import Message, Origin, Topic

MAX_SENDER_BYTES = 300


class _Boot(BootStrategy):
    enable_web = False
    enable_kafka_producer = False  # the relay has its own


class App(faust.App):
    BootStrategy = _Boot
    owner: Owner

    def _new_transport(self) -> Transport:
        transport = Transport(self.conf.broker_consumer, self)
        transport.owner = self.owner
        return transport

    async def crash(self, reason: BaseException) -> None:
        self.owner.fail(reason)


def build_app(
    owner: Owner, stages: Sequence[Stage], names: Mapping[str, str], generation: Generation, scratch: Path
) -> App:
    app = App(
        owner.cluster.prefix,
        broker=[f"kafka://{address.strip()}" for address in owner.cluster.kafka.split(",")],
        datadir=scratch,
        key_serializer="raw",
        value_serializer="raw",
        broker_session_timeout=SESSION_SECONDS,
        stream_recovery_delay=0,
        stream_wait_empty=False,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    app.owner = owner
    for stage in stages:
        topics = {names[topic.name]: topic for topic in stage.topics}
        # Offsets are committed in Redis, so Faust has nothing to acknowledge.
        app.agent(app.topic(*topics, acks=False), name=stage.name)(_agent(owner, topics, generation))
    return app


def _agent(owner: Owner, topics: Mapping[str, Topic[Any]], generation: Generation) -> Callable[..., Any]:
    async def receive(stream: faust.StreamT[Any]) -> None:
        try:
            async for event in stream.events():
                record = event.message
                headers = dict(record.headers or ())
                message = _message(record, headers, topics[record.topic], generation)
                owner.scheduler.offer(record.tp, int(headers[FOLLOWS_HEADER]), message)
        except Exception as error:  # Faust would restart the agent, and hide the cause
            owner.fail(error)

    return receive


def _message(record: Any, headers: Mapping[str, Any], topic: Topic[Any], generation: Generation) -> Message:
    message = Message(
        topic=topic.name,
        partition=record.partition,
        offset=record.offset,
        value=record.value or b"",
        arrived=record.timestamp,
    )
    if topic.public:  # its headers are the publisher's, and decide nothing
        message.sender = (headers.get(SENDER_HEADER) or b"")[:MAX_SENDER_BYTES].decode(errors="replace")
        message.replayed = record.offset < generation.replays(topic.name, record.partition)
        message.before_upgrade = record.offset < generation.upgraded_at(topic.name, record.partition)
    else:
        message.origin = decode(headers[ORIGIN_HEADER], Origin) if ORIGIN_HEADER in headers else None
        message.replayed = REPLAYED_HEADER in headers
    return message
