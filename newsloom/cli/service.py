"""Running the service, and seeing that it runs."""

import os
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict, astuple

from newsloom.cli.commands import opened
from newsloom.cli.terminal import JsonOption, plain, print_json, progress, say, show, table
from newsloom.settings import PREFIX, Settings, load_settings
from stream.engine import Status

commands = typer.Typer()


@commands.command()
def up(
    workers: Annotated[int, typer.Option(min=1, max=64, help="Worker processes.")] = min(
        os.cpu_count() or 1, 4
    ),
) -> None:
    """Run Kafka, Redis, workers and the HTTP server on this machine, until Ctrl-C."""
    from newsloom.local.up import run_locally

    run_locally(load_settings(), workers, say)


@commands.command()
def worker(
    agents: Annotated[
        str, typer.Option(metavar="A,B", help="Run only these agents.", show_default="all")
    ] = "",
) -> None:
    """Run one worker on your own Kafka and Redis. Have it restarted whenever it exits."""
    from newsloom.wiring import AGENTS

    chosen = {name.strip().lower() for name in agents.split(",") if name.strip()} or set(AGENTS)
    if unknown := chosen - AGENTS.keys():
        raise typer.BadParameter(f"There is no agent {min(unknown)}. Choose from {', '.join(AGENTS)}.")
    if "intake" in chosen:
        chosen.add("reparse")  # it needs the same models
    settings = load_settings()
    from newsloom.worker import run_worker

    run_worker(settings, chosen)


@commands.command()
def serve() -> None:
    """Run the API, the dashboard, feeds and webhooks on your own Kafka and Redis."""
    from newsloom.logs import log_as_json
    from newsloom.web.server import run_server

    with opened() as client:
        log_as_json(client.settings)
        run_server(client.engine, client.settings)


@commands.command()
def status(
    wait: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", min=0, help="Wait until the service is up and has worked off all input."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show health, lag and counts."""
    with opened() as client:
        found, followed, hooks = client.status(wait=wait), client.feeds(), client.webhooks()
    if as_json:
        print_json([{**asdict(found), "feeds": followed, "webhooks": hooks}])
    else:
        _show_status(found)
        if ailing := [f for f in followed if f.state not in ("ok", "waiting")]:
            rows = [(feed.state, feed.url, feed.last_error) for feed in ailing]
            show(
                table(
                    ["State", "Feed", "Last error"],
                    rows,
                    f"{len(ailing)} of {len(followed)} feeds need a look",
                )
            )
        if hooks:
            columns = [
                "Webhook",
                "Delivered",
                "Refused",
                "Failures in a row",
                "Last error",
                "Expired",
                "Gets",
            ]
            show(table(columns, [astuple(hook) for hook in hooks]))
    if found.problems or (wait is not None and found.lag):
        say(found.problems[0] if found.problems else f"{found.lag:,} records are still waiting.")
        raise typer.Exit(1)


@commands.command()
def export(
    out: Annotated[Path, typer.Option(help="The folder for the output files.", file_okay=False)],
) -> None:
    """Write the output files from the running service."""
    with opened() as client, progress("Exporting"):
        client.export(out)
    say(f"The results are in {out}.")


@commands.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Save a snapshot of the state of a running `up`."""
    from newsloom.local.backup import save_snapshot

    save_snapshot(load_settings(), file)
    say(f"The snapshot is in {file}.")


@commands.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Replace the state of a stopped `up` with a snapshot. It then catches up from Kafka."""
    from newsloom.local.backup import restore_snapshot
    from newsloom.local.up import sole_use_of

    settings = load_settings()
    with sole_use_of(settings.home):
        replaced = restore_snapshot(file, settings)
    say("Restored. Start `newsloom up`." + (f" The old state is in {replaced}." if replaced else ""))


@commands.command("settings")
def list_settings(as_json: JsonOption = False) -> None:
    """List every setting, with its default."""
    from dataclasses import fields

    rows = [
        {
            "name": PREFIX + field.name.upper(),
            "default": _shown(field.default),
            "help": field.metadata["help"],
        }
        for field in sorted(fields(Settings), key=lambda field: field.name)
    ]
    if as_json:
        print_json(rows)
    else:
        show(table(["Name", "Default", "What it is"], [list(row.values()) for row in rows]))


def _shown(default: object) -> str:
    return (
        ",".join(map(str, default)) if isinstance(default, tuple) else "" if default is None else str(default)
    )


def _show_status(found: Status) -> None:
    workers = ", ".join(f"{worker.pid} on {worker.host}" for worker in found.workers) or "none"
    show(
        f"{found.accepted:,} accepted, {found.rejected:,} rejected, {found.lag:,} waiting.",
        f"Workers: {workers}",
        table(
            ["Agent", "Waiting", "Processed", "Rejected", "CPU seconds"],
            [(a.name, a.lag, a.processed, a.rejected, a.cpu_seconds) for a in found.agents],
        ),
        *(plain(note, "yellow") for note in (*found.losses, *found.warnings)),
    )
