"""Runs intake and the stories agent apart, so that text is parsed once and clustered many times."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from agents.core.documents import Document
from agents.core.topics import ACCEPTED
from agents.stories.agent import StoriesAgent
from agents.stories.matching import Model
from agents.stories.tables import ENTRIES
from benchmarks.common import read_rows
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import decode, encode
from stream.memory import MemoryStore
from stream.task import Progress, Task
from stream.topics import Message
from stream.view import View

BATCH = 100
ARRIVED = 1_800_000_000


def rows_of(data: Path, name: str) -> list[dict[str, Any]]:
    """The rows of such as `basil/articles`."""
    path = data / f"{name}.jsonl"
    return read_rows(path if path.exists() else path.with_suffix(".jsonl.gz"))


def read_documents(rows: Iterable[dict[str, Any]], topic: str = "articles") -> list[Document]:
    """What intake makes of them."""
    flow = topology(load_settings())
    task = Task(flow, flow.stages[0], 0, MemoryStore(), Progress())
    return [
        decode(output.value, Document)
        for batch in batches(topic, rows)
        for commit in task.run(batch)
        for output in commit.outputs
        if output.topic == ACCEPTED.name
    ]


def batches(topic: str, records: Iterable[object]) -> list[list[Message]]:
    messages = [
        Message(topic=topic, partition=0, offset=i, value=encode(record), arrived=ARRIVED)
        for i, record in enumerate(records)
    ]
    return [messages[at : at + BATCH] for at in range(0, len(messages), BATCH)]


class Runner:
    """The stories agent in its real task: records are decoded, events encoded and rows stored."""

    def __init__(self, model: Model | None = None) -> None:
        settings, self._store = load_settings(), MemoryStore()
        flow = topology(settings)
        stage = replace(flow.stages[1], build=partial(StoriesAgent, config=settings, model=model))
        self.task = Task(flow, stage, 0, self._store, Progress())
        self.view = View(self._store, 1)

    def run(self, work: Iterable[list[Message]]) -> None:
        for batch in work:
            for commit in self.task.run(batch):
                assert not commit.after.rejected
                self._store.apply(0, commit.changes)


def cluster(documents: Sequence[Document], model: Model | None = None) -> dict[str, str]:
    """Each document's story, by its id."""
    runner = Runner(model)
    runner.run(batches(ACCEPTED.name, documents))
    return {key.partition("\t")[2]: entry.story for key, entry in runner.view.rows(ENTRIES)}


def b_cubed(found: Mapping[str, str], truth: Mapping[str, str]) -> tuple[float, float, float]:
    """Precision, recall and F1. A document that was rejected is a story of its own."""
    pairs = [(found.get(name, name), story) for name, story in truth.items()]
    both, ours, theirs = Counter(pairs), Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    precision, recall = mean(both[p] / ours[p[0]] for p in pairs), mean(both[p] / theirs[p[1]] for p in pairs)
    return precision, recall, 2 * precision * recall / (precision + recall)
