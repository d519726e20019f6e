"""A real worker for a small flow with instructions, whose agent dies or waits when a record says so."""

import asyncio
import ctypes
import json
import os
import resource
import signal
import sys
import time
from pathlib import Path

from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment

from newsloom.settings import load_settings
from newsloom.wiring import cluster
from stream.agent import Agent, Stage, Topology
from stream.kafka import watchdog
from stream.kafka.assignor import WeightedAssignor
from stream.kafka.worker import Worker
from stream.metrics import WorkerMetrics
from stream.tables import Table
from stream.topics import Topic
from tests.stream.bank import PAYMENTS, REFUSED, Clerk


def is_remark(value):
    return b"remark" in value


RULES = Topic("rules", bytes, partitioned=False, public=True, any_order=is_remark)
NOTICES = Topic("notices", bytes, partitioned=False, public=True)
ENTRIES = Topic("entries", str, partitioned=False)
JOURNAL = Table("bank.journal", int)


class Teller(Agent):
    def __init__(self, context):
        self.context = context

    def process(self, record):
        name = json.loads(record)
        if name.startswith("slow"):
            time.sleep(0.02)
        if name.startswith("large"):
            for number in range(int(name.split()[1])):
                self.context.emit(ENTRIES, f"{name} {number}".ljust(2**20))
            return
        self.context.emit(ENTRIES, name)


class Bookkeeper(Agent):
    def __init__(self, context):
        self.journal = context.table(JOURNAL)

    def process(self, record):
        match record.split():
            case ["segfault"]:
                ctypes.string_at(0)
            case ["killed"]:  # as the kernel does when memory runs out
                os.kill(os.getpid(), signal.SIGKILL)
            case ["memory"]:
                bytearray(2**60)
            case ["hang"]:
                watchdog.BATCH_SECONDS = 0
                time.sleep(600)
            case ["wait", folder]:
                Path(folder, str(os.getpid())).touch()
                while not Path(folder, "go").exists():
                    time.sleep(0.02)
        self.journal[record.strip()] = self.journal.get(record.strip(), 0) + 1


FLOW = Topology(
    (
        Stage("teller", (PAYMENTS, RULES, NOTICES), Teller),
        Stage("bookkeeper", (ENTRIES,), Bookkeeper),
        Stage("clerk", (REFUSED,), Clerk),
    ),
    (),
    REFUSED,
    partitions=4,
)


def wait_for_workers(count):
    """Nothing is assigned until so many have joined, so that the first cannot work off a backlog alone."""
    assign = WeightedAssignor.assign
    WeightedAssignor.assign = lambda self, cluster, members: (
        assign(self, cluster, members)
        if len(members) >= count
        else {member: ConsumerProtocolMemberAssignment(0, [], b"") for member in members}
    )


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    wait_for_workers(int(sys.argv[1]))
    worker = Worker(cluster(load_settings()), FLOW, FLOW.stages, WorkerMetrics("bank"))
    try:
        asyncio.new_event_loop().run_until_complete(worker.run(lambda: None))
    except BaseException as error:
        print(repr(error), file=sys.stderr)
        os._exit(1)
    os._exit(0)
