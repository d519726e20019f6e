"""`analyze` and `demo`: the whole service in one process."""

import os
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from newsloom.cli.alert_text import show_alerts
from newsloom.cli.commands import DatesOption, analysed
from newsloom.cli.publish import Failures, FieldOption, KindOption, chosen_fields
from newsloom.cli.terminal import say, show, table
from newsloom.client import Client
from newsloom.models import fetch_models
from newsloom.sample import SAMPLE
from newsloom.settings import load_settings
from newsloom.wiring import topology

commands = typer.Typer()


@commands.command()
def analyze(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders, feed URLs or -.")],
    out: Annotated[Path, typer.Option(help="The folder for the output files.", file_okay=False)],
    workers: Annotated[int, typer.Option(min=1, help="Processes that read text.")] = os.cpu_count() or 1,
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the API and dashboard.")] = False,
    kind: KindOption = "article",
    dates: DatesOption = None,
    field: FieldOption = None,
) -> None:
    """Analyse files with no Kafka, Redis or Java, and write the output files."""
    settings, fields, failures = load_settings().keeping_everything(), chosen_fields(field), Failures()
    if serve:
        from newsloom.web.access import checked_address

        checked_address(settings)  # now, and not after the long part
    out.mkdir(parents=True, exist_ok=True)
    client = analysed(
        inputs, topology(settings), workers, failures.add, kind=kind, date_order=dates, fields=fields
    )
    client.export(out)
    status = client.status()
    say(f"{status.accepted:,} accepted, {status.rejected:,} rejected. The results are in {out}.")
    if (status.rejected or failures.count) and not status.accepted:
        raise typer.Exit(1)
    if serve:
        try:
            _serve(client)
        finally:
            if client.status().agents[0].processed > status.agents[0].processed:
                client.export(out)
                say(f"The results in {out} now include what was posted.")
    if failures.count:
        raise typer.Exit(1)


@commands.command()
def demo() -> None:
    """Play a fictional sample, print its alerts and stories, and on a terminal serve the dashboard."""
    fetch_models((settings := load_settings()).cache)
    client = analysed([str(SAMPLE)], topology(settings), workers=1)
    alerts = sorted(client.alerts(), key=lambda alert: (alert.at, alert.id))
    show_alerts(client, alerts)
    rows = sorted(client.stories(), key=lambda row: -row.articles)
    kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(a.kind for a in alerts).most_common())
    show(
        table(
            ["Story", "Articles", "Tweets", "Title"],
            [(row.id, row.articles, row.tweets, row.title) for row in rows],
        ),
        f"{client.status().accepted} records gave these alerts: {kinds}. All of this news is fictional.",
    )
    if sys.stdout.isatty():
        _serve(client)


def _serve(client: Client) -> None:
    from newsloom.web.server import run_server

    run_server(client.engine, client.settings)
