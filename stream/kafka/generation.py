"""The generation: which state Redis holds, and in which format.

A worker that finds Redis empty starts a new generation, with new internal topics, and reads all input again.
"""

import uuid
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from stream.agent import Topology
from stream.codec import decode, encode
from stream.errors import UserError
from stream.kafka.broker import Broker
from stream.kafka.cluster import Cluster
from stream.kafka.redis_checks import require_fit_redis
from stream.kafka.store import RedisStore

# Raise this when an earlier release could no longer read what is stored. Format 2 has versioned rows.
FORMAT = 2
Offsets = dict[str, dict[int, int]]  # for each input topic and partition


class _Versioned(Struct):
    format: int


class Generation(_Versioned):
    id: str
    partitions: int
    replay_until: Offsets  # below these, an earlier generation has alerted already
    format_1_until: Offsets = field(
        default_factory=dict
    )  # below these, input was published before the upgrade

    def replays(self, topic: str, partition: int) -> int:
        return self.replay_until.get(topic, {}).get(partition, 0)

    def upgraded_at(self, topic: str, partition: int) -> int:
        return self.format_1_until.get(topic, {}).get(partition, 0)

    def checkpoint(self, topic: str, partition: int, done: int) -> tuple[int, str]:
        """The offset and metadata to commit in Kafka, which a later generation begins with."""
        return max(done, self.replays(topic, partition)), str(self.upgraded_at(topic, partition))


def read_generation(store: RedisStore) -> Generation | None:
    with store.connection() as client:
        stored = client.get(store.key("generation"))
    if stored is None:
        return None
    if (found := decode(stored, _Versioned).format) > FORMAT:
        raise UserError(
            f"The state in Redis has format {found}, and this newsloom reads up to format {FORMAT}. "
            "Upgrade newsloom. The state has not been touched."
        )
    generation: Generation = decode(stored, Generation)
    return generation


async def open_generation(
    cluster: Cluster, topology: Topology, store: RedisStore, broker: Broker
) -> Generation:
    """Join the current generation or start one, with its topics. Several workers may do so at once."""
    require_fit_redis(store)
    if not (generation := read_generation(store)):
        saved = await broker.group_offsets()
        processed = {tp: offset for tp, (offset, _) in saved.items()}
        offsets = (_by_topic(cluster, topology, each) for each in (processed, processed | _upgrade_in(saved)))
        fresh = Generation(FORMAT, uuid.uuid4().hex[:8], topology.partitions, *offsets)
        with store.connection() as client:
            earlier = client.set(store.key("generation"), encode(fresh), nx=True, get=True)
        generation = decode(earlier, Generation) if earlier else fresh
    if generation.partitions != topology.partitions:
        raise UserError(
            f"NEWSLOOM_PARTITIONS is {topology.partitions}, but the state was built with "
            f"{generation.partitions}. Set it back. For another count, start a second service under "
            "another NEWSLOOM_PREFIX."
        )
    await broker.create_topics(topology, topology.topics.values(), generation.id)
    named = {cluster.topic_name(topic, generation.id): topic for topic in topology.topics.values()}
    configs = await broker.configs()
    read = {cluster.topic_name(topic, generation.id) for stage in topology.stages for topic in stage.topics}
    async with broker.within():
        await configs.repair(named, read)
    counts = await broker.partition_counts()
    for topic in topology.topics.values():
        name, expected = cluster.topic_name(topic, generation.id), topology.partitions_of(topic)
        # Agents choose among the partitions that they began with, so any added later stay empty.
        if (topic.compacted or not topic.public) and counts[name] < expected:
            raise UserError(
                f"The topic {name} has {counts[name]} partitions, but the state was built with "
                f"{expected}. Add the rest: kafka-topics.sh --bootstrap-server {cluster.kafka} --alter "
                f"--topic {name} --partitions {expected}"
            )
    if generation.format < FORMAT:
        inputs = map(cluster.topic_name, topology.stages[0].topics)
        ends = await broker.end_offsets([(name, p) for name in inputs for p in range(counts[name])])
        # If this is a backup from before the upgrade, the topics have grown since.
        _mark_format(store, _by_topic(cluster, topology, ends | _upgrade_in(await broker.group_offsets())))
    return read_generation(store) or generation


def _upgrade_in(saved: dict[tuple[str, int], tuple[int, str]]) -> dict[tuple[str, int], int]:
    """Where the checkpoints say that format 1 ended. Those that format 1 itself wrote have no metadata."""
    return {tp: int(metadata) for tp, (_, metadata) in saved.items() if metadata and metadata.isdecimal()}


def _by_topic(cluster: Cluster, topology: Topology, offsets: dict[tuple[str, int], int]) -> Offsets:
    return {
        topic.name: {p: offset for (name, p), offset in offsets.items() if name == cluster.topic_name(topic)}
        for topic in topology.stages[0].topics
    }


def _mark_format(store: RedisStore, until: Offsets) -> None:
    """Make earlier releases refuse the state, before this one writes a row that they cannot read."""

    def mark(transaction: Any) -> None:
        if (generation := read_generation(store)) and generation.format < FORMAT:
            transaction.multi()
            transaction.set(
                store.key("generation"), encode(replace(generation, format=FORMAT, format_1_until=until))
            )

    with store.connection() as client:
        client.transaction(mark, store.key("generation"))
