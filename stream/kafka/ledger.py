"""Each task's owner, progress and outbox in Redis, and the commit that changes them with its tables."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from stream.codec import decode, encode
from stream.errors import Unavailable
from stream.kafka.store import RedisStore
from stream.task import Commit, Progress
from stream.topics import Output

# Redis runs a script whole and alone. The first line makes it refuse the script, not stop half-way,
# when memory is full. After the owner and offset, ARGV holds commands, each preceded by its length.
COMMIT_SCRIPT = """#!lua
local owner, offset = unpack(redis.call('HMGET', KEYS[1], 'owner', 'offset'))
if owner ~= ARGV[1] or (offset or '0') ~= ARGV[2] then return 0 end
local at = 3
while at <= #ARGV do
    local last = at + tonumber(ARGV[at])
    redis.call(unpack(ARGV, at + 1, last))
    at = last + 1
end
return 1
"""
ROWS_A_COMMAND = 1000  # Lua unpacks at most 8,000 values
DISK_TIMEOUT_MS = 10_000


class Fenced(Unavailable):
    """Another worker owns the task now, or Redis holds other state than this worker left there."""


class Parcel(Struct):
    """One commit's outputs, which stay in the outbox until Kafka has them."""

    task: str
    offset: int  # the task's, after that commit; it is also the outbox entry's id
    outputs: list[Output]


class TaskState(Struct):
    progress: Progress
    unsent: int  # parcels in the outbox
    sent_up_to: int  # Kafka has the outputs of every record below this offset
    cpu_seconds: float
    latency_seconds: float


class Ledger:
    def __init__(self, store: RedisStore) -> None:
        self._store = store

    def claim(self, task: str, owner: str) -> tuple[Progress, list[Parcel]]:
        """Become the task's only writer. Returns where it stands, and what its last owner left unsent."""
        with self._store.connection() as client, client.pipeline() as transaction:
            transaction.hset(self._store.key("task", task), "owner", owner)
            transaction.hget(self._store.key("task", task), "progress")
            transaction.xrange(self._store.key("outbox", task))
            _, progress, entries = transaction.execute()
        parcels = [
            Parcel(task, _offset(id), decode(entry[b"outputs"], list[Output])) for id, entry in entries
        ]
        return decode(progress or b"{}", Progress), parcels

    def commit(self, task: str, partition: int, owner: str, commit: Commit, latency: float = 0) -> Parcel:
        """Store the rows, the offset and the outputs together, and return once they are on disk."""
        arguments: list[object] = [owner, commit.before.offset]
        for command in self._commands(task, partition, commit, latency):
            arguments += len(command), *command
        with self._store.connection() as client, client.pipeline(transaction=False) as pipeline:
            pipeline.eval(COMMIT_SCRIPT, 1, self._store.key("task", task), *arguments)
            pipeline.waitaof(1, 0, DISK_TIMEOUT_MS)
            accepted, (on_disk, _) = pipeline.execute()
        if not accepted:
            raise Fenced(f"Redis refused a commit for {task}: this worker no longer owns it.")
        if not on_disk:
            raise Unavailable("Redis did not write a commit to disk in time. Check its disk.")
        return Parcel(task, commit.after.offset, commit.outputs)

    def mark_sent(self, parcels: Sequence[Parcel]) -> None:
        """By id, so that a stale owner can remove nothing that it has not sent."""
        with self._store.connection() as client, client.pipeline(transaction=False) as pipeline:
            for task, offset in {parcel.task: parcel.offset for parcel in parcels}.items():
                pipeline.xtrim(self._store.key("outbox", task), minid=offset + 1, approximate=False)
            pipeline.execute()

    def states(self, tasks: Sequence[str]) -> dict[str, TaskState]:
        """As they stood at one moment."""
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

    def _commands(
        self, task: str, partition: int, commit: Commit, latency: float
    ) -> Iterator[tuple[object, ...]]:
        for table, changes in commit.changes.items():
            rows = list(changes.items())
            for at in range(0, len(rows), ROWS_A_COMMAND):
                yield from self._store.commands_for(table, partition, rows[at : at + ROWS_A_COMMAND])
        key, offset = self._store.key("task", task), commit.after.offset
        yield "HSET", key, "offset", offset, "progress", encode(commit.after)
        yield "HINCRBYFLOAT", key, "cpu", f"{commit.seconds:.6f}"
        yield "HINCRBYFLOAT", key, "latency", f"{latency:.3f}"
        if commit.outputs:
            entry = "from", commit.before.offset, "outputs", encode(commit.outputs)
            yield "XADD", self._store.key("outbox", task), f"{offset}-0", *entry


def _offset(entry_id: bytes) -> int:
    return int(entry_id.partition(b"-")[0])
