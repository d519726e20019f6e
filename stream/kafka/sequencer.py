"""Keeps a worker's `Order` up to date, from the offsets in Redis and the timestamps in Kafka.

Every worker reads the same facts, so they agree without talking, and nothing is written. What a worker
read a moment ago only makes it wait longer than it need. The record whose turn is first can always run.
"""

import asyncio
import time
from collections import defaultdict, deque
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition

from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.copies import Copies
from stream.kafka.lanes import Lanes, Place
from stream.kafka.ledger import Ledger
from stream.kafka.order import NEVER, Gate, Source, Turn
from stream.kafka.survey import Survey
from stream.task import task_name

# It pauses for a tenth of the time since an instruction last came or went, within these bounds.
MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.002, 0.25
PARTITIONS_SECONDS = 5  # between two looks for new partitions
READ_AHEAD_RECORDS = 20_000  # in search of an instruction, among records that may go in any order


class _Stamp(NamedTuple):
    offset: int
    turn: Turn
    is_instruction: bool


class Sequencer:
    def __init__(
        self, cluster: Cluster, lanes: Lanes, ledger: Ledger, survey: Survey, broker: Broker
    ) -> None:
        self._cluster, self._lanes, self._order = cluster, lanes, lanes.order
        self._ledger, self._survey, self._broker = ledger, survey, broker
        self._copies = Copies(cluster, lanes.order.stage.topics)
        self._places: dict[Source, Place] = {}
        self._places_at = -float("inf")
        self._stamps: defaultdict[Source, deque[_Stamp]] = defaultdict(deque)  # of pending records
        self._read_to: defaultdict[Source, int] = defaultdict(int)
        # For each partition with an instruction pending, where all partitions ended when it was first seen.
        self._horizons: dict[Source, dict[Source, int]] = {}

    async def run(self) -> None:
        self._consumer: Any = AIOKafkaConsumer(
            **self._cluster.client_options(),
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            fetch_max_wait_ms=10,
        )
        async with self._broker.within():
            await self._consumer.start()
        turns: dict[Source, Turn] = {}
        changed_at = time.monotonic()
        while True:
            self._lanes.instruction_came.clear()
            gates = await self._read_gates()
            self._lanes.set_gates(gates)
            if turns != (turns := {source: gate.turn for source, gate in gates.items()}):
                changed_at = time.monotonic()
            pause = min(max((time.monotonic() - changed_at) / 10, MIN_PAUSE_SECONDS), MAX_PAUSE_SECONDS)
            await asyncio.to_thread(self._lanes.instruction_came.wait, pause)

    async def _read_gates(self) -> dict[Source, Gate]:
        await self._find_partitions()
        found = await self._broker.end_offsets(self._places.values())
        ends = {source: found[place] for source, place in self._places.items()}
        names = {source: task_name(self._order.stage.name, *source) for source in ends}
        states = await asyncio.to_thread(self._ledger.states, list(names.values()))
        sent = {source: states[name].sent_up_to for source, name in names.items()}
        instructions = {}
        for source in ends:
            if source[0] in self._order.ordered_topics:
                stamps = await self._pending(source, sent[source], ends[source])
                if stamp := _first_instruction(stamps, complete=self._read_to[source] >= ends[source]):
                    instructions[source] = stamp
        firsts = {
            source: stamps[0]
            for source in (ends if instructions else ())
            if (stamps := await self._pending(source, sent[source], ends[source]))
        }
        gates = {}
        for source, stamp in instructions.items():
            if stamp.offset >= self._horizons.get(source, {}).get(source, 0):
                self._horizons[source] = ends
            # A record beyond the horizon came later, whatever timestamp its producer gave it.
            horizon = self._horizons[source]
            others = (s.turn for at, s in firsts.items() if at != source and s.offset < horizon.get(at, 0))
            gates[source] = Gate(stamp.turn, horizon[source], min(others, default=NEVER))
        return gates

    async def _find_partitions(self) -> None:
        if time.monotonic() - self._places_at > PARTITIONS_SECONDS:
            places, self._places_at = await self._survey.places(self._order.stage), time.monotonic()
            if places != self._places:
                self._places = places
                self._consumer.assign([TopicPartition(*place) for place in places.values()])
                self._consumer.pause(*self._consumer.assignment())

    async def _pending(self, source: Source, sent: int, end: int) -> deque[_Stamp]:
        """The first records that have not been passed on. Each is fetched once."""
        stamps, partition = self._stamps[source], TopicPartition(*self._places[source])
        while stamps and stamps[0].offset < sent:
            stamps.popleft()
        wanted = READ_AHEAD_RECORDS if source[0] in self._order.ordered_topics else 1
        while len(stamps) < wanted and (start := max(sent, self._read_to[source])) < end:
            async with self._broker.within():
                self._consumer.seek(partition, start)
                self._consumer.resume(partition)
                records: list[Any] = []
                while not records and await self._consumer.position(partition) < end:
                    records = (await self._consumer.getmany(partition, timeout_ms=100)).get(partition, [])
                self._read_to[source] = await self._consumer.position(partition)
                self._consumer.pause(partition)
                records = await self._copies.counted(self._consumer, start, records)  # as the lanes see them
            stamps += (
                _Stamp(
                    record.offset,
                    self._order.turn(source, record.timestamp),
                    self._order.is_instruction(source[0], record.value or b""),
                )
                for record in records
            )
        return stamps


def _first_instruction(stamps: deque[_Stamp], *, complete: bool) -> _Stamp | None:
    """Its turn is no earlier than those before it in its partition, as producers' timestamps may go back.

    If the partition has not been read to its end, the last record read stands in for it.
    """
    turn = (-float("inf"), 0, 0)
    for stamp in stamps:
        turn = max(turn, stamp.turn)
        if stamp.is_instruction or (stamp is stamps[-1] and not complete):
            return stamp._replace(turn=turn)
    return None
