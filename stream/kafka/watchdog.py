"""Notices a worker that is alive but gets nothing done."""

from time import monotonic

from stream.errors import Unavailable
from stream.kafka.lanes import Lanes, Place

SEEK_SECONDS = 3
STALL_SECONDS = 20
REBALANCE_SECONDS = 45
BATCH_SECONDS = 600  # the first batch may download a model


class Stuck(Unavailable):
    """A time-out that an agent which never finishes its record would cause."""


class Watchdog:
    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._starved: dict[Place, tuple[int, float]] = {}  # at which offset, and since when
        self.unassigned_since: float | None = monotonic()

    def check(self, ends: dict[Place, int]) -> None:
        """Raises if the worker had better be restarted. `ends` are those of its partitions."""
        now, busy_since = monotonic(), self._lanes.busy_since
        if self.unassigned_since is not None and now - self.unassigned_since > REBALANCE_SECONDS:
            raise Stuck(f"Kafka has assigned this worker nothing for {REBALANCE_SECONDS} seconds.")
        if busy_since is not None and now - busy_since > BATCH_SECONDS:
            raise Stuck(f"An agent has been on one batch for {BATCH_SECONDS} seconds.")
        starved = {}
        for place, lane in self._lanes.owned.items():
            if not lane.waiting and lane.expected < ends.get(place, 0):
                offset, since = self._starved.get(place, (-1, now))
                starved[place] = lane.expected, (since if offset == lane.expected else now)
                if now - starved[place][1] > STALL_SECONDS:
                    raise Unavailable(f"{lane.name} has had records waiting for {STALL_SECONDS} seconds.")
        self._lanes.request_seeks(
            place for place, (_, since) in starved.items() if now - since > SEEK_SECONDS
        )
        self._starved = starved
