"""What the benchmarks share: their input, their clock, and stock spaCy as the yardstick."""

import gzip
import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from agents.core.downloads import spacy_pipeline
from newsloom.settings import load_settings
from stream.engine import Engine
from stream.lifetime import tune_garbage_collector

# A worker does this, so a benchmark that runs agents in its own process must too.
tune_garbage_collector()


def read_rows(path: Path, limit: int | None = None) -> list[dict[str, Any]]:
    """JSON Lines, gzipped or not."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line) for line in islice(lines, limit)]


def cpu_seconds(work: Callable[[], object]) -> float:
    """On one thread, so that a rate is that of one core."""
    with threadpool_limits(1):
        started = time.process_time()
        work()
        return time.process_time() - started


def agents_cpu(engine: Engine) -> Counter[str]:
    """Each agent's CPU seconds so far."""
    return Counter({agent.name: agent.cpu_seconds for agent in engine.status().agents})


def stock_spacy_seconds(texts: Sequence[str], batch_size: int = 8) -> float:
    """The CPU time that an unchanged `en_core_web_sm` takes for one of these texts, on average."""
    import spacy

    nlp = spacy.load(spacy_pipeline(load_settings().cache, "en_core_web_sm"))
    nlp(texts[0])
    return cpu_seconds(lambda: sum(1 for _ in nlp.pipe(texts, batch_size=batch_size))) / len(texts)
