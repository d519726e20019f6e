"""`alerts` and `rejected`: what comes out of the service."""

from enum import StrEnum
from itertools import chain
from typing import Annotated, Any, get_args

import typer
from rich.console import RenderableType

from agents.core.errors import NotFound
from agents.registry import AlertKind
from newsloom.cli.alert_text import show_alerts
from newsloom.cli.commands import command, opened
from newsloom.cli.terminal import JsonOption, print_json, say, table
from newsloom.client import Client
from stream.topics import Rejected

commands, rejected = typer.Typer(), typer.Typer()
commands.add_typer(rejected, name="rejected")

SHOWN_ALERTS = 100
Kind = StrEnum("Kind", get_args(AlertKind))  # type: ignore[misc]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", show_default=False)]
All = Annotated[bool, typer.Option("--all", help="Every one, in place of ids.")]


@commands.command()
def alerts(
    kind: Annotated[list[Kind] | None, typer.Option(case_sensitive=False, help="May be repeated.")] = None,
    story: Annotated[str | None, typer.Option(metavar="ID")] = None,
    watch: Annotated[str | None, typer.Option(metavar="ID")] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="A name, or a part such as a surname.")
    ] = None,
    min_score: Annotated[float, typer.Option(min=0, max=1)] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many of the latest.")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on printing new alerts.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the alerts so far, the oldest first. By default the latest 100, or all with --json."""
    wanted: dict[str, Any] = {
        "kind": list(map(str, kind or ())),
        "story": story,
        "watch": watch,
        "entity": entity,
        "min_score": min_score,
    }
    with opened() as client:
        for what, id, look_up in (("story", story, client.brief_story), ("watch", watch, client.watch)):
            try:
                _ = id and look_up(id)
            except NotFound as error:  # no error, since it may be yet to come, or have left its alerts
                say(f"There is no {what} {id!r} now. {error.__notes__[0]}")
        coming = client.subscribe(**wanted) if follow else ()  # first, so that none falls between the two
        past = client.alerts(**wanted, limit=limit or (None if as_json else SHOWN_ALERTS))
        if not (limit or as_json) and len(past) == SHOWN_ALERTS:
            say(f"These are the latest {SHOWN_ALERTS}. There may be more: see --limit.")
        shown = {alert.id for alert in past}
        new = (alert for alert in coming if alert.id not in shown)
        if as_json:
            print_json(past)
            for alert in new:
                print_json([alert])
        elif not show_alerts(client, chain(past, new)):
            say("No alerts so far.")


@command(rejected, Client.rejected, ".", empty="No record has been rejected.")
def list_rejected(records: list[Rejected]) -> RenderableType:
    """List the records that were rejected, or send them again."""
    rows = [
        (r.id, r.agent, r.sender or f"{r.topic}:{r.partition}:{r.offset}", r.reason, _start(r.bytes))
        for r in records
    ]
    return table(["Id", "Agent", "From", "Reason", "It begins"], rows)


@rejected.command()
def resend(ids: Ids = None, everything: All = False) -> None:
    """Send rejected records to their agent again, unchanged. To change one first, publish it."""
    with opened() as client:
        result = client.resend_rejected(chosen(ids, everything))
    for reason in result.skipped:
        say(reason)
    say(f"{result.sent:,} sent again. Any that fail again are listed under a new id.")
    if result.skipped and not result.sent:
        raise typer.Exit(1)


def chosen(ids: list[str] | None, everything: bool) -> list[str] | None:
    if bool(ids) == everything:
        raise typer.BadParameter("give either ids or --all.")
    return ids or None


def _start(data: bytes) -> str:
    return " ".join(data[:60].decode(errors="replace").split())
