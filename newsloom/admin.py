"""The work behind `doctor`, `topics` and `partitions`, for a service on Kafka and Redis."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from agents.core.topics import REFERENCES
from newsloom.local.checks import folder_findings, port_findings
from newsloom.local.up import stores_running
from newsloom.settings import Settings
from newsloom.wiring import cluster, topology
from stream.errors import UserError
from stream.findings import Finding
from stream.kafka import repartition
from stream.kafka.checks import kafka_findings
from stream.kafka.cluster import Cluster
from stream.kafka.generation import Generation, read_generation
from stream.kafka.redis_checks import redis_findings
from stream.kafka.reports import Raised, SetUp
from stream.kafka.set_up import needed_set_up
from stream.kafka.store import RedisStore

T = TypeVar("T")


def topics(settings: Settings, spare: bool) -> SetUp:
    stores = cluster(settings)
    return _run(needed_set_up(stores, topology(settings), stores.topic_name(REFERENCES), spare=spare))


def doctor(settings: Settings) -> list[Finding]:
    stores = cluster(settings)
    of_redis, generation = _redis_findings(stores)
    try:
        of_kafka = _run(kafka_findings(stores, topology(settings), generation, stores.topic_name(REFERENCES)))
    except UserError as error:  # a certificate cannot be read
        of_kafka = [Finding("authentication", "error", str(error))]
    return [*of_kafka, *of_redis, *folder_findings(settings), *port_findings(settings)]


def raise_partitions(settings: Settings, count: int, report: Callable[[str], None]) -> Raised:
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
