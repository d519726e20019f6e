"""`watch add`, `list`, `show` and `remove`."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from newsloom.cli.summary_text import summary_sections
from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, table
from newsloom.cli.times import parse_time
from stream.errors import Rejection, UserError

if TYPE_CHECKING:
    from stream.view import View

watch = typer.Typer(help="Standing queries, followed across stories.", no_args_is_help=True)

WatchId = Annotated[str, typer.Argument(metavar="ID", help="As `newsloom watch list` shows it.")]
PREVIEWED = 20
_ID_CHARACTERS = 40


@watch.command()
def add(
    words: Annotated[
        list[str],
        typer.Argument(metavar="QUERY", help='Words, "phrases", AND, OR, NOT, parentheses and source:NAME.'),
    ],
    watch_id: Annotated[
        str | None,
        typer.Option("--id", help="Its name, by default from the query. Naming a watch replaces it."),
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show the retained articles that it matches, and add nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Follow the articles that match a query, from now on."""
    from agents.intake.instructions import watch_of
    from agents.topics import WATCHES
    from agents.watches.query import check_query
    from newsloom.connection import apply, connect
    from newsloom.views import watches

    query = " ".join(words).strip()
    try:
        check_query(query)
        record = watch_of({"id": _slug(query) if watch_id is None else watch_id, "query": query})
    except Rejection as rejection:
        raise typer.BadParameter(f"{rejection}.") from None
    with connect() as engine:
        if preview:
            _preview(engine.view, query, as_json)
            return
        existing = watches.watch(engine.view, record.id)
        if existing and existing["query"] != query and watch_id is None:
            raise UserError(
                f"The watch {record.id} already follows {existing['query']!r}. Give this one another name "
                f"with --id, or replace that one with --id {record.id}."
            )
        apply(engine, [record], WATCHES.name)
    if as_json:
        print_json([record])
    say(f"Watching. Its alerts: newsloom alerts --watch {record.id} --follow")


@watch.command("list")
def list_watches(as_json: JsonOption = False) -> None:
    """List the watches."""
    from newsloom.connection import connect
    from newsloom.views import watches

    with connect() as engine:
        rows = watches.watches(engine.view)
    if as_json:
        print_json(rows)
    elif rows:
        cells = ((row["id"], row["articles"], row["last_at"], row["query"]) for row in rows)
        show(table(("Watch", "Articles", "Latest", "Query"), cells))
    else:
        say('There are no watches. Add one with `newsloom watch add "port strike"`.')


@watch.command("show")
def show_watch(
    watch_id: WatchId,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Add what changed since a time, or an age such as 24h.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a watch's running summary."""
    from newsloom.connection import connect
    from newsloom.views import novelty

    start = None if since is None else parse_time(since)
    with connect() as engine:
        row = _existing(engine.view, watch_id)
        if start is not None:
            row["since"] = novelty.watch_changes_since(engine.view, watch_id, start)
    if as_json:
        print_json([row])
    else:
        matched = f"\nArticles matched: {row['articles']:,}"
        show(plain(row["query"], "bold") + plain(matched, "not bold"), *summary_sections(row))


@watch.command()
def remove(watch_id: WatchId) -> None:
    """Stop a watch, and drop its summary. Its past alerts stay."""
    from agents.records.inputs import Watch
    from agents.topics import WATCHES
    from newsloom.connection import apply, connect

    with connect() as engine:
        _existing(engine.view, watch_id)
        apply(engine, [Watch(id=watch_id, query=None)], WATCHES.name)
    say(f"Removed the watch {watch_id}.")


def _existing(view: "View", watch_id: str) -> dict[str, Any]:
    from newsloom.views import watches

    if not (row := watches.watch(view, watch_id)):
        raise UserError(f"There is no watch {watch_id!r}. `newsloom watch list` shows their ids.")
    return row


def _slug(query: str) -> str:
    return "-".join(re.findall(r"\w+", query.lower()))[:_ID_CHARACTERS].rstrip("-")


def _preview(view: "View", query: str, as_json: bool) -> None:
    from agents.intake.parsing import parse_phrase
    from agents.watches.query import compile_query
    from newsloom.settings import load_settings
    from newsloom.views import watches

    compiled = compile_query("preview", query, lambda text: parse_phrase(text, load_settings()))
    rows = sorted(watches.preview(view, compiled), key=lambda row: row["published_at"], reverse=True)
    if as_json:
        print_json(rows)
    elif rows:
        cells = (
            (row["published_at"][:10], row["source"], row["story"], row["title"]) for row in rows[:PREVIEWED]
        )
        note = f"The latest {PREVIEWED}; --json lists all." if len(rows) > PREVIEWED else None
        show(table(("Published", "Source", "Story", "Title"), cells, note=note))
    say(f"It would have matched {len(rows):,} of the retained articles. Nothing was added.")
