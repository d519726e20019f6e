"""`feeds`: the list of feeds that the running service polls."""

import sys
from typing import Annotated

import typer

from newsloom.cli.commands import action, command, opened
from newsloom.cli.terminal import JsonOption, print_json, say, show, table
from newsloom.client import Client
from newsloom.feeds.addresses import MASK
from newsloom.queries.service import AddedFeed

feeds = typer.Typer(help="The feeds that the running service polls.", no_args_is_help=True)


def _exit_on_failure(tried: list[AddedFeed], **given: object) -> None:
    if all(feed.error for feed in tried) or not all(feed.added for feed in tried):
        for feed in tried:
            say(_in_words(feed))
        raise typer.Exit(1)


@command(feeds, Client.add_feeds, remark=_exit_on_failure)
def add(tried: list[AddedFeed]) -> list[str]:
    return [_in_words(feed) for feed in tried]


def _in_words(feed: AddedFeed) -> str:
    if not feed.added:
        return f"Did not add {feed.url}: {feed.error}."
    if feed.error:
        return f"Added {feed.url}, but it failed: {feed.error}. The service will keep trying."
    name = f"{feed.title} ({feed.url})" if feed.title else feed.url
    place = f", found on {feed.found_on}" if feed.found_on else ""
    latest = f", the latest of {feed.latest}" if feed.latest else ""
    return f"Added {name}{place}. " + (
        "It is live." if feed.entries is None else f"Entries: {feed.entries:,}{latest}."
    )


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
