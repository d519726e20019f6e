"""Finds the ways in which existing topics are less safe than they should be, for `status` and `doctor`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from stream.findings import Finding
from stream.kafka.cluster import Cluster
from stream.kafka.topic_config import (
    COMPACTION_LAG,
    IN_SYNC,
    SAFE_IN_SYNC,
    SAFE_REPLICAS,
    Config,
    TopicSpec,
    alter_command,
    needed_changes,
    stops_work,
)

_RISKS = {
    "cleanup.policy": "Kafka deletes records that are needed",
    "retention.ms": "a rebuild or a restore may lack their older records",
    "retention.bytes": "Kafka deletes records when they grow",
    "message.timestamp.type": "a producer's clock decides the order and age of its records",
    COMPACTION_LAG: "forgotten text stays on them for longer than NEWSLOOM_ERASE_MINUTES",
    "min.compaction.lag.ms": "forgotten text stays on them for longer than NEWSLOOM_ERASE_MINUTES",
}


def weak_replication(
    specs: Sequence[TopicSpec], replicas: Mapping[str, int], found: Mapping[str, Config]
) -> Iterator[Finding]:
    """`replicas` has the fewest that any partition of each topic has."""
    wanted = max((spec.replicas for spec in specs), default=1)
    few = sorted(spec.name for spec in specs if 0 < replicas[spec.name] < wanted)
    lax = sorted(
        name
        for name, config in found.items()
        if replicas[name] >= SAFE_REPLICAS and int(config.values.get(IN_SYNC, SAFE_IN_SYNC)) < SAFE_IN_SYNC
    )
    for names, fault, fix in (
        (few, f"fewer than {wanted} replicas", "Add replicas with kafka-reassign-partitions.sh."),
        (lax, f"{IN_SYNC} below {SAFE_IN_SYNC}", "Raise it with kafka-configs.sh."),
    ):
        if names:
            text = f"These topics have {fault}, so a broker's failure may lose records: {', '.join(names)}."
            yield Finding("replicas", "warning", text, fix)


def wrong_configuration(
    cluster: Cluster, specs: Sequence[TopicSpec], found: Mapping[str, Config]
) -> Iterator[Finding]:
    if hidden := [spec.name for spec in specs if spec.name not in found]:
        which = "its topics" if len(hidden) == len(specs) else ", ".join(hidden)
        yield Finding(
            "topic configuration",
            "warning",
            f"Kafka does not show the configuration of {which}, so they may delete records that are needed.",
            "Allow DescribeConfigs, or have its administrator compare them with `newsloom topics`.",
        )
    faults = defaultdict(list)
    for spec, changes in needed_changes(specs, found):
        if stops_work(spec, found[spec.name].values):
            yield Finding(
                "topic configuration",
                "error",
                f"The topic {spec.name} is compacted, or takes too small messages.",
                f"Unless a starting worker may repair it, run: {alter_command(cluster, spec.name, changes)}",
            )
            continue
        for key in sorted(changes.keys() & _RISKS.keys()):
            faults[key, changes[key]].append(spec.name)
    for (key, value), names in faults.items():
        command = alter_command(cluster, names[0] if len(names) == 1 else "TOPIC", {key: value})
        yield Finding(
            "topic configuration",
            "warning",
            f"These topics do not have {key}={value}, so {_RISKS[key]}: {', '.join(names)}.",
            f"Where Kafka allows it, run: {command}",
        )
