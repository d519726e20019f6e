"""How a local Kafka and a local Redis are configured and started."""

import base64
import json  # noqa: TID251 (Java's properties files need ASCII escapes, which orjson cannot write)
import secrets
import socket
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from newsloom.files import private_folder, replacing
from newsloom.local import programs
from newsloom.local.supervisor import Program
from newsloom.settings import Settings, host_and_port, loopback_address
from newsloom.wiring import cluster
from stream.errors import UserError
from stream.kafka.cluster import Cluster

_KAFKA = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": 0,
    # With one broker no replica has a copy, so a record is on disk before it is acknowledged.
    "log.flush.interval.messages": 1,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "offsets.retention.minutes": 10 * 365 * 24 * 60,  # a rebuild needs them, however long `up` was off
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    # A killed broker may not register again until its old session has run out.
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
    "log.cleaner.dedupe.buffer.size": 2**23,
}
_LOG4J = {
    "rootLogger.level": "WARN",
    "rootLogger.appenderRef.out.ref": "out",
    "appender.out.type": "Console",
    "appender.out.name": "out",
    "appender.out.layout.type": "PatternLayout",
    "appender.out.layout.pattern": "%d %p %m%n",
}
# Quick to start and small. Without perf data, Java leaves no file behind when killed.
_JAVA_OPTIONS = ("-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")


def kafka(
    settings: Settings, overrides: Mapping[str, object] | None = None, first_use: Sequence[str] = ()
) -> Program:
    """`first_use` has further arguments for formatting its storage, such as its first SCRAM users."""
    host, port = host_and_port(settings.kafka.split(",")[0], "NEWSLOOM_KAFKA")
    listen = _loopback(host, "NEWSLOOM_KAFKA")
    require_free(listen, port, "Kafka", "NEWSLOOM_KAFKA")
    require_free(listen, port + 1, "Kafka's controller, on the port after Kafka's", "NEWSLOOM_KAFKA")
    folder = private_folder(settings.home.resolve() / "kafka")
    address = f"[{listen}]" if ":" in listen else listen
    properties = {
        **_KAFKA,
        "listeners": f"PLAINTEXT://{address}:{port},CONTROLLER://{address}:{port + 1}",
        "controller.quorum.voters": f"1@{address}:{port + 1}",
        "log.dirs": folder / "data",
        **(overrides or {}),
    }
    config = _write_properties(folder / "server.properties", properties)
    logging = _write_properties(folder / "log4j2.properties", _LOG4J)
    java = [
        str(programs.java(settings.cache)),
        *_JAVA_OPTIONS,
        f"-Dlog4j2.configurationFile={logging.as_uri()}",
        f"--class-path={programs.kafka_jars(settings.cache) / '*'}",
    ]
    if not (folder / "data" / "meta.properties").exists():
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        formatting = [
            *java,
            "kafka.tools.StorageTool",
            "format",
            f"--cluster-id={cluster_id}",
            "-c",
            str(config),
            *first_use,
        ]
        if (done := subprocess.run(formatting, capture_output=True, text=True)).returncode:
            raise UserError(f"Kafka could not set up {folder}: {(done.stderr or done.stdout).strip()[-500:]}")
    return Program("kafka", [*java, "kafka.Kafka", str(config)], address=(listen, port))


def redis(settings: Settings, overrides: Mapping[str, object] | None = None) -> Program:
    url = urlsplit(settings.redis)
    listen, port = _loopback(url.hostname or "", "NEWSLOOM_REDIS"), url.port or 6379
    require_free(listen, port, "Redis", "NEWSLOOM_REDIS")
    folder = private_folder(settings.home.resolve() / "redis")
    options = {
        "bind": listen,
        "port": port,
        "dir": folder,
        "appendonly": "yes",
        "appendfsync": "always",
        # Rewriting the log takes a core from the workers, so it is done less often than by default.
        "auto-aof-rewrite-percentage": 200,
        "auto-aof-rewrite-min-size": "256mb",
        "maxmemory-policy": "noeviction",
        "save": "",
        "requirepass": _redis_password(cluster(settings)),
        "locale-collate": "C",
        **(overrides or {}),
    }
    config = folder / "redis.conf"
    quoted = (f"{name} {orjson.dumps(str(value)).decode()}\n" for name, value in options.items())
    with replacing(config, 0o600) as file:
        file.write("".join(quoted).encode())
    return Program("redis", [str(programs.redis_server(settings.cache)), str(config)], address=(listen, port))


def require_free(host: str, port: int, user: str, setting: str) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        cause = str(error).partition(" (while")[0]
        raise UserError(
            f"Cannot use {host}:{port} for {user} ({cause}). Stop what listens there, or change {setting}."
        ) from error


def _redis_password(stores: Cluster) -> str:
    """Return the user's password, or else one that is generated once and saved for the other commands."""
    if not stores.current_redis_password():
        assert stores.redis_password_file
        with replacing(stores.redis_password_file, 0o600) as file:
            file.write(secrets.token_hex(24).encode())
    return stores.current_redis_password()


def _loopback(host: str, setting: str) -> str:
    if address := loopback_address(host):
        return address
    raise UserError(
        f"`up` runs its servers on loopback only, and {setting} names {host}. "
        "For servers of your own, run `newsloom worker` and `newsloom serve` instead."
    )


def _write_properties(path: Path, properties: Mapping[str, object]) -> Path:
    # JSON's escapes are those of Java's properties files, which are not read as UTF-8.
    path.write_text("".join(f"{name}={json.dumps(str(value))[1:-1]}\n" for name, value in properties.items()))
    return path
