"""Overruling the service. Each command sends a correction, and waits until it applies."""

import difflib
import sys
from collections import Counter
from typing import Annotated

import typer
from rich.console import RenderableType

from agents.alerts.queries import ActiveMute
from agents.core.identity import REFERENCE_SOURCE, DocRef
from agents.core.state import DOCUMENTS
from agents.depth.queries import count_references
from newsloom.cli.commands import action, command, opened
from newsloom.cli.terminal import say, table
from newsloom.client import Client
from newsloom.queries.corrections import PastCorrection
from stream.errors import UserError

commands = typer.Typer()
correct = typer.Typer(help="Correct stories, entities, edges and publishers.", no_args_is_help=True)
commands.add_typer(correct, name="correct")

action(correct, Client.move, done="It is now in story {}.")
action(correct, Client.merge)
action(correct, Client.rename)
action(correct, Client.merge_entity)
action(correct, Client.split_entity)
action(correct, Client.hide_entity)
action(correct, Client.rename_entity)
action(correct, Client.set_entity_type)
action(correct, Client.reject_edge)
action(correct, Client.reject_evidence)
action(correct, Client.undo, done="Undone: {}.")
action(correct, Client.publisher)
action(commands, Client.mute, span=typer.Option("--for", metavar="SPAN"))
action(commands, Client.unmute)


@correct.command()
def load_actors(file: Annotated[str, typer.Argument(metavar="FILE", help="CSV, .xlsx or .ods.")]) -> None:
    """Load a spreadsheet of actors, with the columns name, type and aliases."""
    with opened() as client:
        say(f"Actors loaded: {client.load_actors(file):,}.")


@command(commands, Client.corrections, empty="Nothing has been corrected.", shown=30)
def corrections(rows: list[PastCorrection]) -> RenderableType:
    cells = [(row.id, row.at, row.summary, row.status, "yes" if row.undo else "no") for row in rows]
    return table(["Id", "When", "Correction", "Status", "Can be undone"], cells)


@command(commands, Client.mutes, empty="Nothing is muted.")
def mutes(rows: list[ActiveMute]) -> RenderableType:
    return table(["What", "Name", "Until"], [(row.what, row.name, row.until) for row in rows])


@commands.command()
def forget(
    source: Annotated[str, typer.Option(metavar="NAME")],
    id: Annotated[str | None, typer.Option("--id", metavar="ID", show_default="all it has sent")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a document, or all of a source's, with their reprints. This cannot be undone."""
    with opened() as client:
        sources = Counter[str]()
        if source == REFERENCE_SOURCE:
            what, count = "References", count_references(client.state, id)
        elif id is not None:
            what, count = "Retained documents", len(client.state.documents([DocRef(source, id).key]))
        else:  # only the keys tell how much is at stake, and whether the name is mistyped
            sources.update(DocRef.from_key(key).source for key in client.state.view.keys(DOCUMENTS))
            what, count = "Retained documents", sources[source]
        if id is None and not yes and sys.stdin.isatty():
            question = f"Forget this source's {count:,} documents, and others' copies of them?"
            typer.confirm(question, abort=True, err=True)
        client.forget(source, id)
    say(f"{what} forgotten: {count:,}.")
    if not count and id is not None and source != REFERENCE_SOURCE:
        say("No retained document has that source and id. If one should, find it with `newsloom search`.")
    names = {name.casefold(): name for name in sources}
    if not count and (close := difflib.get_close_matches(source.casefold(), names, 1)):
        raise UserError(f"No retained document has the source {source}. Did you mean {names[close[0]]}?")
