"""Writes the output files."""

from collections.abc import Iterable
from pathlib import Path

from agents.alerts.tables import REJECTED
from newsloom.files import replacing
from newsloom.views import credibility, joined, polarization, stories
from newsloom.views.alerts import AlertReader
from stream.codec import encode
from stream.view import View


def export(view: View, folder: Path) -> None:
    # Alerts of different agents race to the table, so they are sorted to give one order on both engines.
    alerts = sorted((stored.alert for stored in AlertReader(view).read()), key=lambda a: (a.at, a.id))
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "documents.jsonl", joined.documents(view))
    _write(folder / "stories.jsonl", joined.with_analyses(view, stories.stories(view)))
    _write(folder / "sources.jsonl", credibility.sources(view))
    _write(folder / "graph.json", [polarization.graph(view)])
    _write(folder / "alerts.jsonl", alerts)
    _write(folder / "rejected.jsonl", (rejected for _, rejected in view.rows(REJECTED)))


def _write(path: Path, rows: Iterable[object]) -> None:
    with replacing(path) as file:
        file.writelines(encode(row) + b"\n" for row in rows)
