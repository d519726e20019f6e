"""The life of a worker process."""

import asyncio
import gc
import logging
import os
import threading
import time
from collections.abc import Collection
from itertools import islice
from typing import NoReturn

from newsloom.erasure import erasure
from newsloom.idle import unload_models, unload_models_when_idle
from newsloom.logs import log_as_json
from newsloom.models import fetch_models
from newsloom.readers.inputs import read_inputs
from newsloom.sample import SAMPLE
from newsloom.settings import Settings, host_and_port
from newsloom.wiring import cluster, topology
from stream.agent import Topology
from stream.embedded import EmbeddedEngine
from stream.errors import UserError
from stream.kafka.erasure import Eraser
from stream.kafka.worker import Worker
from stream.metrics import WorkerMetrics

log = logging.getLogger(__name__)
WARM_UP_RECORDS = 8


def run_worker(settings: Settings, agents: Collection[str]) -> NoReturn:
    log_as_json(settings)
    flow, metrics = topology(settings), WorkerMetrics("newsloom")
    worker = Worker(
        cluster(settings), flow, [stage for stage in flow.stages if stage.name in agents], metrics
    )
    if settings.worker_http:
        address = host_and_port(settings.worker_http, "NEWSLOOM_WORKER_HTTP")
        metrics.serve(address, {"/livez": worker.is_live, "/readyz": worker.is_ready})
    threading.Thread(target=_erase, args=[settings, flow, worker], daemon=True).start()
    threading.Thread(target=unload_models_when_idle, args=[worker], daemon=True).start()
    code = 1
    try:
        asyncio.new_event_loop().run_until_complete(worker.run(lambda: _warm_up(settings, flow, agents)))
        log.info("Stopped")
        code = 0
    except UserError as error:
        log.error("%s", error)
    except Exception:
        log.exception("The worker failed")
    # Faust's own shutdown can wait for ever on a broker that is gone, and it has nothing left to save.
    os._exit(code)


def _erase(settings: Settings, flow: Topology, worker: Worker) -> None:
    """Stories has one partition, so the worker that runs it is the one that erases."""

    def is_elected() -> bool:
        return worker.is_ready() and any(
            queue.stage.name == "stories" for queue in worker.scheduler.owned.values()
        )

    while not is_elected():
        time.sleep(1)
    try:
        asyncio.run(Eraser(cluster(settings), flow, erasure(settings)).run(is_elected))
    except Exception as error:
        worker.fail(error)


def _warm_up(settings: Settings, flow: Topology, agents: Collection[str]) -> None:
    """Load the models that all input needs before joining the group, so that no partition waits for them."""
    fetch_models(settings.cache)
    if "intake" in agents:
        EmbeddedEngine(flow).send(islice(read_inputs([str(SAMPLE)]), WARM_UP_RECORDS))
        gc.collect()  # that engine's agents form cycles, and a worker seldom makes a full collection
        unload_models()
