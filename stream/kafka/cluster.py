"""Where Kafka and Redis are, and what things are called there."""

import ssl
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from stream.topics import Topic

ADVICE = "Start the service with `newsloom up`, or point {} at your own."


@dataclass(frozen=True, kw_only=True)
class Cluster:
    kafka: str
    redis: str = field(repr=False)
    prefix: str
    replication: int = 1
    retention_days: float = 30
    security: str = "PLAINTEXT"
    sasl_mechanism: str = "PLAIN"
    username: str = ""
    password: str = field(default="", repr=False)
    ca_file: str = ""

    @property
    def redis_address(self) -> str:
        """Without the password, for messages."""
        return urlsplit(self.redis).netloc.rpartition("@")[2]

    def topic_name(self, topic: Topic[Any], generation: str = "") -> str:
        if topic.public:
            return f"{self.prefix}.{topic.name}"
        return f"{self.prefix}.internal.{generation}.{topic.name}"

    def client_options(self) -> dict[str, Any]:
        """What every aiokafka client is given."""
        options: dict[str, Any] = {
            "bootstrap_servers": [address.strip() for address in self.kafka.split(",")],
            "client_id": self.prefix,
            "security_protocol": self.security,
        }
        if self.security.endswith("SSL"):
            options["ssl_context"] = ssl.create_default_context(cafile=self.ca_file or None)
        if self.security.startswith("SASL"):
            options["sasl_mechanism"] = self.sasl_mechanism
            options["sasl_plain_username"], options["sasl_plain_password"] = self.username, self.password
        return options
