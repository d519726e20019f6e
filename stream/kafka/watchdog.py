"""Notices a worker that is alive but gets nothing done."""

from time import monotonic

from stream.errors import Unavailable
from stream.kafka.scheduler import PartitionId, Scheduler

SEEK_SECONDS = 3
STALL_SECONDS = 20
REBALANCE_SECONDS = 45
BATCH_SECONDS = 600  # the first batch may download a model


class Stuck(Unavailable):
    """A time-out that may be the fault of a record, because an agent that hangs would cause it."""


class Watchdog:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._starved: dict[PartitionId, tuple[int, float]] = {}  # at which offset, and since when
        self.unassigned_since: float | None = monotonic()

    def check(self, ends: dict[PartitionId, int]) -> None:
        """Raise if the worker should be restarted. `ends` are the end offsets of its partitions."""
        now, busy_since = monotonic(), self._scheduler.busy_since
        if self.unassigned_since is not None and now - self.unassigned_since > REBALANCE_SECONDS:
            raise Stuck(f"Kafka has assigned this worker nothing for {REBALANCE_SECONDS} seconds.")
        if busy_since is not None and now - busy_since > BATCH_SECONDS:
            raise Stuck(f"An agent has been on one batch for {BATCH_SECONDS} seconds.")
        starved = {}
        for tp, queue in self._scheduler.owned.items():
            if not queue.waiting and queue.expected < ends.get(tp, 0):
                offset, since = self._starved.get(tp, (-1, now))
                starved[tp] = queue.expected, (since if offset == queue.expected else now)
                if now - starved[tp][1] > STALL_SECONDS:
                    raise Unavailable(f"{queue.name} has had records waiting for {STALL_SECONDS} seconds.")
        self._scheduler.request_seeks(tp for tp, (_, since) in starved.items() if now - since > SEEK_SECONDS)
        self._starved = starved
