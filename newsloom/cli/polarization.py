"""The command `graph` and its subcommands."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import RenderableType

from agents.polarization.results import StoryCamps
from newsloom import graph_files
from newsloom.cli import graph_pages as pages
from newsloom.cli.commands import command, opened
from newsloom.cli.evaluate import evaluate
from newsloom.cli.ranking import ranking
from newsloom.cli.terminal import JsonOption, print_json, say, show
from newsloom.client import Client
from newsloom.queries.stories import StoryDetails

On = Annotated[str | None, typer.Option(metavar="DATE", help="As it stood at the end of this day.")]

commands = typer.Typer()
graph = typer.Typer()
commands.add_typer(graph, name="graph")
evaluate.command()(ranking)


@graph.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    limit: pages.Shown = 5,
    on: On = None,
    as_json: JsonOption = False,
) -> None:
    """Show who is against whom: the camps, and the topics that divide them.

    With --json, print the whole graph as one object.
    """
    if context.invoked_subcommand:
        if as_json or on:
            option = "--json" if as_json else "--on"
            raise typer.BadParameter(f"put it after `{context.invoked_subcommand}`.", param_hint=option)
        return
    with opened() as client:
        if as_json:
            print_json([client.graph(on=on)])
        else:
            show(*pages.overview(client.graph_overview(limit=limit, on=on)))


command(graph, Client.graph_dipole)(pages.dipole)
command(graph, Client.graph_entities, limit=30)(pages.entities)
command(graph, Client.graph_entity)(pages.entity)
command(graph, Client.graph_edge)(pages.edge)
command(graph, Client.graph_history)(pages.history)
command(graph, Client.graph_changes)(pages.changes)
command(graph, Client.graph_topic)(pages.topic)
command(graph, Client.graph_sources, "sources", a=typer.Option("--a", "-a"), b=typer.Option("--b", "-b"))(
    pages.source_topics
)


@command(graph, Client.graph_story)
def story(camps: StoryCamps) -> list[RenderableType]:
    return pages.story(camps, 20) or ["No attitude between two entities was found in this story."]


@graph.command()
def export(
    out: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .graphml or .gexf.", dir_okay=False)],
    saved: Annotated[
        Path | None,
        typer.Option(
            "--from", help="A graph.json from `analyze`, in place of the live graph.", dir_okay=False
        ),
    ] = None,
    on: On = None,
) -> None:
    """Write the graph as GraphML or GEXF."""
    write = graph_files.WRITERS.get(out.suffix.lower()[1:])
    if not write:
        raise typer.BadParameter("its name must end in .graphml or .gexf.", param_hint="FILE")
    if saved and on:
        raise typer.BadParameter("a graph.json has no history.", param_hint="--on")
    if saved:
        found = graph_files.read_graph(saved)
    else:
        with opened() as client:
            found = client.graph(on=on)
    out.write_bytes(write(found))
    say(f"Wrote {len(found.edges):,} edges to {out}.")


def story_sections(story: StoryDetails) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    return pages.story(story.camps, 5)
