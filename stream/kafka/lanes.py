"""The partitions that a worker owns, the thread that runs their agents, and the one that commits.

Faust drops and repeats records around a rebalance. A lane takes a record only if it follows the last one
taken, and otherwise asks for a seek, so that exactness rests on no detail of Faust's delivery.
"""

import gc
import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from stream.agent import Stage, Topology
from stream.kafka.attempts import MAX_ATTEMPTS, Attempts
from stream.kafka.ledger import Entry, Ledger, Parcel
from stream.kafka.order import Gate, Order, Source
from stream.kafka.store import RedisStore
from stream.task import COMMIT_BYTES, Commit, Task, task_name
from stream.topics import Message

log = logging.getLogger(__name__)
Place = tuple[str, int]  # a Kafka topic and partition

BATCH_RECORDS = 256
BATCH_BYTES = 1_000_000
ENTRY_BATCH_BYTES = 20_000  # reading text is slow, and holds up the alerts waiting behind it
ENTRY_BACKLOG_SHARE = 8  # but where a backlog has made them late anyway, larger batches cost less
GIVE_WAY_SECONDS = 2  # for so long, a batch of input lets later stages run between its records
WAITING_BYTES = 1_000_000  # past this a partition is not fetched, so a burst stays in Kafka
RECORD_OVERHEAD_BYTES = 500


@dataclass
class Lane:
    name: str
    stage: Stage
    rank: int  # the stage's place in the flow
    partition: int
    task: Task
    owner: str
    expected: int  # the offset after the last record taken
    waiting: deque[Message] = field(default_factory=deque)
    waiting_bytes: int = 0
    storing: bool = False  # it rests until Redis has its commit, since its agent reads rows from there
    # The last owner may have died on a record that was waiting. See `attempts.py`.
    noted_until: int = 0  # below this offset, each batch is noted in Redis while it runs
    notes_left: int = BATCH_RECORDS  # but only for so many records, the most that its last batch held
    suspected_until: int = 0  # below this offset, a batch is one record


