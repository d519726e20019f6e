"""`watch add`, `list`, `show` and `remove`."""

from typing import Annotated

import typer
from rich.console import RenderableType

from newsloom.cli.commands import action, command, opened
from newsloom.cli.summary_text import summary_sections
from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, table
from newsloom.client import Client
from newsloom.queries.watches import WatchDetails, WatchInfo

watch = typer.Typer(help="Standing queries, followed across stories.", no_args_is_help=True)
PREVIEWED = 20


@watch.command()
def add(
    words: Annotated[
        list[str],
        typer.Argument(metavar="QUERY", help='Words, "phrases", AND, OR, NOT, parentheses and source:NAME.'),
    ],
    id: Annotated[
        str | None, typer.Option(help="Its name, by default from the query. Naming a watch replaces it.")
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show the retained articles that it matches, and add nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Follow the articles that match a query, from now on."""
    with opened() as client:
        if preview:
            return _preview(client, " ".join(words).strip(), as_json)
        added = client.add_watch(" ".join(words), id=id)
    if as_json:
        print_json([added])
    return say(f"Watching. Its alerts: newsloom alerts --watch {added.id} --follow")


@command(watch, Client.watches, "list", empty='There are no watches. Try `newsloom watch add "port strike"`.')
def list_watches(rows: list[WatchInfo]) -> RenderableType:
    cells = ((row.id, row.articles, row.last_at, row.query) for row in rows)
    return table(("Watch", "Articles", "Latest", "Query"), cells)


@command(watch, Client.watch, "show")
def show_watch(row: WatchDetails) -> list[RenderableType]:
    heading = plain(row.query, "bold") + plain(f"\nArticles matched: {row.articles:,}", "not bold")
    return [heading, *summary_sections(row)]


action(watch, Client.remove_watch, "remove", "Removed the watch.")


def _preview(client: Client, query: str, as_json: bool) -> None:
    rows = sorted(client.preview_watch(query), key=lambda row: row.published_at)[::-1]
    if as_json:
        print_json(rows)
    elif rows:
        cells = ((row.published_at[:10], row.source, row.story, row.title) for row in rows[:PREVIEWED])
        note = f"The latest {PREVIEWED}; --json lists all." if len(rows) > PREVIEWED else None
        show(table(("Published", "Source", "Story", "Title"), cells, note=note))
    say(f"It would have matched {len(rows):,} of the retained articles. Nothing was added.")
