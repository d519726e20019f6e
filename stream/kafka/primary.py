"""Connects to Redis's primary, and notices when another server has taken its place."""

import math
import threading
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from stream.errors import Unavailable
from stream.kafka.cluster import Cluster
from stream.kafka.sentinel import primary_url

PROBE_SECONDS = 5
IDLE_SECONDS = 15  # after this long without a probe, a request waits for the next one


class Replaced(redis.ConnectionError):
    """The server is not the one that a pinned connection began with."""


class _Password(redis.CredentialProvider):
    """Reads the password for each connection, since a command may start before `up` has made it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def get_credentials(self) -> Any:
        password = self._cluster.current_redis_password()
        # With the user named, a Redis that needs no password accepts any.
        return ("default", password) if password else ()


def redis_client(cluster: Cluster, **options: Any) -> Any:
    """A client of the server that is the primary now."""
    address = primary_url(cluster) if cluster.has_sentinels else cluster.redis
    url = urlsplit(address)
    if url.username or url.password or "password=" in url.query:
        return redis.Redis.from_url(address, password=cluster.redis_password or None, **options)
    return redis.Redis.from_url(address, credential_provider=_Password(cluster), **options)


class Primary:
    """Gives out a client of the current primary or, if pinned, only of the first server that it reaches.

    An old primary may go on answering on the connections that it has. So while the client is in use, a
    probe connects anew every few seconds, and compares the server's id, which also changes on a restart.
    """

    def __init__(self, cluster: Cluster, timeout: float, pinned: bool) -> None:
        self._cluster, self._timeout, self._pinned = cluster, timeout, pinned
        self._client: Any = None
        self._server: str | None = None
        self._replaced, self._probed_at = False, math.inf

    def client(self) -> Any:
        if (waited := time.monotonic() - self._probed_at) > PROBE_SECONDS:
            self._probed_at = time.monotonic()
            probe = threading.Thread(target=self._probe, daemon=True)
            probe.start()
            probe.join(PROBE_SECONDS if waited > IDLE_SECONDS else 0)
        if self._replaced:
            raise Replaced
        if (client := self._client) is None:
            client = self._client = self._connect()
            self._probed_at = time.monotonic()
        return client

    def disconnect(self) -> None:
        """The next request looks for the primary again. Those under way keep their connections."""
        client, self._client = self._client, None
        if client:
            client.connection_pool.disconnect(inuse_connections=False)

    def _connect(self) -> Any:
        # No retries: a commit whose answer was lost must not be taken for one that was refused.
        return redis_client(
            self._cluster,
            protocol=2,
            socket_connect_timeout=3,
            socket_timeout=self._timeout,
            retry=Retry(NoBackoff(), 0),
            redis_connect_func=self._check_server if self._pinned else None,
        )

    def _check_server(self, connection: Any) -> None:
        """redis-py reconnects unasked, so every new connection is checked before it is used."""
        connection.on_connect()
        connection.send_command("INFO", "server")
        server = connection.read_response().decode().partition("run_id:")[2].partition("\r")[0]
        if self._server not in (None, server):
            self._replaced = True
            raise Replaced
        self._server = server

    def _probe(self) -> None:
        """A probe that fails changes nothing, since the connections in use may be sound."""
        with suppress(redis.RedisError, Unavailable), self._connect() as fresh:
            server = fresh.info("server").get("run_id")
            if not self._pinned and server != self._server:
                self._server = server
                self.disconnect()
