"""`feeds`: the list of feeds that the running service polls."""

import sys
from typing import Annotated

import typer

from newsloom.cli.commands import action, opened
from newsloom.cli.terminal import JsonOption, print_json, say, show, table
from newsloom.client import Client
from newsloom.feeds.addresses import MASK

feeds = typer.Typer(help="The feeds that the running service polls.", no_args_is_help=True)
action(feeds, Client.add_feeds, "add", "Feeds added: {:,}. `newsloom feeds list` shows how their polls go.")
action(feeds, Client.remove_feeds, "remove", "Feeds removed: {:,}.")


@feeds.command("list")
def list_feeds(
    opml: Annotated[bool, typer.Option("--opml", help="Print OPML, without credentials.")] = False,
    json: JsonOption = False,
) -> None:
    """List the feeds and their health."""
    from newsloom.readers.opml import write_opml

    if opml and json:
        raise typer.BadParameter("choose either --opml or --json.")
    with opened() as client:
        rows = client.feeds()
    if opml:
        sys.stdout.buffer.write(write_opml((row.title, row.url) for row in rows))
        if masked := sum(MASK in row.url for row in rows):
            say(f"URLs with a secret hidden as {MASK}: {masked:,}. Put it back before you import them.")
    elif json:
        print_json(rows)
    elif rows:
        cells = ((r.state, r.title, r.url, r.sent, r.last_success, r.last_error) for r in rows)
        show(table(["State", "Title", "URL", "Sent", "Last success", "Error"], cells))
    else:
        say("There are no feeds. Add one with `newsloom feeds add URL`.")
