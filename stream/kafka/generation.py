"""The generation: which state Redis holds, and in which format.

A worker that finds Redis empty starts a new generation, with new internal topics, and reads all input again.
It takes a set of internal topics that an administrator has prepared, if there is one.
"""

import dataclasses
import uuid
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field
from msgspec.structs import replace

from stream.agent import Topology
from stream.codec import decode, encode
from stream.errors import Unreachable, UserError
from stream.kafka.cluster import SET_UP_SECONDS, Cluster
from stream.kafka.redis_checks import require_fit_redis
from stream.kafka.staging import discard_staged
from stream.kafka.store import RedisStore
from stream.kafka.topic_config import record_limit, tool
from stream.topics import MAX_RECORD_BYTES

if TYPE_CHECKING:
    from stream.kafka.broker import Broker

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
    cluster: Cluster, topology: Topology, store: RedisStore, broker: "Broker"
) -> Generation:
    """Join the current generation or start one, with its topics. Several workers may do so at once."""
    require_fit_redis(store)
    if not (generation := read_generation(store)):
        saved = await broker.group_offsets()
        processed = {tp: offset for tp, (offset, _) in saved.items()}
        offsets = (_by_topic(cluster, topology, each) for each in (processed, processed | _upgrade_in(saved)))
        id = next(iter(await unused_generations(cluster, broker)), None) or new_id()
        # If this fails, no id is stored, and so any set of topics that is then prepared will do.
        await broker.create_topics(await broker.specs(topology, id), validate_only=True)
        fresh = Generation(FORMAT, id, await _first_partitions(cluster, topology, broker), *offsets)
        with store.connection() as client:
            earlier = client.set(store.key("generation"), encode(fresh), nx=True, get=True)
        generation = decode(earlier, Generation) if earlier else fresh
    discard_staged(store)
    await check_partitions(cluster, topology, generation, broker)
    topology = dataclasses.replace(topology, partitions=generation.partitions)
    specs, topics = await broker.specs(topology, generation.id), await broker.topics()
    await broker.create_topics(specs)
    async with broker.within(SET_UP_SECONDS):
        await topics.repair(specs)
    counts = await broker.partition_counts()
    for spec in specs:
        if spec.name not in counts:  # each broker hears of a new topic in its own time
            raise Unreachable(f"Kafka does not list the topic {spec.name} yet. Try again in a moment.")
        # Agents choose among the state's partitions, so any that were added to a topic stay empty.
        if (spec.topic.compacted or not spec.topic.public) and counts[spec.name] < spec.partitions:
            raise UserError(
                f"The topic {spec.name} has {counts[spec.name]} partitions, but the state was built with "
                f"{spec.partitions}. Add the rest: {tool(cluster, 'topics')} --alter "
                f"--topic {spec.name} --partitions {spec.partitions}"
            )
    if generation.format < FORMAT:
        inputs = map(cluster.topic_name, topology.stages[0].topics)
        ends = await broker.end_offsets([(name, p) for name in inputs for p in range(counts[name])])
        # If this is a backup from before the upgrade, the topics have grown since.
        _mark_format(store, _by_topic(cluster, topology, ends | _upgrade_in(await broker.group_offsets())))
    return read_generation(store) or generation


async def fitted(cluster: Cluster, topology: Topology, generation: Generation, broker: "Broker") -> Topology:
    """The topology with the state's partitions, and with records no larger than its topics take."""
    written = (topic for topic in topology.topics.values() if topic not in topology.stages[0].topics)
    names = [cluster.topic_name(topic, generation.id) for topic in written]
    limits = await broker.message_limits(names)
    most = min(MAX_RECORD_BYTES, record_limit(limits[name] for name in names))
    return dataclasses.replace(topology, partitions=generation.partitions, max_record_bytes=most)


def new_id() -> str:
    return uuid.uuid4().hex[:8]


async def unused_generations(cluster: Cluster, broker: "Broker") -> list[str]:
    """The ids that have internal topics and no record on them, starting with those that have the most."""
    counts, start = await broker.partition_counts(), f"{cluster.prefix}.internal."
    owned: dict[str, list[str]] = {}
    for name in counts:
        if name.startswith(start):
            owned.setdefault(name.removeprefix(start).partition(".")[0], []).append(name)
    unused = [
        id
        for id, names in owned.items()
        if not any((await broker.end_offsets((n, p) for n in names for p in range(counts[n]))).values())
    ]
    return sorted(unused, key=lambda id: (-len(owned[id]), id))


async def partitions_in_use(
    cluster: Cluster, topology: Topology, generation: Generation, broker: "Broker"
) -> int:
    """More than the state has, if it is a backup from before the partitions were raised."""
    counts = await broker.partition_counts()
    names = (
        cluster.topic_name(t, generation.id)
        for t in topology.topics.values()
        if t.partitioned and not t.public
    )
    beyond = [(name, p) for name in names for p in range(generation.partitions, counts.get(name, 0))]
    ends = await broker.end_offsets(beyond) if beyond else {}
    return max((p + 1 for (_, p), end in ends.items() if end), default=generation.partitions)


async def check_partitions(
    cluster: Cluster, topology: Topology, generation: Generation, broker: "Broker"
) -> None:
    """A state with more partitions than the setting is fine, since `newsloom partitions` made it so."""
    if (used := await partitions_in_use(cluster, topology, generation, broker)) > generation.partitions:
        raise UserError(
            f"The state in Redis has {generation.partitions} partitions, from before they were raised. "
            f"Run `newsloom partitions {max(used, topology.partitions)}` again."
        )
    if topology.partitions > generation.partitions:
        raise UserError(
            f"NEWSLOOM_PARTITIONS is {topology.partitions}, but the state was built with "
            f"{generation.partitions}. Set it back, or run `newsloom partitions {topology.partitions}`."
        )


async def _first_partitions(cluster: Cluster, topology: Topology, broker: "Broker") -> int:
    """A changelog outlives a generation, and each of its partitions needs a task to correct it."""
    counts = await broker.partition_counts()
    changelogs = (topic for topic in topology.topics.values() if topic.compacted and topic.partitioned)
    return max([topology.partitions, *(counts.get(cluster.topic_name(topic), 0) for topic in changelogs)])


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
