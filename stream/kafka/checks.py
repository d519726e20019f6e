"""Checks that a Kafka cluster can run the service. It changes nothing there."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Iterator, Sequence

from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaError
from aiokafka.protocol.metadata import MetadataRequest

from stream.agent import Topology
from stream.errors import UserError
from stream.findings import Finding
from stream.kafka.broker import CONNECT_SECONDS, Broker
from stream.kafka.cluster import Cluster
from stream.kafka.credentials import NoToken
from stream.kafka.generation import Generation, check_partitions, new_id, unused_generations
from stream.kafka.rights import Granted, granted, rights
from stream.kafka.set_up import grant_command
from stream.kafka.topic_config import ASSUMED_MESSAGE_BYTES, SAFE_REPLICAS, TopicSpec, record_limit
from stream.topics import MAX_RECORD_BYTES


async def kafka_findings(
    cluster: Cluster, topology: Topology, generation: Generation | None, erased: str
) -> list[Finding]:
    found, broker = [await _connection(cluster)], Broker(cluster)
    try:
        if found[0].level != "error":
            async for finding in _of_cluster(cluster, topology, generation, erased, broker):
                found.append(finding)  # those found before an error are kept
    except UserError as error:
        found.append(Finding("kafka", "error", str(error)))
    finally:
        await broker.close()
    return found


async def _connection(cluster: Cluster) -> Finding:
    """It connects by itself, since aiokafka's clients do not say why they could not."""
    where, how = f"Kafka at {cluster.kafka}", cluster.security
    how += f" and {cluster.sasl_mechanism}" * cluster.security.startswith("SASL")
    how += " and a client certificate" * bool(cluster.cert_file)
    for host, port, _ in collect_hosts(cluster.client_options()["bootstrap_servers"]):
        listens = False
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                (await asyncio.open_connection(host, port))[1].close()
                listens = True
                connection = await create_conn(host, port, **cluster.security_options)
                try:
                    # A refused certificate shows only now, and a refused token as a cluster with no broker.
                    if not (await connection.send(MetadataRequest([]))).brokers:
                        raise ConnectionError("it does not serve this account")
                finally:
                    connection.close()
        except NoToken as error:
            return Finding("authentication", "error", str(error))
        except (KafkaError, OSError) as error:
            cause = str(error) or "no answer"
            failure = Finding(
                "kafka", "error", f"Cannot reach {where} ({cause}).", cluster.advice("NEWSLOOM_KAFKA")
            )
            if listens:
                fix = "Check the port, NEWSLOOM_KAFKA_SECURITY and the credentials."
                failure = Finding("authentication", "error", f"{where} refused {how} ({cause}).", fix)
        else:
            if cluster.security == "SASL_PLAINTEXT":
                text = f"{where} accepts {how}, but nothing sent to it is encrypted."
                return Finding("authentication", "warning", text, "Use a listener with SASL_SSL.")
            return Finding("authentication", "ok", f"{where} accepts {how}.")
    return failure


async def _of_cluster(
    cluster: Cluster, topology: Topology, generation: Generation | None, erased: str, broker: Broker
) -> AsyncIterator[Finding]:
    if generation:
        try:
            await check_partitions(cluster, topology, generation, broker)
            yield Finding("partitions", "ok", f"The state has {generation.partitions} partitions.")
        except UserError as error:
            yield Finding("partitions", "error", str(error))
        topology = dataclasses.replace(topology, partitions=generation.partitions)
    try:
        unused = [
            id for id in await unused_generations(cluster, broker) if not generation or id != generation.id
        ]
    except UserError:  # a right is missing, which is reported below
        unused = []
    specs = await broker.specs(topology, generation.id if generation else [*unused, new_id()][0])
    counts = await broker.partition_counts()
    present = [spec for spec in specs if spec.name in counts]
    try:
        await broker.create_topics(specs, validate_only=True)
        rest = "" if present == specs else ", and a worker may create the rest"
        yield Finding("topics", "ok", f"{len(present)} of the {len(specs)} topics exist{rest}.")
    except UserError as error:
        yield Finding("topics", "error", str(error))
    if generation and not unused:
        try:
            await broker.create_topics(await broker.specs(topology, new_id()), validate_only=True)
        except UserError:
            text = "If Redis lost its data, no worker could create the topics for a rebuild."
            yield Finding("topics", "warning", text, "Create those that `newsloom topics --spare` prints.")
    weaknesses = await broker.weaknesses(specs)
    for finding in (
        *_rights(cluster, erased, present, await _granted(cluster, broker)),
        *weaknesses,
        *await _replicas(specs, weaknesses, broker),
        *await _message_size(cluster, present, broker),
    ):
        yield finding


