"""Runs the flow of `tests.stream.bank_worker` on real Kafka and Redis. Its workers load no models."""

import json
import subprocess
import sys
import uuid

from newsloom.settings import load_settings
from newsloom.wiring import cluster
from stream.kafka.client import KafkaEngine
from stream.kafka.store import RedisStore
from stream.topics import Input
from tests.live import PATIENCE, ROOT, until
from tests.stream import bank_worker
from tests.stream.bank import REFUSALS


class Bank:
    def __init__(self, environment):
        self.environment = environment | {"NEWSLOOM_PREFIX": f"bank-{uuid.uuid4().hex[:8]}"}
        self.cluster = cluster(load_settings(self.environment))
        self.engine, self.store = KafkaEngine(self.cluster, bank_worker.FLOW), RedisStore(self.cluster)
        self.workers = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        self.engine.close()

    def spawn(self, workers="1"):
        command = [sys.executable, "-m", bank_worker.__name__, workers]
        self.workers.append(subprocess.Popen(command, env=self.environment, cwd=ROOT))
        return self.workers[-1]

    def send(self, topic, *names, partition=0):
        self.engine.send(Input(topic, json.dumps(name).encode(), partition=partition) for name in names)

    def settle(self):
        assert until(lambda: [self.engine.settle(PATIENCE)]) == [True]

    def journal(self):
        """The names in the order of processing."""
        rows = dict(self.engine.view.rows(bank_worker.JOURNAL))
        assert set(rows.values()) <= {1}
        return list(rows)

    def refusals(self):
        return [row for _, row in self.engine.view.rows(REFUSALS)]

    def scripts_run(self):
        """By Redis so far: one for each claim, each write of commits and each trimming of outboxes."""
        with self.store.connection() as client:
            return client.info("commandstats").get("cmdstat_eval", {"calls": 0})["calls"]
