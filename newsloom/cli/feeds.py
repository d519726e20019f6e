"""`feeds`: the list of feeds that the running service polls."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from newsloom.cli.terminal import JsonOption, print_json, say, show, table

feeds = typer.Typer(help="The feeds that the running service polls.", no_args_is_help=True)
FullTextOption = Annotated[
    bool, typer.Option("--full-text", help="Fetch the article behind a feed's teaser.")
]


@feeds.command()
def add(
    names: Annotated[list[str], typer.Argument(metavar="URL_OR_OPML...", help="Feed URLs or OPML files.")],
    title: Annotated[str, typer.Option(help="A name to list it by, in place of the feed's own.")] = "",
    full_text: FullTextOption = False,
) -> None:
    """Add feeds. Adding one again changes its options."""
    from agents.records.corrections import AddFeed
    from newsloom.connection import apply, connect
    from newsloom.feeds.addresses import feed_url, is_url
    from newsloom.readers.opml import read_opml

    added = []
    for name in names:
        if not is_url(name) and Path(name).exists():
            added += read_opml(Path(name), full_text=full_text)
        else:
            added.append(AddFeed(feed_url(name), title, full_text))
    with connect() as engine:
        apply(engine, added)
    say(f"Feeds added: {len(added):,}. `newsloom feeds list` shows how their polls go.")


@feeds.command("list")
def list_feeds(
    opml: Annotated[bool, typer.Option("--opml", help="Print OPML, without credentials.")] = False,
    json: JsonOption = False,
) -> None:
    """List the feeds and their health."""
    from newsloom.connection import connect
    from newsloom.feeds.addresses import MASK
    from newsloom.readers.opml import write_opml
    from newsloom.views import feeds as view

    if opml and json:
        raise typer.BadParameter("choose either --opml or --json.")
    with connect() as engine:
        rows = view.feeds(engine)
    if opml:
        sys.stdout.buffer.write(write_opml((row["title"], row["url"]) for row in rows))
        if masked := sum(MASK in row["url"] for row in rows):
            say(f"URLs with a secret hidden as {MASK}: {masked:,}. Put it back before you import them.")
    elif json:
        print_json(rows)
    elif rows:
        fields = ("state", "title", "url", "sent", "last_success", "last_error")
        columns = ["State", "Title", "URL", "Sent", "Last success", "Error"]
        show(table(columns, ([row[field] for field in fields] for row in rows)))
    else:
        say("There are no feeds. Add one with `newsloom feeds add URL`.")


@feeds.command()
def remove(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="As given, or as `feeds list` shows.")],
) -> None:
    """Stop polling feeds. What they have sent stays."""
    from agents.feeds.tables import FEEDS
    from agents.records.corrections import RemoveFeed
    from newsloom.connection import apply, connect
    from newsloom.feeds.addresses import redacted
    from stream.errors import UserError

    with connect() as engine:
        known = engine.view.keys(FEEDS)
        removed: list[RemoveFeed] = []
        for url in urls:
            matches = [url] if url in known else [feed for feed in known if redacted(feed) == url]
            if not matches:
                raise UserError(f"There is no feed {redacted(url)}. `newsloom feeds list` shows them all.")
            if len(matches) > 1:
                raise UserError(
                    f"{len(matches)} feeds are shown as {url}. Give the whole URL, as it was added."
                )
            removed += map(RemoveFeed, matches)
        apply(engine, removed)
    say(f"Feeds removed: {len(removed):,}.")
