"""What Kafka's administrator must create for a service that may not create its own topics."""

import dataclasses
import shlex
from collections.abc import Iterator

from stream.agent import Topology
from stream.errors import UserError
from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.generation import new_id, read_generation, unused_generations
from stream.kafka.reports import NeededTopic, Right, SetUp
from stream.kafka.rights import rights
from stream.kafka.store import RedisStore
from stream.kafka.topic_config import SAFE_REPLICAS, tool, topic_specs


async def needed_set_up(cluster: Cluster, topology: Topology, erased: str, *, spare: bool) -> SetUp:
    """With `spare`, it has a second set of internal topics, for a rebuild. It works without the servers."""
    store, broker, notes, ids = RedisStore(cluster), Broker(cluster), [], []
    try:
        if generation := read_generation(store):
            ids, topology = [generation.id], dataclasses.replace(topology, partitions=generation.partitions)
    except UserError as error:
        notes.append(f"These topics are for a new service, since the state could not be read. {error}")
    try:
        replicas, present = (await broker.specs(topology))[0].replicas, await broker.partition_counts()
        ids += [id for id in await unused_generations(cluster, broker) if id not in ids]
    except UserError as error:
        replicas, present = cluster.replication or SAFE_REPLICAS, None
        notes.append(f"This assumes {replicas} replicas, since Kafka could not be asked. {error}")
    finally:
        await broker.close()
        store.close()
    chosen = [*ids, new_id(), new_id()][: 1 + spare]
    specs = {spec.name: spec for id in chosen for spec in topic_specs(cluster, topology, id, replicas)}
    topics = [
        NeededTopic(
            name, spec.partitions, replicas, spec.config, None if present is None else name in present
        )
        for name, spec in specs.items()
    ]
    return SetUp(topics, rights(cluster, erased), notes)


def script(cluster: Cluster, set_up: SetUp, principal: str) -> Iterator[str]:
    """The lines of a shell script. Its arguments go to each of Kafka's tools."""
    yield "#!/bin/sh"
    yield "# Run this as Kafka's administrator, with arguments such as: --command-config admin.properties"
    yield "set -e"
    for topic in set_up.topics:
        config = " ".join(f"--config {key}={value}" for key, value in topic.config.items())
        yield (
            f'{tool(cluster, "topics")} "$@" --create --if-not-exists --topic {shlex.quote(topic.name)} '
            f"--partitions {topic.partitions} --replication-factor {topic.replicas} {config}"
        )
    for right in set_up.rights:
        yield f"# {'Required' if right.required else 'Recommended'}, {right.purpose}"
        yield grant_command(cluster, right, principal, '"$@"')


def grant_command(cluster: Cluster, right: Right, principal: str = "", *more: str) -> str:
    """A certificate's principal is known only to the brokers, whose rules derive it from the subject."""
    user = cluster.username or ("NAME" if cluster.cert_file else "ANONYMOUS")
    words = [
        *("--add", "--allow-principal", principal or f"User:{user}"),
        *(word for operation in right.operations for word in ("--operation", operation)),
        *(f"--{right.resource}", right.name),
        *("--resource-pattern-type", "prefixed" if right.prefixed else "literal"),
    ]
    return " ".join([tool(cluster, "acls"), *more, shlex.join(words)])
