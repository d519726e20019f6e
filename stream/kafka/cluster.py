"""Where Kafka and Redis are, and what things are called there."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from stream.disk import full_disk
from stream.topics import Topic

IDLE_MS = 180_000  # Azure silently drops a connection that has been idle for 240 seconds
# Less than the producer's own time-out, after which it could drop one record and send the next.
SEND_SECONDS = 25
SET_UP_SECONDS = 60  # a strict policy takes many requests to satisfy


@dataclass(frozen=True, kw_only=True)
class Cluster:
    kafka: str
    redis: str = field(repr=False)
    prefix: str
    replication: int = 0  # 0 leaves it to the number of brokers
    retention_days: float = 30
    compaction_seconds: float = 450  # a replaced record may stay on a compacted topic for twice as long
    security: str = "PLAINTEXT"
    sasl_mechanism: str = "PLAIN"
    username: str = ""
    password: str = field(default="", repr=False)
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    key_password: str = field(default="", repr=False)
    oauth_url: str = field(default="", repr=False)
    oauth_scope: str = ""
    oauth_extensions: tuple[str, ...] = ()  # each NAME=VALUE
    message_bytes: int = 0  # 0 leaves it to each topic's configuration
    compression: str = "lz4"
    redis_password: str = field(default="", repr=False)  # for a URL that has none
    redis_password_file: Path | None = None  # failing both; it need not exist yet
    sentinel_password: str = field(default="", repr=False)  # if it is not Redis's own
    folder: Path | None = None  # where the servers keep their data, if they run on this machine

    def current_redis_password(self) -> str:
        if password := unquote(urlsplit(self.redis).password or "") or self.redis_password:
            return password
        # Another account's folder cannot be read, and Redis then says that a password is missing.
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            return self.redis_password_file.read_text() if self.redis_password_file else ""
        return ""

    def advice(self, setting: str) -> str:
        """What to do about a server that does not answer."""
        full = full_disk(self.folder) if self.folder else ""
        return full or f"Start the service with `newsloom up`, or point {setting} at your own."

    @property
    def has_sentinels(self) -> bool:
        return urlsplit(self.redis).scheme.endswith("+sentinel")

    @property
    def redis_address(self) -> str:
        """Without the password, for messages."""
        return urlsplit(self.redis).netloc.rpartition("@")[2]

    def topic_name(self, topic: Topic[Any], generation: str = "") -> str:
        if topic.public:
            return f"{self.prefix}.{topic.alias or topic.name}"
        return f"{self.prefix}.internal.{generation}.{topic.name}"

    def client_options(self) -> dict[str, Any]:
        """What every aiokafka client is given."""
        return {
            "bootstrap_servers": [address.strip() for address in self.kafka.split(",")],
            "client_id": self.prefix,
            "connections_max_idle_ms": IDLE_MS,
            "metadata_max_age_ms": IDLE_MS,
            **self.security_options,
        }

    @cached_property
    def security_options(self) -> dict[str, Any]:
        """Made once, so that all the clients share one OAuth token."""
        from stream.kafka.credentials import security_options

        return security_options(self)
