"""For whoever runs the service: what Kafka needs, a check of the deployment, and raising the partitions.

Keywords overrule the environment's settings, as they do for `Client`.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from agents.core.errors import InvalidArgument
from agents.core.topics import REFERENCES
from newsloom.client.base import settings_with
from newsloom.local.checks import machine_findings
from newsloom.local.up import stores_running
from newsloom.settings import MAX_PARTITIONS
from newsloom.wiring import cluster, topology
from stream.errors import UserError
from stream.findings import Finding
from stream.kafka import repartition
from stream.kafka.checks import kafka_findings
from stream.kafka.cluster import Cluster
from stream.kafka.generation import Generation, read_generation
from stream.kafka.redis_checks import redis_findings
from stream.kafka.repartition import Raised
from stream.kafka.set_up import SetUp, needed_set_up
from stream.kafka.store import RedisStore

__all__ = ["Finding", "Raised", "SetUp", "doctor", "raise_partitions", "topics"]
T = TypeVar("T")


def topics(*, spare: bool = False, **overrides: object) -> SetUp:
    """The topics and rights that the service needs. `spare` adds the topics for a rebuild."""
    stores = cluster(settings := settings_with(overrides))
    return _run(needed_set_up(stores, topology(settings), stores.topic_name(REFERENCES), spare=spare))


def doctor(**overrides: object) -> list[Finding]:
    """Check Kafka, Redis, the models, the disk and the ports. It changes and downloads nothing."""
    stores = cluster(settings := settings_with(overrides))
    of_redis, generation = _redis_findings(stores)
    try:
        of_kafka = _run(kafka_findings(stores, topology(settings), generation, stores.topic_name(REFERENCES)))
    except UserError as error:  # a certificate cannot be read
        of_kafka = [Finding("authentication", "error", str(error))]
    return [*of_kafka, *of_redis, *machine_findings(settings)]


def raise_partitions(
    count: int, *, report: Callable[[str], None] = lambda step: None, **overrides: object
) -> Raised:
    """Raise the number of partitions, and keep the state. The workers must be stopped."""
    if not isinstance(count, int) or not 1 <= count <= MAX_PARTITIONS:
        raise InvalidArgument(f"The number of partitions must be from 1 to {MAX_PARTITIONS}.")
    settings = settings_with(overrides)
    with stores_running(settings, report):
        return _run(repartition.raise_partitions(cluster(settings), topology(settings), count, report))


def _redis_findings(stores: Cluster) -> tuple[list[Finding], Generation | None]:
    store, found = RedisStore(stores), []
    try:
        found = redis_findings(store)  # they may say why the state cannot be read
        fit = f"Redis at {stores.redis_address} has a log or a replica, and evicts nothing."
        return found or [Finding("redis", "ok", fit)], read_generation(store)
    except UserError as error:
        return [*found, Finding("redis", "error", str(error))], None
    finally:
        store.close()


def _run(work: Coroutine[Any, Any, T]) -> T:
    logging.getLogger("aiokafka").addHandler(logging.NullHandler())  # we report its errors ourselves
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:  # as in a notebook, which has a loop of its own
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
