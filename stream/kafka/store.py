"""Reading tables and notes from Redis.

A table's partition is a hash of JSON rows, with a sorted set of its keys by write number beside it.
A large row is compressed there, and is JSON again for whoever reads it through this module.
"""

from collections.abc import ItemsView, Iterator, Mapping, MutableMapping, Sequence, ValuesView
from contextlib import contextmanager
from itertools import chain
from typing import Any

import redis

from stream.compression import compressed, decompressed
from stream.errors import Unavailable, Unreachable
from stream.kafka.cluster import Cluster
from stream.kafka.primary import Primary, Replaced
from stream.kafka.replicas import Replicas

WARNINGS = "warnings"  # the notes that `status` shows


class RedisStore:
    def __init__(self, cluster: Cluster, timeout: float = 5, *, pinned: bool = False) -> None:
        """A pinned store fails once Redis has restarted or failed over, for a user who caches its data."""
        self.cluster, self._primary, self._replicas = cluster, Primary(cluster, timeout, pinned), Replicas()

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """The client, with its errors turned into advice."""
        address = self.cluster.redis_address
        try:
            yield self._primary.client()
        except Replaced as error:
            raise Unreachable(
                f"Redis at {address} has restarted or failed over. Work goes on from what it holds now."
            ) from error
        except redis.AuthenticationError as error:
            raise Unavailable(
                f"Redis at {address} refused the password, or got none. For `newsloom up`, use its account "
                "and its NEWSLOOM_HOME. For another Redis, set NEWSLOOM_REDIS_PASSWORD."
            ) from error
        except redis.OutOfMemoryError as error:
            raise Unavailable(
                f"Redis at {address} is out of memory. Nothing is lost: give it more, and work resumes."
            ) from error
        except (redis.ReadOnlyError, redis.exceptions.MasterDownError) as error:
            self._primary.disconnect()
            raise Unreachable(
                f"Redis at {address} is a replica. If a failover is under way, try again in a moment."
            ) from error
        except (redis.ConnectionError, redis.TimeoutError) as error:
            self._primary.disconnect()
            advice = self.cluster.advice("NEWSLOOM_REDIS")
            raise Unreachable(
                f"Cannot reach Redis at {address} ({str(error).rstrip('.')}). {advice}"
            ) from error
        except redis.RedisError as error:
            if "MISCONF" in str(error):
                raise Unavailable(
                    f"Redis at {address} cannot write to its disk, which is probably full. Free some space, "
                    f"and work resumes. It answered: {error}"
                ) from error
            raise Unavailable(f"Redis at {address} answered: {error}") from error

    def write(self, *command: object) -> Any:
        """Run a command, and return once the replicas have it too."""
        with self.connection() as client:
            return self._replicas.write(client, command)

    def key(self, *parts: object) -> str:
        return ":".join(map(str, (self.cluster.prefix, *parts)))

    def keys(
        self, table: str, partition: int, *, after: int = 0, limit: int | None = None, newest: bool = False
    ) -> list[tuple[str, int]]:
        first, last = ("+inf", f"({after}") if newest else (f"({after}", "+inf")
        with self.connection() as client:
            found = client.zrange(
                self.key("order", table, partition),
                first,
                last,
                desc=newest,
                byscore=True,
                withscores=True,
                offset=0,
                num=-1 if limit is None else limit,
            )
        return [(key.decode(), int(number)) for key, number in found]

    def names(self, table: str, partition: int) -> list[str]:
        with self.connection() as client:
            return [key.decode() for key in client.zrange(self.key("order", table, partition), 0, -1)]

    def values(self, table: str, partition: int, keys: Sequence[str]) -> list[bytes | None]:
        with self.connection() as client:
            stored = client.hmget(self.key("table", table, partition), keys)
        return [row and decompressed(row) for row in stored]

    def size(self, table: str, partition: int) -> int:
        with self.connection() as client:
            return int(client.hlen(self.key("table", table, partition)))

    def commands_for(
        self, table: str, partition: int, changes: Sequence[tuple[str, tuple[int, bytes] | None]]
    ) -> Iterator[tuple[object, ...]]:
        """The commands that store these changes."""
        rows, order = self.key("table", table, partition), self.key("order", table, partition)
        if written := [(key, *row) for key, row in changes if row]:
            yield "HSET", rows, *chain.from_iterable((key, compressed(row)) for key, _, row in written)
            yield "ZADD", order, *chain.from_iterable((number, key) for key, number, _ in written)
        if deleted := [key for key, row in changes if not row]:
            yield "HDEL", rows, *deleted
            yield "ZREM", order, *deleted

    def close(self) -> None:
        self._primary.disconnect()


class RedisNotes(MutableMapping[str, str]):
    def __init__(self, store: RedisStore, name: str) -> None:
        self._store, self._key = store, store.key("notes", name)

    def __getitem__(self, key: str) -> str:
        with self._store.connection() as client:
            value: bytes | None = client.hget(self._key, key)
        if value is None:
            raise KeyError(key)
        return value.decode()

    def __setitem__(self, key: str, value: str) -> None:
        self.update({key: value})

    def update(self, notes: Mapping[str, str], /) -> None:  # type: ignore[override]
        """In one request, however many there are."""
        if notes:
            self._store.write("HSET", self._key, *chain.from_iterable(notes.items()))

    def __delitem__(self, key: str) -> None:
        if not self._store.write("HDEL", self._key, key):
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        with self._store.connection() as client:
            return iter(sorted(key.decode() for key in client.hkeys(self._key)))

    def items(self) -> ItemsView[str, str]:
        """In one request, so that a note removed meanwhile raises no error."""
        with self._store.connection() as client:
            return {key.decode(): value.decode() for key, value in client.hgetall(self._key).items()}.items()

    def values(self) -> ValuesView[str]:
        return dict(self.items()).values()

    def __len__(self) -> int:
        with self._store.connection() as client:
            return int(client.hlen(self._key))
