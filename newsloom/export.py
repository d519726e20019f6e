"""Writes the output files."""

from collections.abc import Iterable
from pathlib import Path

from agents.alerts.queries import alerts
from agents.core.state import State
from agents.credibility.source_queries import sources
from agents.developments.queries import developments
from agents.intake.queries import rejected
from agents.polarization.queries import graph
from newsloom.files import replacing
from newsloom.queries.documents import joined
from newsloom.queries.stories import stories
from stream.codec import encode


def export(state: State, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Alerts of different agents race to the table, so they are sorted to give one order on both engines.
    _write(folder / "alerts.jsonl", sorted(alerts(state), key=lambda alert: (alert.at, alert.id)))
    _write(folder / "documents.jsonl", joined(state))
    _write(folder / "developments.jsonl", developments(state))
    _write(folder / "stories.jsonl", stories(state))
    _write(folder / "sources.jsonl", sources(state))
    _write(folder / "graph.json", [graph(state)])
    _write(folder / "rejected.jsonl", rejected(state))


def _write(path: Path, rows: Iterable[object]) -> None:
    with replacing(path) as file:
        file.writelines(encode(row) + b"\n" for row in rows)
