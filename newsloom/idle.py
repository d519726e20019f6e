"""Gives an idle worker's memory back to the system."""

import ctypes
import time
from contextlib import suppress

from agents.intake.languages.detection import identifier
from agents.text.entailment import entailment_model
from agents.text.multilingual import multilingual_encoder
from stream.kafka.worker import Worker

IDLE_SECONDS, CHECK_SECONDS = 120, 10
# Together they take about 500 MB. Only some records need them, and each loads again in under half a second.
OCCASIONAL_MODELS = (entailment_model, multilingual_encoder, identifier)


def unload_models_when_idle(worker: Worker) -> None:
    """Run for ever."""
    unloaded_after = None
    while True:
        time.sleep(CHECK_SECONDS)
        worked_at = worker.scheduler.worked_at if worker.is_ready() else time.monotonic()
        if worked_at != unloaded_after and time.monotonic() - worked_at > IDLE_SECONDS:
            unload_models()
            unloaded_after = worked_at


def unload_models() -> None:
    """An agent that is using one keeps it until it has finished."""
    for model in OCCASIONAL_MODELS:
        model.cache_clear()
    with suppress(AttributeError, OSError, TypeError):  # only glibc holds on to freed memory like this
        ctypes.CDLL(None).malloc_trim(0)
