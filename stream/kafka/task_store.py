"""Stores each task's owner, progress and outbox in Redis, and commits them together with its rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from stream.codec import decode, encode
from stream.errors import Unavailable
from stream.kafka.outbox import pack, unpack
from stream.kafka.store import RedisStore
from stream.task import Commit, Progress
from stream.topics import Output

# Redis runs a script whole and alone. The first line makes it refuse the script, not stop half-way, when
# memory is full. It runs the commands in ARGV, each preceded by its length, if the generation is still
# ours and so are the owner token and offset of each task given.
SCRIPT = """#!lua
if cjson.decode(redis.call('GET', KEYS[1]) or '{}').id ~= ARGV[1] then return 0 end
for task = 2, #KEYS do
    local owner, offset = unpack(redis.call('HMGET', KEYS[task], 'owner', 'offset'))
    if owner ~= ARGV[2 * task - 2] or (offset or '0') ~= ARGV[2 * task - 1] then return 0 end
end
local at = 2 * #KEYS
while at <= #ARGV do
    local last = at + tonumber(ARGV[at])
    redis.call(unpack(ARGV, at + 1, last))
    at = last + 1
end
return 1
"""
WIPED = "Redis was emptied. The next worker to start rebuilds the state from Kafka."
ROWS_A_COMMAND = 1000  # Lua unpacks at most 8,000 values


class Fenced(Unavailable):
    """Another worker owns the task now, or Redis holds other state than this worker left there."""


class TaskCommit(Struct):
    """A commit, with the task and the owner that made it."""

    task: str
    partition: int
    owner: str
    commit: Commit
    latency: float = 0  # the seconds that its records have waited, in all


class OutboxBatch(Struct):
    """One commit's outputs, which stay in the outbox until Kafka has them."""

    task: str
    offset: int  # the task's, after that commit; the ids of its outbox entries start with it
    outputs: list[Output]


class TaskState(Struct):
    progress: Progress
    unsent: int  # entries in the outbox
    sent_up_to: int  # Kafka has the outputs of every record below this offset
    cpu_seconds: float
    latency_seconds: float


class TaskStore:
    def __init__(self, store: RedisStore, generation: str) -> None:
        self._store, self.generation = store, generation
        # For each task, how far this process has seen Redis come: its offset, and the end of what was sent.
        self._committed: dict[str, int] = {}
        self._sent: dict[str, int] = {}

    def claim(self, task: str, owner: str) -> tuple[Progress, list[OutboxBatch]]:
        """Become the task's only writer. Returns where it stands, and what its last owner left unsent."""
        with self._store.connection() as client, client.pipeline() as transaction:
            transaction.eval(*self._script([("HSET", self._store.key("task", task), "owner", owner)]))
            transaction.hget(self._store.key("task", task), "progress")
            transaction.xrange(self._store.key("outbox", task))
            claimed, progress, entries = transaction.execute()
        if not claimed:
            raise Fenced(WIPED)
        batches = [
            OutboxBatch(task, offset, unpack(fields[b"outputs"] for _, fields in parts))
            for offset, parts in groupby(entries, key=lambda entry: _offset(entry[0]))
        ]
        found: Progress = decode(progress or b"{}", Progress)
        self._committed[task] = found.offset
        return found, batches

    def commit(self, entries: Sequence[TaskCommit]) -> list[OutboxBatch]:
        """Store the rows, offsets and outputs of several tasks at once, and wait for the replicas."""
        script = self._script((command for entry in entries for command in self._commands(entry)), entries)
        if not self._store.write("EVAL", *script):
            tasks = ", ".join(entry.task for entry in entries)
            raise Fenced(
                f"Redis refused a commit for {tasks}: another worker owns it, or Redis has gone back."
            )
        self._committed |= {entry.task: entry.commit.after.offset for entry in entries}
        return [OutboxBatch(entry.task, entry.commit.after.offset, entry.commit.outputs) for entry in entries]

    def mark_sent(self, batches: Sequence[OutboxBatch]) -> None:
        """Remove batches from their outboxes. It goes by id, so a stale owner removes only what it sent."""
        last = {batch.task: batch.offset for batch in batches}
        trims = (("XTRIM", self._store.key("outbox", task), "MINID", at + 1) for task, at in last.items())
        with self._store.connection() as client:
            if not client.eval(*self._script(trims)):
                raise Fenced(WIPED)
        self._sent |= last

    def check_nothing_lost(self) -> None:
        """Raise if Redis has gone back. Behind a proxy it can do so with no connection breaking.

        A commit would be refused then, but with no new input there is none, and the lost work would wait.
        """
        committed, sent = self._committed.copy(), self._sent.copy()
        for task, state in self.states(list(committed)).items():
            if state.progress.offset < committed[task] or state.sent_up_to < sent.get(task, 0):
                raise Fenced(f"Redis has lost commits of {task}. The next worker makes them again.")

    def states(self, tasks: Sequence[str]) -> dict[str, TaskState]:
        """The state of each task, all read at the same moment."""
        with self._store.connection() as client, client.pipeline() as transaction:
            for task in tasks:
                transaction.hmget(self._store.key("task", task), "progress", "cpu", "latency")
                transaction.xlen(self._store.key("outbox", task))
                transaction.xrange(self._store.key("outbox", task), count=1)
            replies = transaction.execute()
        states = {}
        for i, task in enumerate(tasks):
            (stored, cpu, latency), unsent, oldest = replies[3 * i : 3 * i + 3]
            progress = decode(stored or b"{}", Progress)
            sent_up_to = int(oldest[0][1][b"from"]) if oldest else progress.offset
            states[task] = TaskState(progress, unsent, sent_up_to, float(cpu or 0), float(latency or 0))
        return states

    def _script(
        self, commands: Iterable[tuple[object, ...]], fenced: Sequence[TaskCommit] = ()
    ) -> list[object]:
        keys = [self._store.key("generation"), *(self._store.key("task", entry.task) for entry in fenced)]
        fences = [part for entry in fenced for part in (entry.owner, entry.commit.before.offset)]
        arguments = [part for command in commands for part in (len(command), *command)]
        return [SCRIPT, len(keys), *keys, self.generation, *fences, *arguments]

    def _commands(self, entry: TaskCommit) -> Iterator[tuple[object, ...]]:
        task, partition, commit = entry.task, entry.partition, entry.commit
        for table, changes in commit.changes.items():
            rows = list(changes.items())
            for at in range(0, len(rows), ROWS_A_COMMAND):
                yield from self._store.commands_for(table, partition, rows[at : at + ROWS_A_COMMAND])
        key, offset = self._store.key("task", task), commit.after.offset
        yield "HSET", key, "offset", offset, "progress", encode(commit.after)
        yield "HINCRBYFLOAT", key, "cpu", f"{commit.seconds:.6f}"
        yield "HINCRBYFLOAT", key, "latency", f"{entry.latency:.3f}"
        for number, part in enumerate(pack(commit.outputs)):
            fields = "from", commit.before.offset, "outputs", part
            yield "XADD", self._store.key("outbox", task), f"{offset}-{number}", *fields


def _offset(entry_id: bytes) -> int:
    return int(entry_id.partition(b"-")[0])
