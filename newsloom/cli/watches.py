"""`watch add`, `list`, `show`, `remove`, `load` and `save`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import RenderableType

from agents.core.watches import AlertOn
from newsloom.cli.commands import action, command, opened
from newsloom.cli.summary_text import summary_sections
from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, table
from newsloom.client import Client
from newsloom.client.writing import ALERT_ON_HELP, ARCHIVE_HELP
from newsloom.queries.watches import WatchDetails, WatchInfo
from newsloom.search.query import QUERY_HELP

watch = typer.Typer(help="Standing queries, followed across stories.", no_args_is_help=True)
PREVIEWED = 20
ArchiveOption = Annotated[bool, typer.Option("--archive", help=ARCHIVE_HELP)]


@watch.command()
def add(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help=QUERY_HELP)],
    id: Annotated[
        str | None, typer.Option(help="Its name, by default from the query. Naming a watch replaces it.")
    ] = None,
    archive: ArchiveOption = False,
    alert_on: Annotated[AlertOn, typer.Option(help=ALERT_ON_HELP, case_sensitive=False)] = "about",
    preview: Annotated[
        bool, typer.Option("--preview", help="Show the retained documents that it matches, and add nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Follow the articles and tweets that match a query."""
    with opened() as client:
        if preview:
            return _preview(client, " ".join(words).strip(), as_json)
        added = client.add_watch(" ".join(words), id=id, archive=archive, alert_on=alert_on)
    if as_json:
        print_json([added])
    return say(f"Watching. Its alerts: newsloom alerts --watch {added.id} --follow")


@command(watch, Client.watches, "list", empty='There are no watches. Try `newsloom watch add "port strike"`.')
def list_watches(rows: list[WatchInfo]) -> RenderableType:
    cells = ((row.id, row.articles, row.about, row.tweets, row.last_at, row.query) for row in rows)
    note = "Some are still reading the archive." if any(row.reading_archive for row in rows) else None
    return table(("Watch", "Articles", "About it", "Tweets", "Latest", "Query"), cells, note=note)


@command(watch, Client.watch, "show")
def show_watch(row: WatchDetails) -> list[RenderableType]:
    counts = (
        f"\nArticles matched: {row.articles:,} ({row.about:,} about it, {row.passing:,} in passing). "
        f"Reprints: {row.reprints:,}. Tweets: {row.tweets:,}."
    ) + " It is still reading the archive." * row.reading_archive
    return [plain(row.query, "bold") + plain(counts, "not bold"), *summary_sections(row)]


action(watch, Client.remove_watch, "remove", "Removed the watch.")


@watch.command()
def load(
    file: Annotated[Path, typer.Argument(help="CSV, .xlsx or .ods, with the columns id and query.")],
    archive: ArchiveOption = False,
) -> None:
    """Add or change the watches that a spreadsheet lists. Other watches stay."""
    with opened() as client:
        loaded = client.load_watches(file, archive=archive)
    say(f"Watches added: {loaded.added:,}. Changed: {loaded.changed:,}. Unchanged: {loaded.unchanged:,}.")


@watch.command()
def save(file: Annotated[Path, typer.Argument(help="A name that ends in .csv or .xlsx.")]) -> None:
    """Write the watches to a spreadsheet, which `watch load` reads."""
    with opened() as client:
        client.save_watches(file)
    say(f"Wrote {file}.")


def _preview(client: Client, query: str, as_json: bool) -> None:
    found = client.preview_watch(query, limit=None if as_json else PREVIEWED)
    total, judged, about = (found.counts[name] for name in ("total", "judged", "about"))
    rows = sorted(found, key=lambda row: row.published_at)[::-1]
    if as_json:
        print_json(rows)
    elif rows:
        cells = ((r.published_at[:10], r.source, r.prominence, r.title or r.text) for r in rows)
        note = f"The latest {PREVIEWED}; --json lists all." if total > len(rows) else None
        show(table(("Published", "Source", "Prominence", "Title"), cells, note=note))
    among = "them" if judged == total else f"the latest {judged:,}"
    say(
        f"It would have matched {total:,} of the retained documents, {about:,} of {among} about its subject. "
        "Nothing was added."
    )
