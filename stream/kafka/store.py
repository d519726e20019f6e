"""Reading tables and notes from Redis.

A table's partition is a hash of JSON rows, with a sorted set of its keys by write number beside it.
"""

from collections.abc import ItemsView, Iterator, Mapping, MutableMapping, Sequence, ValuesView
from contextlib import contextmanager
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from stream.errors import Unavailable, Unreachable
from stream.kafka.cluster import Cluster


class _Password(redis.CredentialProvider):
    """Reads the password for each connection, since a command may start before `up` has made it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def get_credentials(self) -> Any:
        password = self._cluster.current_redis_password()
        # With the user named, a Redis that needs no password accepts any.
        return ("default", password) if password else ()


def redis_client(cluster: Cluster, **options: Any) -> Any:
    url = urlsplit(cluster.redis)
    if url.username or url.password or "password=" in url.query:
        return redis.Redis.from_url(cluster.redis, password=cluster.redis_password or None, **options)
    return redis.Redis.from_url(cluster.redis, credential_provider=_Password(cluster), **options)


class RedisStore:
    def __init__(self, cluster: Cluster, timeout: float = 5) -> None:
        self._cluster = cluster
        # No retries: a commit whose answer was lost must not be taken for one that was refused.
        self._client = redis_client(
            cluster,
            protocol=2,
            socket_connect_timeout=3,
            socket_timeout=timeout,
            retry=Retry(NoBackoff(), 0),
        )

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """The client, with its errors turned into advice."""
        address = self._cluster.redis_address
        try:
            yield self._client
        except redis.AuthenticationError as error:
            raise Unavailable(
                f"Redis at {address} refused the password, or got none. For `newsloom up`, use its account "
                "and its NEWSLOOM_HOME. For another Redis, set NEWSLOOM_REDIS_PASSWORD."
            ) from error
        except redis.OutOfMemoryError as error:
            raise Unavailable(
                f"Redis at {address} is out of memory. Nothing is lost: give it more, and work resumes."
            ) from error
        except (redis.ConnectionError, redis.TimeoutError) as error:
            advice = self._cluster.advice("NEWSLOOM_REDIS")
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

    def key(self, *parts: object) -> str:
        return ":".join(map(str, (self._cluster.prefix, *parts)))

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

    def values(self, table: str, partition: int, keys: Sequence[str]) -> list[bytes | None]:
        with self.connection() as client:
            return list(client.hmget(self.key("table", table, partition), keys))

    def size(self, table: str, partition: int) -> int:
        with self.connection() as client:
            return int(client.hlen(self.key("table", table, partition)))

    def commands_for(
        self, table: str, partition: int, changes: Sequence[tuple[str, tuple[int, bytes] | None]]
    ) -> Iterator[tuple[object, ...]]:
        """The commands that store these changes."""
        rows, order = self.key("table", table, partition), self.key("order", table, partition)
        if written := [(key, *row) for key, row in changes if row]:
            yield "HSET", rows, *chain.from_iterable((key, value) for key, _, value in written)
            yield "ZADD", order, *chain.from_iterable((number, key) for key, number, _ in written)
        if deleted := [key for key, row in changes if not row]:
            yield "HDEL", rows, *deleted
            yield "ZREM", order, *deleted

    def close(self) -> None:
        self._client.close()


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
        with self._store.connection() as client:
            client.hset(self._key, key, value)

    def update(self, notes: Mapping[str, str], /) -> None:  # type: ignore[override]
        """In one request, however many there are."""
        if notes:
            with self._store.connection() as client:
                client.hset(self._key, mapping={**notes})

    def __delitem__(self, key: str) -> None:
        with self._store.connection() as client:
            if not client.hdel(self._key, key):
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
