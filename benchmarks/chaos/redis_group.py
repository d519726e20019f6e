"""Two Redis servers that replicate, and their Sentinels. Every link passes through the proxy."""

from contextlib import suppress

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from benchmarks.chaos.links import HOST
from newsloom.local import programs
from newsloom.local.supervisor import Program
from newsloom.settings import Settings
from tests.live import free_port, until

NAME, ACCOUNT = "news", "newsloom:fictional"
SERVERS = "redis-1", "redis-2"


class RedisGroup:
    """As with a managed Redis, the service's account may not use CONFIG, and no write waits for a disk.

    Those named in `logged` have an append-only file. The others restart from their last snapshot.
    """

    def __init__(self, home, links, *, sentinels=3, logged=(), down_after_ms=1500, cache=Settings.cache):
        self._home, self._server = home, programs.redis_server(cache)
        self.sentinels = [f"sentinel-{number + 1}" for number in range(sentinels)]
        self.ports, self.own_ports = {}, {}  # the proxy's, and the server's own
        for name in (*SERVERS, *self.sentinels):
            self.ports[name] = free_port(2)
            self.own_ports[name] = self.ports[name] + 1
            links.forward(self.ports[name], self.own_ports[name])
        self.direct = {
            name: redis.Redis(
                HOST, port, socket_timeout=20, decode_responses=True, retry=Retry(NoBackoff(), 0), protocol=2
            )
            for name, port in self.own_ports.items()
        }
        self.programs = [
            *(self._redis(name, name in logged) for name in SERVERS),
            *(self._sentinel(name, down_after_ms) for name in self.sentinels),
        ]
        self.url = f"redis+sentinel://{ACCOUNT}@{','.join(map(self.address, self.sentinels))}/{NAME}"

    def address(self, name):
        return f"{HOST}:{self.ports[name]}"

    def roles(self):
        """The primary and the replica, if the one follows the other and every Sentinel knows so."""
        with suppress(redis.RedisError):
            found = {(info := self.direct[n].info("replication"))["role"]: (n, info) for n in SERVERS}
            if len(found) == 2 and found["slave"][1]["master_link_status"] == "up":
                primary, replica = found["master"][0], found["slave"][0]
                if all(self._agrees(self.direct[name], primary) for name in self.sentinels):
                    return primary, replica
        return None

    def snapshot(self):
        """Have both servers save all that the primary holds now."""
        primary, replica = (self.direct[name] for name in until(self.roles))
        end = primary.info("replication")["master_repl_offset"]
        until(lambda: replica.info("replication")["master_repl_offset"] >= end)
        for server in (primary, replica):
            until(lambda server=server: _saved(server))

    def _agrees(self, sentinel, primary):
        view, replicas = sentinel.sentinel_master(NAME), sentinel.sentinel_slaves(NAME)
        return (
            (view["port"], view["flags"]) == (self.ports[primary], "master")
            and view["num-other-sentinels"] == len(self.sentinels) - 1
            and any(each["flags"] == "slave" and each["master-link-status"] == "ok" for each in replicas)
        )

    def _redis(self, name, logged):
        user, password = ACCOUNT.split(":")
        return self._program(
            name,
            f"appendonly {'yes' if logged else 'no'}",
            "save 3600 1",
            f"user {user} on >{password} ~* &* +@all -config",
            f"replica-announce-port {self.ports[name]}",
            "repl-diskless-sync-delay 0",
            f"replicaof {HOST} {self.ports[SERVERS[0]]}" if name != SERVERS[0] else "",
        )

    def _sentinel(self, name, down_after_ms):
        program = self._program(
            name,
            f"sentinel monitor {NAME} {HOST} {self.ports[SERVERS[0]]} {len(self.sentinels) // 2 + 1}",
            f"sentinel known-replica {NAME} {HOST} {self.ports[SERVERS[1]]}",
            f"sentinel down-after-milliseconds {NAME} {down_after_ms}",
            f"sentinel failover-timeout {NAME} 10000",
            f"sentinel announce-port {self.ports[name]}",
        )
        program.command.append("--sentinel")
        return program

    def _program(self, name, *lines):
        folder, port = self._home / name, self.own_ports[name]
        folder.mkdir(parents=True)
        config = folder / "redis.conf"
        config.write_text(
            "\n".join([f"bind {HOST}", f"port {port}", f'dir "{folder}"', "locale-collate C", *lines])
        )
        # With that signal ignored, a write past the limit on file size fails, as it does on a full disk.
        command = ["/bin/sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", str(self._server), str(config)]
        return Program(name, command, address=(HOST, port))


def _saved(server):
    with suppress(redis.ResponseError):  # it is already saving
        return server.save()
