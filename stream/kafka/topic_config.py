"""What each topic's configuration must be, and how one that a client or an operator made is repaired.

A broker's defaults delete records after a week, and take their time from the client.
"""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import for_code

from stream.errors import UserError
from stream.kafka.cluster import Cluster
from stream.topics import MAX_RECORD_BYTES, Topic

log = logging.getLogger(__name__)
BROKER_LIMIT_BYTES = 2 * MAX_RECORD_BYTES
DAY_MS = 86_400_000
# With these, one broker may fail: no acknowledged record is lost, and writing goes on.
SAFE_REPLICAS, SAFE_IN_SYNC = 3, 2
IN_SYNC = "min.insync.replicas"
_SET_ON_TOPIC = 1  # Kafka's number for this source of a value


def new_topic_config(cluster: Cluster, topic: Topic[Any]) -> dict[str, str]:
    retention = str(round(cluster.retention_days * DAY_MS))
    common = {
        "max.message.bytes": str(BROKER_LIMIT_BYTES),
        # A producer that stamps old news with its date would otherwise have it deleted at once.
        "message.timestamp.type": "LogAppendTime",
    }
    if topic.compacted:
        return common | {
            "cleanup.policy": "compact",
            # A segment of this age is closed by the next record, and then compacted at once (KIP-354).
            "max.compaction.lag.ms": str(round(cluster.compaction_seconds * 1000)),
            "min.compaction.lag.ms": "0",
            "delete.retention.ms": retention,  # a reader that is away for longer misses withdrawals
        }
    return common | {
        # Compaction would keep one record for each key, and clients may use any key.
        "cleanup.policy": "delete",
        "retention.bytes": "-1",
        "retention.ms": "-1" if topic.permanent else retention,
        # Kafka deletes whole segments, so short ones keep it close to the stated retention.
        "segment.ms": str(DAY_MS),
    }


class TopicConfigs:
    def __init__(self, cluster: Cluster, admin: Any) -> None:
        self._cluster, self._admin = cluster, admin

    async def repair(self, topics: Mapping[str, Topic[Any]], read: set[str]) -> None:
        """Change what would lose or misplace records. `read` names the topics that agents read."""
        found = {name: await self.describe(name) for name in topics}
        # Only the service makes internal topics, so theirs is the retention that it last gave to all.
        former = {found[name][0]["retention.ms"] for name, topic in topics.items() if not topic.public}
        # For the same reason they come last: a crash half-way must not hide that value.
        for name, topic in sorted(topics.items(), key=lambda item: not item[1].public):
            (actual, own), wanted = found[name], new_topic_config(self._cluster, topic)
            faults = []
            if int(actual["max.message.bytes"]) < BROKER_LIMIT_BYTES and "max.message.bytes" not in own:
                faults.append("max.message.bytes")
            if name in read:
                faults += ["cleanup.policy", "message.timestamp.type"]
            if topic.compacted:
                faults += ["cleanup.policy", "max.compaction.lag.ms", "min.compaction.lag.ms"]
                faults += ["delete.retention.ms"] * ("delete.retention.ms" not in own)
            elif topic.permanent:
                faults += ["retention.ms", "retention.bytes"]
            elif "retention.ms" not in own or own["retention.ms"] in former:
                # It is never shortened, since one worker with a wrong setting would then delete input.
                faults += ["retention.ms"] * (0 <= int(actual["retention.ms"]) < int(wanted["retention.ms"]))
                faults += [key for key in ("retention.bytes", "segment.ms") if key not in own]
            if changes := {key: wanted[key] for key in faults if actual[key] != wanted[key]}:
                await self.change(name, changes)
                log.info("Changed the topic %s: %s", name, changes)

    async def weaknesses(self, names: set[str]) -> list[str]:
        """A warning for each way in which these topics are less safe than the cluster allows."""
        wanted = await self.replicas()
        if wanted == 1:
            return []
        replicas = {
            topic["topic"]: min((len(partition["replicas"]) for partition in topic["partitions"]), default=0)
            for topic in await self._admin.describe_topics()
            if topic["topic"] in names
        }
        few = sorted(name for name, count in replicas.items() if 0 < count < wanted)
        safe = sorted(name for name, count in replicas.items() if count >= SAFE_REPLICAS)
        configs = await asyncio.gather(*map(self.describe, safe))
        lax = [name for name, (got, _) in zip(safe, configs, strict=True) if int(got[IN_SYNC]) < SAFE_IN_SYNC]
        faults = (
            (few, f"fewer than {wanted} replicas", "Add replicas with kafka-reassign-partitions.sh"),
            (lax, f"{IN_SYNC} below {SAFE_IN_SYNC}", "Raise it with kafka-configs.sh"),
        )
        return [
            f"These topics have {fault}, so a broker's failure may lose records: {', '.join(found)}. {fix}."
            for found, fault, fix in faults
            if found
        ]

    async def replicas(self) -> int:
        """How many a new topic gets: the setting, or else one on each running broker, up to three."""
        return self._cluster.replication or min(
            SAFE_REPLICAS, len((await self._admin.describe_cluster())["brokers"])
        )

    async def describe(self, name: str) -> tuple[dict[str, str], dict[str, str]]:
        """All the values in force, and those of them that are set on the topic itself."""
        [response] = await self._admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
        [(code, message, _, _, entries)] = response.resources
        if code and for_code(code).retriable:
            raise for_code(code)(message)
        if code:
            raise UserError(
                f"Kafka would not show the configuration of {name} ({message or for_code(code).__name__}), "
                "so it may be deleting records that are needed. Allow it: kafka-acls.sh --bootstrap-server "
                f"{self._cluster.kafka} --add --allow-principal User:{self._cluster.username or 'ANONYMOUS'} "
                "--operation DescribeConfigs --resource-pattern-type prefixed "
                f"--topic {self._cluster.prefix}."
            )
        own = {key: value for key, value, _, source, *_ in entries if source == _SET_ON_TOPIC}
        return {key: value for key, value, *_ in entries}, own

    async def change(self, name: str, changes: Mapping[str, str]) -> None:
        _, own = await self.describe(name)  # the request resets whatever it leaves out
        resource = ConfigResource(ConfigResourceType.TOPIC, name, {**own, **changes})
        [response] = await self._admin.alter_configs([resource])
        [(code, message, *_)] = response.resources
        if code:
            listed = ",".join(f"{key}={value}" for key, value in changes.items())
            raise UserError(
                f"Topic {name} needs a change that Kafka refused ({message or for_code(code).__name__}). "
                f"Have its administrator run: kafka-configs.sh --bootstrap-server {self._cluster.kafka} "
                f"--alter --entity-type topics --entity-name {name} --add-config {listed}"
            )