class Lanes:
    def __init__(
        self,
        topology: Topology,
        store: RedisStore,
        ledger: Ledger,
        relay: Callable[[Parcel], None],
        on_commit: Callable[[str, Commit, list[float]], None],
    ) -> None:
        self._topology, self._store, self._ledger = topology, store, ledger
        self._relay, self._on_commit = relay, on_commit
        self._lanes: dict[Place, Lane] = {}
        self._released: dict[Place, Lane] = {}
        self._seeks: dict[Place, int] = {}
        self._changed = threading.Condition()
        self._storing: list[tuple[Lane, Commit, list[float]]] = []  # with each record's latency
        self.busy_since: float | None = None
        self.attempts = Attempts(store, ledger.generation)
        self.order = Order(topology.stages[0])
        self.instruction_came = threading.Event()

    @property
    def owned(self) -> dict[Place, Lane]:
        with self._changed:
            return dict(self._lanes)

    def claim(self, assigned: Iterable[tuple[Place, Stage, str]]) -> None:
        """Take over each partition, given with its stage and topic, from where Redis says it stands."""
        lanes = {}
        for place, stage, topic in assigned:
            name, owner = task_name(stage.name, topic, place[1]), uuid.uuid4().hex
            progress, unsent = self._ledger.claim(name, owner)
            for parcel in unsent:
                self._relay(parcel)
            kept = self._released.get(place)
            if kept and kept.task.committed == progress:
                task = kept.task  # nobody has moved it on, so its memory still holds
            else:
                task = Task(self._topology, stage, place[1], self._store, progress)
            rank = self._topology.stages.index(stage)
            lanes[place] = Lane(name, stage, rank, place[1], task, owner, progress.offset)
            lanes[place].suspected_until = self.attempts.suspected_until(name, progress.offset)
        with self._changed:
            dropped = {lane.task for lane in self._released.values()} - {lane.task for lane in lanes.values()}
            self._lanes, self._released = lanes, {}
        for task in dropped:
            task.forget()
        if dropped:
            gc.collect()  # an agent and its tables refer to each other

    def release(self) -> None:
        """Give up every partition, once the batches under way are committed."""
        with self._changed:
            self._released, self._lanes, self._seeks = self._released | self._lanes, {}, {}
            self._changed.wait_for(lambda: self.busy_since is None and not self._storing)

    def offer(self, place: Place, follows: int, message: Message) -> None:
        """`follows` is where the consumer stood before it read `message`."""
        with self._changed:
            lane = self._lanes.get(place)
            if lane is None or message.offset < lane.expected:
                return
            if follows > lane.expected:
                self._seeks[place] = lane.expected
                return
            lane.waiting.append(message)
            lane.waiting_bytes += len(message.value) + RECORD_OVERHEAD_BYTES
            lane.expected = message.offset + 1
            if lane.rank == 0 and self.order.is_unseen(message):
                self.instruction_came.set()
            self._changed.notify_all()

    def set_gates(self, gates: dict[Source, Gate]) -> None:
        with self._changed:
            self.order.gates = gates
            self._changed.notify_all()

    def skip(self, place: Place, follows: int, position: int) -> None:
        """Kafka has no record from `follows` up to `position`: only transaction markers, say."""
        with self._changed:
            if (lane := self._lanes.get(place)) and follows <= lane.expected < position:
                lane.expected = position
                self._changed.notify_all()

    def request_seeks(self, places: Iterable[Place]) -> None:
        with self._changed:
            self._seeks |= {place: self._lanes[place].expected for place in places if place in self._lanes}

    def take_seeks(self) -> dict[Place, int]:
        with self._changed:
            seeks, self._seeks = self._seeks, {}
            return seeks

    def with_room(self) -> set[Place]:
        with self._changed:
            return {place for place, lane in self._lanes.items() if lane.waiting_bytes < WAITING_BYTES}

    def run(self) -> None:
        """Process batches for ever. Only an error of the infrastructure ends it."""
        while True:
            with self._changed:
                self._changed.wait_for(self._most_urgent)
            self._take_turn(least_rank=0)

    def store(self) -> None:
        """Store commits for ever, small ones together, while the agents of other lanes go on."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._storing)
                sizes = accumulate(commit.size for _, commit, _ in self._storing)
                ready = self._storing[: max(1, sum(size <= COMMIT_BYTES for size in sizes))]
            entries = [
                Entry(lane.name, lane.partition, lane.owner, c, sum(waits)) for lane, c, waits in ready
            ]
            for parcel in self._ledger.commit(entries):
                if parcel.outputs:
                    self._relay(parcel)
            for lane, commit, latencies in ready:
                self._on_commit(lane.stage.name, commit, latencies)
            with self._changed:
                for lane, _, _ in ready:
                    lane.storing = False
                del self._storing[: len(ready)]
                self._changed.notify_all()

    def _most_urgent(self) -> Lane | None:
        """Later stages first, so that work in flight ends before more begins; then the oldest record."""
        ready = [
            lane
            for lane in self._lanes.values()
            if lane.expected > lane.task.committed.offset
            and not lane.storing
            and (_next_offset(lane) > lane.task.committed.offset or self._may_run(lane))
        ]
        return min(
            ready, key=lambda lane: (-lane.rank, lane.waiting[0].arrived if lane.waiting else 0), default=None
        )

    def _may_run(self, lane: Lane) -> bool:
        return lane.rank > 0 or self.order.allows(lane.waiting[0])

    def _take_turn(self, least_rank: int) -> bool:
        """Process the most urgent batch, and say whether there was one."""
        with self._changed:
            lane = self._most_urgent()
            if lane is None or lane.rank < least_rank:
                return False
            outer, self.busy_since = self.busy_since, self.busy_since or time.monotonic()
            batch, end = self._take_batch(lane), _next_offset(lane)
        try:
            self._process(lane, batch, end)
        finally:
            with self._changed:
                self.busy_since = outer
                self._changed.notify_all()
        return True

    def _take_batch(self, lane: Lane) -> list[Message]:
        batch: list[Message] = []
        entry_bytes = max(ENTRY_BATCH_BYTES, lane.waiting_bytes // ENTRY_BACKLOG_SHARE)
        floor = lane.waiting_bytes - (BATCH_BYTES if lane.rank else entry_bytes)
        most = 1 if lane.task.committed.offset < lane.suspected_until else BATCH_RECORDS
        while lane.waiting and len(batch) < most and lane.waiting_bytes > floor and self._may_run(lane):
            batch.append(lane.waiting.popleft())
            lane.waiting_bytes -= len(batch[-1].value) + RECORD_OVERHEAD_BYTES
        return batch

    def _commits(self, lane: Lane, batch: list[Message], end: int) -> Iterable[Commit]:
        if not batch:
            return [lane.task.skip_to(end)]
        if batch[0].offset < max(lane.suspected_until, lane.noted_until if lane.notes_left > 0 else 0):
            lane.notes_left -= len(batch)
            return self._run_noted(lane, batch)
        deadline = time.monotonic() + GIVE_WAY_SECONDS

        def give_way() -> None:
            while lane.rank == 0 and time.monotonic() < deadline and self._take_turn(least_rank=1):
                pass

        return lane.task.run(batch, give_way)

    def _run_noted(self, lane: Lane, batch: list[Message]) -> Iterator[Commit]:
        """The note covers neither building the agent, nor other lanes' work, nor storing a lone record."""
        lane.task.build()
        deaths = self.attempts.begin(lane.name, batch)
        commits: Iterable[Commit] = lane.task.run(batch)
        if len(batch) == 1 and deaths >= MAX_ATTEMPTS:
            reason = f"{deaths} workers died on it: it ran them out of memory or time, or crashed them"
            log.error("%s rejects offset %d: %s", lane.name, batch[0].offset, reason)
            commits = [lane.task.reject(batch[0], reason)]
        for commit in commits:
            if commit.after.offset > batch[-1].offset:
                self.attempts.finish()
            yield commit

    def _process(self, lane: Lane, batch: list[Message], end: int) -> None:
        for commit in self._commits(lane, batch, end):
            done = range(commit.before.offset, commit.after.offset)
            latencies = [
                max(0.0, time.time() - message.arrived) for message in batch if message.offset in done
            ]
            with self._changed:
                lane.storing = True
                self._storing.append((lane, commit, latencies))
                self._changed.notify_all()
                if batch and batch[-1].offset not in done:  # the rest of the batch builds on this part
                    self._changed.wait_for(lambda: not lane.storing)


def _next_offset(lane: Lane) -> int:
    """Offsets before it hold no record. They are stepped over even while that record must wait its turn."""
    return lane.waiting[0].offset if lane.waiting else lane.expected
