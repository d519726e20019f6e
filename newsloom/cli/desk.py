"""`search` and `digest`: looking things up."""

import re
from contextlib import closing
from enum import StrEnum
from typing import Annotated, Any

import typer
from rich.console import Group

from newsloom.cli.terminal import JsonOption, marked, plain, print_json, progress, say, show
from newsloom.cli.times import parse_time

commands = typer.Typer()
Kind = StrEnum("Kind", "article tweet")
Format = StrEnum("Format", "text markdown html")


@commands.command()
def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUERY", help='Words, "phrases", prefix*, AND, OR, NOT and brackets.'),
    ] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Names this person, body or place.")
    ] = None,
    source: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    lang: Annotated[str | None, typer.Option(metavar="CODE")] = None,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False)] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="A date, a time or an age.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="A date counts in whole.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 20,
    as_json: JsonOption = False,
) -> None:
    """Find retained articles and tweets."""
    from newsloom.connection import connect
    from newsloom.search.hits import hits, index_path
    from newsloom.search.index import SearchIndex
    from newsloom.search.query import Search, expression
    from newsloom.settings import load_settings

    whole_day = 86_400 if until and re.fullmatch(r"\d{4}\W?\d\d\W?\d\d", until.strip()) else 0
    wanted = Search(
        words=" ".join(query or ()),
        entity=entity,
        source=source,
        lang=lang,
        kind=kind,
        since=parse_time(since) if since else None,
        until=parse_time(until) + whole_day if until else None,
        limit=limit,
    )
    expression(wanted)  # a bad query is refused before any indexing
    settings = load_settings()
    with connect(settings) as engine, closing(SearchIndex(engine, index_path(settings))) as index:
        with progress("Indexing") as advance:
            index.refresh(advance)
        found = hits(index, engine.view, wanted)
    if as_json:
        print_json(found)
    elif found:
        show(*map(_hit, found))
    else:
        say("Nothing found.")


@commands.command()
def digest(
    since: Annotated[str, typer.Option(metavar="TIME", help="An age, a date or a time.")] = "24h",
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.text,
    limit: Annotated[int, typer.Option(min=1, max=100, help="Stories to include.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Print the briefing: what changed in the watches, the top stories and the camps."""
    from newsloom.connection import connect
    from newsloom.digest import formats
    from newsloom.digest.briefing import briefing

    start = parse_time(since)
    with connect() as engine:
        found = briefing(engine.view, start, limit)
    if as_json:
        print_json([found])
    else:
        write = {"text": formats.as_text, "markdown": formats.as_markdown, "html": formats.as_html}[format]
        print(plain(write(found)).plain)


def _hit(hit: dict[str, Any]) -> Group:
    facts = [hit["published_at"], hit["source"], f"id {hit['id']}", f"story {hit['story']}", hit["url"]]
    facts.append(hit["duplicate_of"] and f"a copy of {hit['duplicate_of'].source}")
    return Group(
        plain(hit["title"] or hit["kind"].capitalize(), "bold"),
        marked(hit["text"], hit["marks"]),
        plain(" · ".join(filter(None, facts)), "dim"),
    )
