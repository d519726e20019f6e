"""`analyze` and `demo`: the whole service in one process."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.publish import DatesOption, Kind, KindOption
from newsloom.cli.terminal import progress, say, show, table

if TYPE_CHECKING:
    from newsloom.settings import Settings
    from stream.engine import Engine
    from stream.topics import Input

commands = typer.Typer()
REASONS_SHOWN = 3


@commands.command()
def analyze(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders, feed URLs or -.")],
    out: Annotated[Path, typer.Option(help="The folder for the output files.", file_okay=False)],
    workers: Annotated[int, typer.Option(min=1, help="Processes that read text.")] = os.cpu_count() or 1,
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the API and dashboard.")] = False,
    kind: KindOption = Kind.article,
    dates: DatesOption = None,
) -> None:
    """Analyse files with no Kafka, Redis or Java, and write the output files."""
    from agents.alerts.tables import REJECTED
    from newsloom.export import export
    from newsloom.readers.inputs import read_inputs
    from newsloom.readers.records import Defaults
    from newsloom.settings import load_settings

    settings = load_settings().keeping_everything()
    if serve:
        from newsloom.web.access import checked_address

        checked_address(settings)  # now, and not after the long part
    out.mkdir(parents=True, exist_ok=True)
    engine = _analysed(read_inputs(inputs, Defaults(kind, dates), say), settings, workers)
    export(engine.view, out)
    status, rejected = engine.status(), [record for _, record in engine.view.rows(REJECTED)]
    for record in rejected[:REASONS_SHOWN]:
        say(f"Rejected {record.sender or 'by ' + record.agent}: {record.reason}")
    say(f"{status.accepted:,} accepted, {status.rejected:,} rejected. The results are in {out}.")
    if status.rejected and not status.accepted:
        raise typer.Exit(1)
    if serve:
        _serve(engine, settings)


@commands.command()
def demo() -> None:
    """Play a fictional sample, print its alerts and stories, and on a terminal serve the dashboard."""
    from newsloom.cli.alert_text import show_alerts
    from newsloom.readers.inputs import read_inputs
    from newsloom.sample import SAMPLE
    from newsloom.settings import load_settings
    from newsloom.views import stories
    from newsloom.views.alerts import AlertReader

    settings = load_settings()
    engine = _analysed(read_inputs([str(SAMPLE)]), settings, workers=1)
    alerts = sorted((stored.alert for stored in AlertReader(engine.view).read()), key=lambda a: (a.at, a.id))
    show_alerts(engine.view, alerts)
    rows = sorted(stories.stories(engine.view), key=lambda row: -row["articles"])
    kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(a.kind for a in alerts).most_common())
    show(
        table(
            ["Story", "Articles", "Tweets", "Title"],
            [(row["id"], row["articles"], row["tweets"], row["title"]) for row in rows],
        ),
        f"{engine.status().accepted} records gave these alerts: {kinds}. All of this news is fictional.",
    )
    if sys.stdout.isatty():
        _serve(engine, settings)


def _analysed(inputs: Iterable["Input"], settings: "Settings", workers: int) -> "Engine":
    from newsloom.wiring import topology
    from stream.embedded import EmbeddedEngine
    from stream.lifetime import tune_garbage_collector

    tune_garbage_collector()
    with progress("Analysing") as advance:
        engine = EmbeddedEngine(topology(settings), workers=workers, on_batch=advance)
        engine.send(inputs)
    return engine


def _serve(engine: "Engine", settings: "Settings") -> None:
    from newsloom.web.server import run_server

    run_server(engine, settings)
