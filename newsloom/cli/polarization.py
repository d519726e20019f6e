"""`graph` and its queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import RenderableType

from newsloom.cli import graph_pages as pages
from newsloom.cli.evaluate import evaluate
from newsloom.cli.ranking import ranking
from newsloom.cli.terminal import JsonOption, print_json, say, show
from stream.errors import UserError

if TYPE_CHECKING:
    from stream.view import View

commands = typer.Typer()
graph = typer.Typer()
commands.add_typer(graph, name="graph")
evaluate.command()(ranking)

Limit = Annotated[int, typer.Option(min=1, help="How many to show.")]
EntityName = Annotated[str, typer.Argument(help="An entity's name, surname or id.")]


@contextmanager
def _live() -> Iterator["View"]:
    from newsloom.connection import connect

    with connect() as engine:
        yield engine.view


@graph.callback(invoke_without_command=True)
def overview(context: typer.Context, limit: Limit = 5, as_json: JsonOption = False) -> None:
    """Show who is against whom: the camps, and the topics that divide them.

    With --json, print the whole graph as one object.
    """
    if context.invoked_subcommand:
        if as_json:
            raise typer.BadParameter(f"put it after `{context.invoked_subcommand}`.", param_hint="--json")
        return
    from newsloom.views import polarization

    with _live() as view:
        if as_json:
            print_json([polarization.graph(view)])
        else:
            show(*pages.overview(polarization.overview(view, limit)))


@graph.command()
def dipole(
    number: Annotated[int, typer.Argument(min=1, help="Its number in `newsloom graph`.")] = 1,
    limit: Limit = 10,
    as_json: JsonOption = False,
) -> None:
    """Show one dipole's topics, with each side's stance and quotes."""
    from newsloom.views import polarization

    with _live() as view:
        found = polarization.dipoles(view, number)
    if len(found) < number:
        raise UserError(f"There is no dipole {number}: the graph has {len(found)}. See `newsloom graph`.")
    print_json(found[-1:]) if as_json else show(*pages.dipole(found[-1], limit))


@graph.command()
def entities(
    words: Annotated[str, typer.Argument(help="Part of a name.")] = "",
    limit: Limit = 30,
    as_json: JsonOption = False,
) -> None:
    """List the most mentioned entities."""
    from newsloom.views import camps

    with _live() as view:
        rows = camps.entities(view, words, limit)
    print_json(rows) if as_json else show(pages.entities(rows))


@graph.command()
def entity(name: EntityName, limit: Limit = 15, as_json: JsonOption = False) -> None:
    """Show an entity's allies, opponents and stances."""
    from newsloom.views import camps

    with _live() as view:
        found = camps.entity(view, name, limit)
    print_json([found]) if as_json else show(*pages.entity(found))


@graph.command()
def edge(a: EntityName, b: EntityName, as_json: JsonOption = False) -> None:
    """Show the evidence for the edge between two entities."""
    from newsloom.views import camps

    with _live() as view:
        found = camps.edge(view, a, b)
    print_json([found]) if as_json else show(*pages.edge(found))


@graph.command()
def topic(
    name: Annotated[str, typer.Argument(help="Words of the topic, or its id.")], as_json: JsonOption = False
) -> None:
    """Show a topic's polarization over time."""
    from newsloom.views import camps

    with _live() as view:
        found = camps.topic(view, name)
    print_json([found]) if as_json else show(*pages.topic(found))


@graph.command()
def story(story_id: Annotated[str, typer.Argument(metavar="ID")], as_json: JsonOption = False) -> None:
    """Show the camps within one story."""
    from newsloom.views import camps, stories

    with _live() as view:
        if not (known := stories.story(view, story_id)):
            raise UserError(f"There is no story {story_id!r}. `newsloom stories` lists them.")
        found = camps.story_camps(view, known["id"])
    if as_json:
        print_json([found])
    else:
        show(*pages.story(found, 20) or ["No attitude between two entities was found in this story."])


@graph.command()
def sources(
    first: Annotated[list[str], typer.Option("--a", "-a", help="A source in the first group. Repeat it.")],
    second: Annotated[list[str], typer.Option("--b", "-b", help="A source in the second group. Repeat it.")],
    limit: Limit = 20,
    as_json: JsonOption = False,
) -> None:
    """Rank topics by how two groups of sources differ on them."""
    from newsloom.views import camps

    with _live() as view:
        rows = camps.source_topics(view, first, second, limit)
    print_json(rows) if as_json else show(pages.source_topics(rows))


@graph.command()
def export(
    out: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .graphml or .gexf.", dir_okay=False)],
    saved: Annotated[
        Path | None,
        typer.Option(
            "--from", help="A graph.json from `analyze`, in place of the live graph.", dir_okay=False
        ),
    ] = None,
) -> None:
    """Write the graph as GraphML or GEXF."""
    from newsloom import graph_files
    from newsloom.views import polarization

    write = {".graphml": graph_files.graphml, ".gexf": graph_files.gexf}.get(out.suffix.lower())
    if not write:
        raise typer.BadParameter("its name must end in .graphml or .gexf.", param_hint="FILE")
    if saved:
        found = graph_files.read_graph(saved)
    else:
        with _live() as view:
            found = polarization.graph(view)
    out.write_bytes(write(found))
    say(f"Wrote {len(found['edges']):,} edges to {out}.")


def story_sections(story: dict[str, Any]) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    return pages.story(story["camps"], 5)
