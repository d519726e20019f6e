"""Erases deleted text from where it would linger: Redis's log and snapshot, and a permanent topic."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec import Struct, field

from stream.agent import Topology
from stream.codec import decode, encode
from stream.errors import Unavailable, UserError
from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.generation import read_generation
from stream.kafka.monitor import Monitor
from stream.kafka.persistence import rewrite
from stream.kafka.store import WARNINGS, RedisNotes, RedisStore
from stream.kafka.withdrawal import Filter, withdraw
from stream.tables import Table
from stream.topics import Topic
from stream.view import View

log = logging.getLogger(__name__)
POLL_SECONDS = 5


@dataclass(frozen=True)
class Erasure:
    """The application's description of what it deletes, and of where copies may remain."""

    seconds: float  # between two rounds, at least
    tables: Sequence[Table[Any]]  # unpartitioned; a write to one of them means that something was deleted
    requests: Topic[Any]  # where users ask for that
    topic: Topic[Any]  # the permanent topic that may hold it
    # For a request's value and its time of arrival: what stays of that topic, or None if it all does.
    filter_for: Callable[[bytes, float], Filter | None]


class _Done(Struct):
    """How far a job has come. It is stored once the work is finished, so a crash only repeats it."""

    position: dict[str, Any] = field(default_factory=dict)
    at: float = 0


class Eraser:
    def __init__(self, cluster: Cluster, topology: Topology, erasure: Erasure) -> None:
        self._cluster, self._stages, self._erasure = cluster, topology.stages, erasure
        self._store, self._broker = RedisStore(cluster, timeout=20), Broker(cluster)
        generation = read_generation(self._store)
        assert generation
        self._monitor = Monitor(cluster, topology, generation.id, self._store, self._broker)
        self._view = View(self._store, generation.partitions)
        self._progress, self._warnings = RedisNotes(self._store, "erasure"), RedisNotes(self._store, WARNINGS)

    async def run(self, is_elected: Callable[[], bool]) -> None:
        """Run for ever. Two erasers at once do no harm, so the election need not be exact."""
        topic = self._cluster.topic_name(self._erasure.topic)
        jobs = {"Redis's files": self._rewrite_redis, f"the topic {topic}": self._rewrite_topic}
        uninstalled = True  # an agent is removed only by a restart, so once none is found, none will be
        while True:
            with suppress(Unavailable):
                uninstalled = uninstalled and self._warn_of_uninstalled_agents()
            await asyncio.sleep(min(POLL_SECONDS, self._erasure.seconds))
            for where, job in jobs.items() if is_elected() else ():
                try:
                    await self._round(where, job)
                except Exception:  # if this loop ended, deleted text would stay unnoticed
                    log.exception("Could not erase from %s", where)

    def _warn_of_uninstalled_agents(self) -> bool:
        """Say whether Redis has tables whose agent is gone. Nothing deletes their rows any more."""
        prefix = self._store.key("table", "")
        with self._store.connection() as client:
            keys = [key.decode() for key in client.scan_iter(f"{prefix}*.*", count=1000)]
        owners = {key.removeprefix(prefix).partition(".")[0] for key in keys}
        if not (gone := sorted(owners - {stage.name for stage in self._stages})):
            self._warnings.pop("uninstalled", None)
            return False
        patterns = [self._store.key(kind, f"{name}.*") for name in gone for kind in ("table", "order")]
        self._warnings["uninstalled"] = (
            f"Redis still holds the rows of {', '.join(gone)}, which is no longer installed, so "
            f"forgetting does not reach them. To erase them, delete the keys {' and '.join(patterns)}."
        )
        return True

    async def _round(self, where: str, job: Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]) -> None:
        done: _Done = decode(self._progress.get(where, "{}").encode(), _Done)
        if abs(time.time() - done.at) < self._erasure.seconds:
            return
        try:
            position = await job(done.position)
        except Exception as error:
            self._warnings[where] = warning = f"Forgotten text may still be in {where}. {error}"
            log.warning(warning, exc_info=not isinstance(error, UserError))
            position = done.position
        else:
            if position == done.position:
                return
            self._warnings.pop(where, None)
        self._progress[where] = encode(_Done(position, time.time())).decode()

    async def _rewrite_redis(self, erased: dict[str, Any]) -> dict[str, Any]:
        writes = {table.name: self._view.cursor(table) for table in self._erasure.tables}
        writes = {name: number for name, number in writes.items() if number}
        if writes != erased:
            await self._monitor.settle(self._stages[1:])  # until every table and outbox has let go of it
            rewrite(self._store, "BGREWRITEAOF")
            # Redis does not tell whether it has a snapshot on disk, so one is always written.
            rewrite(self._store, "BGSAVE")
            log.info("Redis has rewritten its files")
        return writes

    async def _rewrite_topic(self, offsets: dict[str, Any]) -> dict[str, Any]:
        ends, filters = await self._broker.end_offsets(await self._tps(self._erasure.requests)), []
        for tp, end in ends.items():
            if (first := offsets.get(str(tp[1]), 0)) < end:
                first = max(first, await self._broker.start_offset(tp))
                async for request in self._broker.read(tp, first, end):
                    if found := self._erasure.filter_for(request.value or b"", request.timestamp / 1000):
                        filters.append(found)

        def keep(value: bytes, arrived: float) -> list[bytes]:
            values = [value]
            for stays in filters:
                values = [kept for each in values for kept in stays(each, arrived)]
            return values

        for tp in await self._tps(self._erasure.topic) if filters else ():
            await withdraw(self._broker, tp, keep, partial(self._monitor.settle, self._stages[:1]))
        return {str(partition): end for (_, partition), end in ends.items() if end}

    async def _tps(self, topic: Topic[Any]) -> list[tuple[str, int]]:
        name = self._cluster.topic_name(topic)
        return [(name, partition) for partition in range((await self._broker.partition_counts())[name])]
