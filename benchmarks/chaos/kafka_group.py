"""Kafka brokers that are also the controllers. Every link passes through the proxy."""

import asyncio
import re
import shutil
from contextlib import suppress
from itertools import chain

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import create_conn
from aiokafka.errors import KafkaError
from aiokafka.protocol.metadata import MetadataRequest

from benchmarks.chaos.links import HOST
from newsloom.local import servers
from newsloom.settings import load_settings
from tests.live import addresses, free_port

# Failures are noticed within seconds, so that many fit in a run.
_OPTIONS = {
    "group.min.session.timeout.ms": 1000,
    "replica.lag.time.max.ms": 5000,
    "replica.fetch.wait.max.ms": 1000,
    "replica.fetch.backoff.ms": 300,
    "replica.socket.timeout.ms": 5000,
    "leader.imbalance.check.interval.seconds": 30,
    "controller.quorum.fetch.timeout.ms": 3500,
    "broker.session.timeout.ms": 5000,
    "broker.heartbeat.interval.ms": 1000,
    "initial.broker.registration.timeout.ms": 600_000,
    "log.flush.interval.messages": 2**62,
    "log.index.size.max.bytes": 2**16,
    "log.segment.delete.delay.ms": 1000,
    "log.initial.task.delay.ms": 1000,
    "metadata.max.idle.interval.ms": 0,
    "metadata.log.max.record.bytes.between.snapshots": 2**19,
    "num.network.threads": 1,
    "num.io.threads": 2,
    "metric.reporters": "",
}


class KafkaGroup:
    def __init__(self, home, links, count):
        self.names = [f"broker-{number + 1}" for number in range(count)]
        # From each first port: the proxy's for clients and for controllers, then the broker's own two.
        self._first = {name: free_port(4) for name in self.names}
        self.ports = {name: [port, port + 1] for name, port in self._first.items()}
        for port in chain(*self.ports.values()):
            links.forward(port, port + 2)
        self.address = ",".join(f"{HOST}:{port}" for port in self._first.values())
        self.programs = [self._program(home, name) for name in self.names]

    def partitions(self, asking):
        """The leader and the replicas in sync of every partition, as one broker tells. Empty if it cannot."""

        async def ask():
            connection = await create_conn(HOST, self._first[asking] + 2, request_timeout_ms=10_000)
            try:
                topics = (await connection.send(MetadataRequest())).to_object()["topics"]
                return [each for topic in topics for each in topic["partitions"]]
            finally:
                connection.close()

        with suppress(KafkaError, OSError):
            return asyncio.run(ask())
        return []

    def led_by(self, name):
        """How many partitions it leads, as another broker tells; None if that one cannot."""
        found = self.partitions(self.names[self.names.index(name) - 1])
        return sum(each["leader"] == _id(name) for each in found) if found else None

    def is_in_sync(self, asking):
        found = self.partitions(asking)
        return bool(found) and all(len(each["isr"]) == len(each["replicas"]) for each in found)

    def administer(self, action):
        async def run():
            admin = AIOKafkaAdminClient(bootstrap_servers=self.address)
            try:
                await admin.start()
                return await action(admin)
            finally:
                await admin.close()

        return asyncio.run(asyncio.wait_for(run(), 60))

    def _program(self, home, name):
        port, data, first = self._first[name], home / name / "kafka/data", home / self.names[0] / "kafka/data"
        if first.exists():  # it joins the cluster that the first was formatted for
            shutil.copytree(first, data)
            [cluster_id] = re.findall("cluster.id=.*", (first / "meta.properties").read_text())
            (data / "meta.properties").write_text(f"version=1\nnode.id={_id(name)}\n{cluster_id}\n")
        options = _OPTIONS | {
            "node.id": _id(name),
            "advertised.listeners": f"PLAINTEXT://{HOST}:{port}",
            "controller.quorum.voters": ",".join(f"{_id(n)}@{HOST}:{p + 1}" for n, p in self._first.items()),
            "offsets.topic.replication.factor": len(self.names),
        }
        settings = load_settings(addresses(home / name) | {"NEWSLOOM_KAFKA": f"{HOST}:{port + 2}"})
        program = servers.kafka(settings, options)
        program.name = name
        # Java saves the classes that it has loaded when it first stops cleanly, and then starts faster.
        archive = f"-XX:SharedArchiveFile={home / name / 'classes.jsa'}"
        program.command[1:1] = ["-XX:+AutoCreateSharedArchive", archive, "-Xmn128m", "-Xlog:disable"]
        return program


def _id(name):
    return int(name.rpartition("-")[2])
