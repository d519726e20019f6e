"""`alerts` and `rejected`: what comes out of the service."""

import time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.terminal import JsonOption, print_json, say, show, table
from stream.errors import Unavailable, UserError

if TYPE_CHECKING:
    from stream.view import View

commands = typer.Typer()
rejected = typer.Typer(invoke_without_command=True)
commands.add_typer(rejected, name="rejected")

POLL_SECONDS = 0.2
Kind = StrEnum("Kind", "story novelty coherence credibility polarization opinion depth")


@commands.command()
def alerts(
    kind: Annotated[list[Kind] | None, typer.Option(case_sensitive=False, help="May be repeated.")] = None,
    story: Annotated[str | None, typer.Option(metavar="ID")] = None,
    watch: Annotated[str | None, typer.Option(metavar="ID")] = None,
    min_score: Annotated[float, typer.Option(min=0, max=1)] = 0,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Go on printing alerts as they come.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the alerts so far, the oldest first."""
    from newsloom.cli.alert_text import show_alerts
    from newsloom.connection import connect
    from newsloom.views.alerts import AlertFilter, AlertReader

    wanted = AlertFilter(kinds=tuple(kind or ()), story=story, watch=watch, min_score=min_score)
    with connect() as engine:
        _mention_unknown(engine.view, story, watch)
        generation, reader, following, away = (
            engine.generation,
            AlertReader(engine.view, wanted),
            False,
            False,
        )
        while True:
            try:
                if generation != engine.generation:
                    generation, reader = engine.generation, AlertReader(engine.view, wanted)
                found = (stored.alert for stored in reader.read() if not (following and stored.replayed))
                if as_json:
                    print_json(found)
                elif not show_alerts(engine.view, found) and not follow:
                    say("No alerts so far.")
                away = False
            except Unavailable as error:
                if not following:
                    raise
                if not away:
                    say(f"{error} Waiting for it.")
                away = True
            if not follow:
                return
            following = True
            time.sleep(POLL_SECONDS)


@rejected.callback()
def list_rejected(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the records that were rejected, or send them again."""
    if context.invoked_subcommand:
        return
    from agents.alerts.tables import REJECTED
    from newsloom.connection import connect

    with connect() as engine:
        records = [record for _, record in engine.view.rows(REJECTED)]
    if as_json:
        print_json(records)
    elif not records:
        say("No record has been rejected.")
    else:
        rows = [
            (r.id, r.agent, r.sender or f"{r.topic}:{r.partition}:{r.offset}", r.reason, _start(r.bytes))
            for r in records
        ]
        show(table(["Id", "Agent", "From", "Reason", "It begins"], rows))


@rejected.command()
def resend(
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID...", show_default=False)] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every rejected record.")] = False,
) -> None:
    """Send rejected records to their agent again, unchanged. To change one first, publish it."""
    from agents.alerts.tables import REJECTED
    from newsloom.connection import connect
    from newsloom.resending import resend_rejected

    if bool(ids) == everything:
        raise typer.BadParameter("Give ids, or --all.")
    with connect() as engine:
        records = engine.view.many(REJECTED, ids or engine.view.keys(REJECTED))
        if missing := set(ids or ()) - records.keys():
            raise UserError(f"No rejected record has the id {min(missing)}. See `newsloom rejected`.")
        sent, skipped = resend_rejected(engine, list(records.values()))
    for reason in skipped:
        say(reason)
    say(f"{sent:,} sent again. Any that fail again are listed under a new id.")
    if skipped and not sent:
        raise typer.Exit(1)


def _mention_unknown(view: "View", story: str | None, watch: str | None) -> None:
    """No error, since either may be yet to come, or have gone and left its alerts."""
    from newsloom.views import stories, watches

    if story and not stories.story(view, story):
        say(f"There is no story {story!r} now. `newsloom stories` lists their ids.")
    if watch and not watches.watch(view, watch):
        say(f"There is no watch {watch!r} now. `newsloom watch list` shows their ids.")


def _start(data: bytes) -> str:
    return " ".join(data[:60].decode(errors="replace").split())
