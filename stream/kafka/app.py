"""The Faust app: one Faust agent for each stage, which hands its records to the scheduler."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import faust
from faust.app import BootStrategy

from stream.agent import Stage
from stream.kafka.consumer import FETCHED_HEADER, SESSION_SECONDS, Owner, Transport
from stream.kafka.generation import Generation
from stream.kafka.headers import message_of
from stream.topics import Message, Topic


class _Boot(BootStrategy):
    enable_web = False
    enable_kafka_producer = False  # the relay has its own


class _Monitor(faust.Monitor):
    @faust.Service.task
    async def _sampler(self) -> None:
        """Faust's would wake every second, for figures that nothing reads."""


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
        monitor=_Monitor(),
        broker_commit_interval=3600,  # it has nothing to commit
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
                tp, (follows, records) = event.message.tp, dict(event.message.headers or ())[FETCHED_HEADER]
                messages = (_message(record, topics[tp.topic], generation) for record in records)
                owner.scheduler.offer(tp, follows, *messages)
        except Exception as error:  # Faust would restart the agent, and hide the cause
            owner.fail(error)

    return receive


def _message(record: Any, topic: Topic[Any], generation: Generation) -> Message:
    message = message_of(record, topic.name, public=topic.public)
    if topic.public:
        message.replayed = record.offset < generation.replays(topic.name, record.partition)
        message.before_upgrade = record.offset < generation.upgraded_at(topic.name, record.partition)
    return message
