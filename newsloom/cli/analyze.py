"""`analyze`: the whole service in one process, over files."""

import os
from pathlib import Path
from typing import Annotated

import typer

from newsloom.cli.terminal import progress, say

commands = typer.Typer()


@commands.command()
def analyze(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders, feed URLs or -.")],
    out: Annotated[Path, typer.Option(help="The folder for the output files.", file_okay=False)],
    workers: Annotated[int, typer.Option(min=1, help="Processes that read text.")] = os.cpu_count() or 1,
) -> None:
    """Analyse files with no Kafka, Redis or Java, and write the output files."""
    from newsloom.export import export
    from newsloom.readers.inputs import read_inputs
    from newsloom.settings import load_settings
    from newsloom.wiring import topology
    from stream.embedded import EmbeddedEngine

    settings = load_settings().keeping_everything()
    out.mkdir(parents=True, exist_ok=True)
    with progress("Analysing") as advance:
        engine = EmbeddedEngine(topology(settings), workers=workers, on_batch=advance)
        engine.send(read_inputs(inputs))
    export(engine.view, out)
    status = engine.status()
    say(f"{status.accepted:,} accepted, {status.rejected:,} rejected. The results are in {out}.")
    if status.rejected and not status.accepted:
        raise typer.Exit(1)
