"""Keeps each changelog topic equal to its table, and lets Kafka compact it in time.

The relay sends a table's changes. But after a restore or a rebuild the topic has records of a state that is
gone, and a stalled worker may send an old value late. So the owner of a partition counts what it sends, and
compares the whole topic with the table whenever the topic ends elsewhere than that count says.
"""

import asyncio
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from stream.changelog import Changelog
from stream.kafka.broker import Broker
from stream.kafka.relay import Record, Relay
from stream.kafka.scheduler import PartitionId, Scheduler
from stream.kafka.store import RedisNotes, RedisStore
from stream.topics import NULL
from stream.view import View

log = logging.getLogger(__name__)
CHECK_SECONDS, IDLE_CHECK_SECONDS = 1, 5


@dataclass
class _Position:
    base: int | None  # the topic should end at this plus the relay's count; None if that is not known
    noted: int | None  # the end that Redis has, for the next owner
    moved_at: float | None  # when the topic last grew; None once its segment has been closed


class ChangelogKeeper:
    def __init__(
        self, store: RedisStore, broker: Broker, relay: Relay, names: Mapping[str, str], lag_seconds: float
    ) -> None:
        self._store, self._broker, self._relay, self._names = store, broker, relay, names
        self._lag_seconds, self._ends = lag_seconds, RedisNotes(store, "changelogs")
        self._positions: dict[PartitionId, _Position] = {}

    async def run(self, scheduler: Scheduler) -> None:
        while True:
            for queue in scheduler.owned.values():
                for topic, changelog in queue.stage.changelog_topics.items():
                    async with self._relay.sending:
                        if any(owned is queue for owned in scheduler.owned.values()):
                            await self._check((self._names[topic.name], queue.partition), changelog)
            for _ in range(IDLE_CHECK_SECONDS // CHECK_SECONDS):
                await asyncio.sleep(CHECK_SECONDS)
                if not self._positions or time.monotonic() - scheduler.worked_at < IDLE_CHECK_SECONDS:
                    break

    async def release(self) -> None:
        """Note where each topic ends, so that the next owner need not compare it with the table."""
        async with self._relay.sending:
            for tp in self._positions:
                await self._note(tp)
                del self._relay.sent[tp]
            self._positions.clear()

    async def _check(self, tp: PartitionId, changelog: Changelog) -> None:
        if tp not in self._positions:
            noted = await asyncio.to_thread(self._ends.get, _field(tp))
            base = None if noted is None else int(noted)
            self._positions[tp] = _Position(base, base, time.monotonic())
        position, sent = self._positions[tp], self._relay.sent[tp]
        end = (await self._broker.end_offsets([tp]))[tp]
        if position.base != end - sent:
            await self._repair(tp, end, changelog)
            position.base = end - sent
        if await self._note(tp):
            position.moved_at = time.monotonic()
        elif position.moved_at and time.monotonic() - position.moved_at > self._lag_seconds:
            await self._close_segment(tp, end)
            await self._note(tp)
            position.moved_at = None

    async def _note(self, tp: PartitionId) -> bool:
        """Store the offset at which the topic should end, and say whether it has changed."""
        position = self._positions[tp]
        if position.base is None or position.noted == (end := position.base + self._relay.sent[tp]):
            return False
        await asyncio.to_thread(self._ends.__setitem__, _field(tp), str(end))
        position.noted = end
        return True

    async def _repair(self, tp: PartitionId, end: int, changelog: Changelog) -> None:
        """The agent may go on meanwhile, since all that it changes is sent after this."""
        published = {}
        async for record in self._broker.read(tp, await self._broker.start_offset(tp), end):
            if record.key is not None:
                published[record.key] = hash(record.value or NULL)

        def differences() -> list[Record]:
            changes = []
            for key, row in View(self._store, tp[1] + 1).rows(changelog.table, tp[1]):
                if hash(value := _value(changelog, key, row)) != published.pop(key.encode(), hash(NULL)):
                    changes.append(Record(tp, key.encode(), value))
            return changes + [Record(tp, key, NULL) for key, was in published.items() if was != hash(NULL)]

        if records := await asyncio.to_thread(differences):
            await self._relay.send(records)
            log.info("Sent %d records to make the topic %s agree with its table", len(records), tp[0])

    async def _close_segment(self, tp: PartitionId, end: int) -> None:
        """Kafka never compacts the open segment, and closes it only when a record comes.

        Repeating the last record changes nothing for a reader.
        """
        start = max(end - 1, await self._broker.start_offset(tp))
        last = [record async for record in self._broker.read(tp, start, end) if record.key is not None]
        await self._relay.send([Record(tp, record.key, record.value or NULL) for record in last])


def _value(changelog: Changelog, key: str, row: Any) -> bytes:
    """A row stored before its changelog was declared may be unfit for it, and must not end the worker."""
    try:
        return changelog.value(row)
    except Exception:
        log.exception("The row %r cannot be published on %s", key, changelog.name)
        return NULL


def _field(tp: PartitionId) -> str:
    return f"{tp[0]}:{tp[1]}"
