"""Finds a record that kills its worker, by recording in Redis which batches were begun and not finished.

Only records that were waiting when a worker took over a partition are tracked, since one of them may
have killed the last owner. A batch that was begun and not finished is run again one record at a time.
A worker's death counts against a record only if the agent was working on that record.

Such a rejection is the one result that does not follow from the input. If Redis loses its commit, the
other agents have still gone on without the record, so it is rejected again, with no further attempt.
"""

import re
import threading
from collections.abc import Sequence
from typing import Any

from stream.codec import decode
from stream.kafka.headers import origin_of
from stream.kafka.store import RedisStore
from stream.topics import Message, Origin

MAX_ATTEMPTS = 3
_DEADLY = re.compile(r"\d+ workers died on it:")  # how the scheduler's reason for such a rejection begins


def origin_of_deadly(dead_letter: Any) -> Origin | None:
    """Where a dead letter comes from, if it is about a record that killed workers."""
    origin = origin_of(dead_letter)
    deadly = origin and _DEADLY.match(decode(dead_letter.value, dict[str, Any]).get("reason") or "")
    return origin if deadly else None


class Attempts:
    def __init__(self, store: RedisStore, generation: str) -> None:
        self._store, self._generation = store, generation
        self._current: tuple[str, str] | None = None
        self._closed, self._lock = False, threading.RLock()
        self.given_up: set[tuple[str, int]] = set()  # by task and offset, as Kafka tells

    def suspected_until(self, task: str, offset: int) -> int:
        """The offset after the task's unfinished batches. Those that end before `offset` are dropped."""
        with self._store.connection() as client:
            ends = {span: int(span.partition(b"-")[2]) + 1 for span in client.hkeys(self._key(task))}
            if passed := [span for span, end in ends.items() if end <= offset]:
                client.hdel(self._key(task), *passed)
        return max([0, *ends.values(), *(at + 1 for name, at in self.given_up if name == task)])

    def begin(self, task: str, batch: Sequence[Message]) -> int:
        """Returns how often this batch was begun before and not finished."""
        if (task, batch[0].offset) in self.given_up:
            return MAX_ATTEMPTS
        place = self._key(task), f"{batch[0].offset}-{batch[-1].offset}"
        with self._lock, self._store.connection() as client:
            if self._closed:
                return 0
            earlier = int(client.hincrby(*place, 1)) - 1
            self._current = place
        return earlier

    def finish(self) -> None:
        with self._lock, self._store.connection() as client:
            if self._current:
                client.hdel(*self._current)
            self._current = None

    def close(self) -> None:
        """The worker is ending for a reason that no record causes, so the batch in hand is not to blame."""
        with self._lock:
            self._closed = True
            self.finish()

    def _key(self, task: str) -> str:
        return self._store.key("attempts", self._generation, task)
