"""What each topic's configuration must be, and where one that a client or an operator made falls short.

A broker's defaults delete records after a week, and take their time from the client.
"""

import shlex
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from stream.agent import Topology
from stream.kafka.cluster import Cluster
from stream.topics import MAX_RECORD_BYTES, Topic

DAY_MS = 86_400_000
# With these, one broker may fail: no acknowledged record is lost, and writing goes on.
SAFE_REPLICAS, SAFE_IN_SYNC = 3, 2
IN_SYNC, MESSAGE_BYTES, COMPACTION_LAG = "min.insync.replicas", "max.message.bytes", "max.compaction.lag.ms"
NEEDED_TO_CREATE = ("cleanup.policy",)  # some services never let it change
WANTED_MESSAGE_BYTES = 2 * MAX_RECORD_BYTES
ASSUMED_MESSAGE_BYTES = 1_000_000  # if Kafka does not tell; just within its default
LEAST_MESSAGE_BYTES = 2**18  # below this, ordinary articles would be rejected
ENVELOPE_BYTES = 2**14  # left in a message for a record's key and headers
# What is asked for, in this order, where a service's policy refuses the wanted value.
_SECOND_BEST = {
    MESSAGE_BYTES: (2**23, 2**22, 2**21),
    COMPACTION_LAG: (DAY_MS // 4, DAY_MS, 7 * DAY_MS),
    "retention.ms": (90 * DAY_MS, 30 * DAY_MS, 7 * DAY_MS),
}


class TopicSpec(NamedTuple):
    """A topic as the service would create it."""

    name: str
    partitions: int
    replicas: int
    config: dict[str, str]
    topic: Topic[Any]
    read: bool  # by an agent
    is_input: bool  # users write to it, and no agent does


class Config(NamedTuple):
    values: dict[str, str]  # all that are in force and that Kafka shows
    own: dict[str, str]  # those of them that are set on the topic itself


def topic_specs(cluster: Cluster, topology: Topology, generation: str, replicas: int) -> list[TopicSpec]:
    """The internal topics come last."""
    read = {topic for stage in topology.stages for topic in stage.topics}
    in_sync = {IN_SYNC: str(SAFE_IN_SYNC)} if replicas >= SAFE_REPLICAS else {}
    return [
        TopicSpec(
            cluster.topic_name(topic, generation),
            topology.partitions_of(topic),
            replicas,
            _new_config(cluster, topic) | in_sync,
            topic,
            topic in read,
            topic in topology.stages[0].topics,
        )
        for topic in sorted(topology.topics.values(), key=lambda topic: not topic.public)
    ]


def _new_config(cluster: Cluster, topic: Topic[Any]) -> dict[str, str]:
    retention = str(round(cluster.retention_days * DAY_MS))
    common = {
        MESSAGE_BYTES: str(cluster.message_bytes or WANTED_MESSAGE_BYTES),
        # A producer that stamps old news with its date would otherwise have it deleted at once.
        "message.timestamp.type": "LogAppendTime",
    }
    if topic.compacted:
        return common | {
            "cleanup.policy": "compact",
            # A segment of this age is closed by the next record, and then compacted at once (KIP-354).
            COMPACTION_LAG: str(round(cluster.compaction_seconds * 1000)),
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


def choices(key: str, wanted: str, present: str | None) -> list[str]:
    """The values to ask for, the best first. Each is nearer to the wanted one than the present one is."""
    if key not in _SECOND_BEST:
        return [wanted] * (wanted != present)

    def rank(value: str) -> float:
        number = float("inf") if value == "-1" else int(value)
        return -number if key == COMPACTION_LAG else number

    floor = -float("inf") if present is None else rank(present)
    return [wanted, *(v for v in map(str, _SECOND_BEST[key]) if floor < rank(v) < rank(wanted))]


def needed_changes(
    specs: Collection[TopicSpec], found: Mapping[str, Config]
) -> list[tuple[TopicSpec, dict[str, str]]]:
    """What would lose or misplace records. A setting that Kafka does not show is taken to be right."""
    shown = [spec for spec in specs if spec.name in found]
    # The internal topics have the retention that the service last gave to all. They are changed last, so
    # that a crash half-way does not hide that value.
    former = {found[spec.name].values.get("retention.ms") for spec in shown if not spec.topic.public}
    needed = []
    for spec in shown:
        wanted, own = spec.config, found[spec.name].own
        actual, faults = wanted | found[spec.name].values, []
        size = int(actual[MESSAGE_BYTES])
        if size < int(wanted[MESSAGE_BYTES]) and (MESSAGE_BYTES not in own or _too_small(spec, size)):
            faults.append(MESSAGE_BYTES)
        if spec.read:
            faults += ["cleanup.policy", "message.timestamp.type"]
        if spec.topic.compacted:
            faults += ["cleanup.policy", COMPACTION_LAG, "min.compaction.lag.ms"]
            faults += ["delete.retention.ms"] * ("delete.retention.ms" not in own)
        elif spec.topic.permanent:
            faults += ["retention.ms", "retention.bytes"]
        elif "retention.ms" not in own or own["retention.ms"] in former:
            # It is never shortened, since one worker with a wrong setting would then delete input.
            faults += ["retention.ms"] * (0 <= int(actual["retention.ms"]) < int(wanted["retention.ms"]))
            faults += [key for key in ("retention.bytes", "segment.ms") if key not in own]
        if changes := {key: wanted[key] for key in faults if actual[key] != wanted[key]}:
            needed.append((spec, changes))
    return needed


def stops_work(spec: TopicSpec, values: Mapping[str, str]) -> bool:
    """Whether no worker may run on such a topic. Its other faults matter only to a rebuild or an erasure."""
    compacts = spec.read and "compact" in values.get("cleanup.policy", "")
    return compacts or _too_small(spec, int(values.get(MESSAGE_BYTES, WANTED_MESSAGE_BYTES)))


def _too_small(spec: TopicSpec, size: int) -> bool:
    return not spec.is_input and size < LEAST_MESSAGE_BYTES


def message_limit(cluster: Cluster, config: Config | None) -> int:
    """The largest message that may be sent to a topic."""
    shown = int(config.values.get(MESSAGE_BYTES, 0)) if config else 0
    return min(filter(None, (shown, cluster.message_bytes)), default=ASSUMED_MESSAGE_BYTES)


def record_limit(message_limits: Iterable[int]) -> int:
    """The largest value that fits each of these topics."""
    smallest = min([WANTED_MESSAGE_BYTES, *message_limits])
    return smallest - min(ENVELOPE_BYTES, smallest // 4)


def tool(cluster: Cluster, name: str) -> str:
    """The start of a command for Kafka's administrator."""
    return f"kafka-{name}.sh --bootstrap-server {shlex.quote(cluster.kafka)}"


def alter_command(cluster: Cluster, name: str, changes: Mapping[str, str]) -> str:
    listed = ",".join(f"{key}={value}" for key, value in changes.items())
    return (
        f"{tool(cluster, 'configs')} --alter --entity-type topics --entity-name {name} --add-config {listed}"
    )