async def _granted(cluster: Cluster, broker: Broker) -> Granted | None:
    admin = await broker.admin()
    async with broker.within():
        while True:
            try:
                return await granted(cluster, admin)
            except KafkaError as error:
                if not error.retriable:  # a new broker takes a moment to have a coordinator
                    raise
                await asyncio.sleep(0.2)


def _rights(
    cluster: Cluster, erased: str, present: Sequence[TopicSpec], has: Granted | None
) -> Iterator[Finding]:
    if has is None:
        text = "Kafka does not say which rights this account has."
        yield Finding("rights", "warning", text, "Compare them with those that `newsloom topics` prints.")
        return
    complete = True
    for right in rights(cluster, erased):
        held = [has.topics.get(spec.name, set()) for spec in present if right.covers(spec.name)]
        held += [has.group] * (right.resource == "group")
        if lacking := [
            operation for operation in right.operations if any(operation not in own for own in held)
        ]:
            complete, name = False, right.name + "*" * right.prefixed
            yield Finding(
                "rights",
                "error" if right.required else "warning",
                f"This account lacks {' and '.join(lacking)} on {right.resource} {name}, {right.purpose}.",
                f"Have Kafka's administrator run: {grant_command(cluster, right)}",
            )
    if complete:
        yield Finding("rights", "ok", "This account has every right on the group and the topics that exist.")


async def _replicas(
    specs: Sequence[TopicSpec], weaknesses: Sequence[Finding], broker: Broker
) -> list[Finding]:
    topics = await broker.topics()
    async with broker.within():
        partitions = await topics.partitions()
    own = {spec.name: partitions[spec.name] for spec in specs if spec.name in partitions}
    if behind := [
        name for name, each in own.items() if any(len(p["isr"]) < len(p["replicas"]) for p in each)
    ]:
        text = f"These topics have a replica that is down or behind: {', '.join(behind)}."
        return [Finding("replicas", "warning", text, "Check that every broker runs.")]
    if any(finding.check == "replicas" for finding in weaknesses):
        return []
    fewest = min((len(p["replicas"]) for each in own.values() for p in each), default=specs[0].replicas)
    if fewest >= SAFE_REPLICAS:
        return [Finding("replicas", "ok", f"Each topic has {fewest} replicas, so one broker may fail.")]
    text = f"Topics have {fewest} of the {SAFE_REPLICAS} replicas with which the service outlasts a broker."
    return [Finding("replicas", "warning", text, "Where that matters, use three brokers.")]


async def _message_size(cluster: Cluster, present: Sequence[TopicSpec], broker: Broker) -> list[Finding]:
    if not present:
        return []
    limits = await broker.message_limits([spec.name for spec in present])
    name = min((spec.name for spec in present), key=limits.__getitem__)
    if (most := record_limit([limits[name]])) >= MAX_RECORD_BYTES:
        return [Finding("message size", "ok", "The topics take the largest records that an agent may send.")]
    text = f"Records over {most:,} bytes do not fit {name}, so a very long document is rejected."
    if limits[name] == cluster.message_bytes:
        fix = "If Kafka takes more, raise NEWSLOOM_KAFKA_MESSAGE_BYTES."
    elif limits[name] == ASSUMED_MESSAGE_BYTES:
        fix = "If Kafka takes more and does not show it, set NEWSLOOM_KAFKA_MESSAGE_BYTES."
    else:
        fix = "Where Kafka allows it, raise max.message.bytes on the topics, and restart the workers."
    return [Finding("message size", "warning", text, fix)]
