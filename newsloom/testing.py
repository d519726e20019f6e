"""The checks that every analysis must pass. Run each of `CHECKS` on yours: see docs/guides/analyses.md."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from agents.alerts.tables import ALERTS
from agents.core import Analysis, DocRef, Document, plugins, topics
from agents.core.corrections import Forget, Move
from agents.core.events import Accepted, Corrected
from agents.intake.fields import TOPICS
from agents.intake.rejections import REJECTED
from agents.registry import ANALYSES
from newsloom.sample import SAMPLE
from newsloom.settings import Settings, load_settings
from newsloom.wiring import topology
from stream.codec import decode, encode
from stream.embedded import EmbeddedEngine
from stream.memory import MemoryStore
from stream.task import Progress, Task
from stream.topics import Input, Message

Records = Sequence[dict[str, Any]]
_ARRIVED = 1_900_000_000
_SMALL = dict.fromkeys(("retain_articles", "retain_tweets", "retain_stories", "retain_sources"), 3)


def check_restarts_and_batches_change_nothing(
    analysis: Analysis, records: Records = (), **settings: Any
) -> None:
    """One batch, or a restart after every record, gives the same rows and alerts."""
    whole, restarted = _Run(analysis, settings), _Run(analysis, settings)
    accepted = whole.intake(records)
    refs = [document.ref for document in _documents(accepted)]
    corrections = [Corrected(change, _ARRIVED) for change in (Move(refs[-1]), Forget(refs[0].source))]
    whole.send([*accepted, *corrections])
    for record in (*accepted, *corrections):
        restarted.send([record]).engine.restart()
    assert restarted.tables() == whole.tables(), "Restarts or batches changed the rows."
    assert restarted.alerts() == whole.alerts(), "Restarts or batches changed the alerts."


def check_state_is_bounded(analysis: Analysis, records: Records = (), **settings: Any) -> None:
    """As the same news comes again and again under new names, a table without a limit stops growing."""
    run, sizes = _Run(analysis, _SMALL | settings), []
    documents = _documents(run.intake(records))
    for n in range(4):
        run.send([structs.replace(d, ref=DocRef(f"{d.ref.source}{n}", f"{d.ref.id}{n}")) for d in documents])
        unlimited = (table for table in analysis.tables if table.capacity(run.settings) is None)
        sizes.append({table.name: run.engine.view.count(table) for table in unlimited})
    growing = [name for name in sizes[0] if sizes[1][name] < sizes[2][name] < sizes[3][name]]
    assert not growing, f"{growing} keep growing. Declare `per` or `keep`."


def check_forgetting_leaves_no_text(analysis: Analysis, records: Records = (), **settings: Any) -> None:
    """Once every document is forgotten, no row or alert holds four words in a row from any of them."""
    run = _Run(analysis, settings)
    documents = _documents(accepted := run.intake(records))
    run.send(accepted).engine.restart()
    run.send([Corrected(Forget(d.ref.source, d.ref.id), _ARRIVED) for d in documents])
    text = _phrases(" ".join(sentence.text for document in documents for sentence in document.with_title))
    for name, stored in (run.tables() | {("alerts", 0): run.alerts()}).items():
        left = text & _phrases(" ".join(f"{key} {row.decode()}" for key, row in stored))
        assert not left, f"{name[0]} still holds “{' '.join(min(left))}”. Declare what it `quotes`."


def check_backfill_raises_no_alert(analysis: Analysis, records: Records = (), **settings: Any) -> None:
    run = _Run(analysis, settings)
    run.send([structs.replace(document, backfill=True) for document in _documents(run.intake(records))])
    assert not run.alerts(), "A backfill raised an alert. Raise alerts with `self.alert`."


def check_a_failed_extraction_costs_nothing_else(
    analysis: Analysis, records: Records = (), **settings: Any
) -> None:
    """Intake passes a document on without the features that failed, and the analysis must bear that."""
    run = _Run(analysis, settings)
    documents = _documents(run.intake(records))
    lacking = [
        structs.replace(d, features={name: f for name, f in d.features.items() if name != analysis.name})
        for d in documents
    ]
    run.send([*lacking[::2], *documents[1::2], *lacking[1::2]])


CHECKS = [check for name, check in list(globals().items()) if name.startswith("check_")]


class _Run:
    """The service on the embedded engine, with one analysis and those that it uses."""

    def __init__(self, analysis: Analysis, settings: dict[str, Any]) -> None:
        self.analysis, self.analyses = analysis, (*(a for a in ANALYSES if a.name in analysis.uses), analysis)
        unknown = [a for a in self.analyses if a.config and not issubclass(Settings, a.config)]
        defaults = plugins.combined_config(unknown, Settings)(cache=load_settings().cache, partitions=2)
        self.settings, self._key = replace(defaults, **settings), replace(defaults, **settings | _SMALL)
        self.engine = EmbeddedEngine(topology(self.settings, self.analyses))

    def intake(self, records: Records) -> list[Accepted]:
        """What intake makes of the records, or of the sample. The checks of an analysis share one parse."""
        lines = tuple(map(encode, records) if records else SAMPLE.read_bytes().splitlines())
        if (key := (self.analysis, lines, repr(self._key))) not in _PARSED:
            flow, inputs = topology(self.settings, self.analyses), [decode(line, Any) for line in lines]
            messages = [
                Message(
                    topic=TOPICS[r.get("kind", "article")],
                    partition=0,
                    offset=n,
                    value=encode(r),
                    arrived=_ARRIVED,
                )
                for n, r in enumerate(inputs)
            ]
            commits = Task(flow, flow.stages[0], 0, MemoryStore(), Progress()).run(messages)
            _PARSED[key] = [(output.topic, bytes(output.value)) for c in commits for output in c.outputs]
        assert not (bad := [v for t, v in _PARSED[key] if t != topics.ACCEPTED.name]), f"Rejected: {bad[0]!r}"
        return [decode(value, topics.ACCEPTED.type) for _, value in _PARSED[key]]

    def send(self, accepted: Sequence[Accepted]) -> "_Run":
        self.engine.send(Input(topics.ACCEPTED.name, encode(record)) for record in accepted)
        for _, rejected in self.engine.view.rows(REJECTED):
            raise AssertionError(f"{rejected.agent} rejected a record: {rejected.reason}")
        return self

    def tables(self) -> dict[tuple[str, int], list[tuple[str, bytes]]]:
        stored = self.engine.store.dump().items()
        return {place: rows for place, rows in stored if place[0].startswith(f"{self.analysis.name}.")}

    def alerts(self) -> list[tuple[str, bytes]]:
        return sorted((row.alert.id, encode(row.alert)) for _, row in self.engine.view.rows(ALERTS))


_PARSED: dict[object, list[tuple[str, bytes]]] = {}


def _documents(accepted: Sequence[Accepted]) -> list[Document]:
    return [record for record in accepted if isinstance(record, Document)]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W\d]+", text.lower())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))
