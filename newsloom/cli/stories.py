"""`stories` and `story`."""

from importlib import import_module
from typing import Annotated, Any, Literal

import typer
from rich.console import Group, RenderableType

from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, table
from newsloom.cli.times import parse_time
from stream.errors import UserError

commands = typer.Typer()

_ANALYSES = ("novelty", "chains", "credibility", "polarization", "opinion", "depth")
LISTED_STORIES, LISTED_ARTICLES, LISTED_SOURCES = 30, 15, 8


@commands.command()
def stories(
    order: Annotated[
        Literal["activity", "size"], typer.Option(help="The latest document, or the most articles, first.")
    ] = "activity",
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Only those active since a time, or an age such as 24h."),
    ] = None,
    min_articles: Annotated[int, typer.Option(min=0, help="Only those with this many articles.")] = 0,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"How many.  [default: {LISTED_STORIES}; all with --json]")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the stories."""
    from newsloom.connection import connect
    from newsloom.views import joined
    from newsloom.views import stories as views

    start = None if since is None else parse_time(since)
    most = limit or (None if as_json else LISTED_STORIES)
    with connect() as engine:
        rows = views.stories(engine.view, most, order, since=start, min_articles=min_articles)
        if as_json:
            print_json(joined.with_analyses(engine.view, rows))
        elif rows:
            show(story_table(rows, "There may be more: see --limit." if len(rows) == most else None))
        elif since or min_articles:
            say("No story matches.")
        else:
            say("There are no stories yet. Send some news with `newsloom publish`.")


@commands.command()
def story(
    story_id: Annotated[str, typer.Argument(metavar="ID", help="As `newsloom stories` lists it.")],
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Add what changed since a time, or an age such as 24h.")
    ] = None,
    articles: Annotated[int, typer.Option(min=0, help="How many of its latest articles.")] = LISTED_ARTICLES,
    as_json: JsonOption = False,
) -> None:
    """Show all that is known of one story."""
    from newsloom.connection import connect
    from newsloom.views import joined, novelty
    from newsloom.views import stories as views

    start = None if since is None else parse_time(since)
    with connect() as engine:
        row = joined.story(engine.view, story_id)
        if row is None:
            raise UserError(f"There is no story {story_id!r}. `newsloom stories` lists their ids.")
        row["latest_articles"] = views.latest_articles(engine.view, row["id"], articles)
        if start is not None:
            row["since"] = novelty.changes_since(engine.view, row["id"], start)
    if row["id"] != story_id:
        say(f"Story {story_id} was merged into {row['id']}.")
    if as_json:
        print_json([row])
        return
    sections = [
        part for name in _ANALYSES for part in import_module(f"newsloom.cli.{name}").story_sections(row)
    ]
    show(_header(row), *_articles(row), *sections)


def story_table(rows: list[dict[str, Any]], note: str | None = None) -> RenderableType:
    return table(
        ("Story", "Latest (UTC)", "Articles", "Voices", "Tweets", "Title"),
        ((r["id"], _minute(r["last_at"]), r["articles"], r["voices"], r["tweets"], r["title"]) for r in rows),
        note=note,
    )


def _header(story: dict[str, Any]) -> RenderableType:
    counts = [f"{_counted(story['articles'], 'article')} from {_counted(story['voices'], 'voice')}"]
    counts += [_counted(story[f"{noun}s"], noun) for noun in ("reprint", "tweet") if story[f"{noun}s"]]
    sources = [f"{entry['source']} ({entry['articles']})" for entry in story["sources"]]
    if len(sources) > LISTED_SOURCES:
        sources[LISTED_SOURCES:] = [f"and {len(sources) - LISTED_SOURCES} more"]
    facts = {
        "Story": story["id"],
        "When": f"{_minute(story['first_at'])} to {_minute(story['last_at'])} UTC",
        "Size": ", ".join(counts),
        "Subject": story["subject"],
        "Names": ", ".join(story["entities"]),
        "Sources": ", ".join(sources),
    }
    lines = (plain(f"{label:9}", "dim") + plain(value, "not dim") for label, value in facts.items() if value)
    return Group(plain(story["title"] or "(no title)", "bold"), *lines)


def _articles(story: dict[str, Any]) -> list[RenderableType]:
    listed, total = story["latest_articles"], story["articles"] + story["reprints"]
    rows = [
        (
            _minute(article["published_at"]),
            article["source"],
            article["id"],
            ("(reprint) " if article["duplicate_of"] else "") + article["title"],
        )
        for article in listed
    ]
    note = f"The latest {len(listed)} of {total:,}." if len(listed) < total else None
    return [table(("Published (UTC)", "Source", "Id", "Title"), rows, "Articles", note)] if rows else []


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _minute(time: str) -> str:
    """With a no-break space, which keeps it on one line of a table."""
    return f"{time[:10]}\N{NO-BREAK SPACE}{time[11:16]}"
