"""`publish`: files, folders and feeds to the input topics."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.feeds import FullTextOption, feeds
from newsloom.cli.terminal import JsonOption, plain, print_json, progress, say

if TYPE_CHECKING:
    from agents.records.corrections import AddFeed
    from newsloom.readers.records import Checked, Defaults
    from newsloom.readers.tally import Tally
    from newsloom.settings import Settings

commands = typer.Typer()
commands.add_typer(feeds, name="feeds")
REASONS_SHOWN = 10


class Kind(StrEnum):
    article = "article"
    tweet = "tweet"
    reference = "reference"
    watch = "watch"
    feedback = "feedback"
    correction = "correction"


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"


KindOption = Annotated[Kind, typer.Option(help="The kind of the records that name none.")]
CorpusOption = Annotated[
    list[str] | None,
    typer.Option(metavar="INPUT", help="Articles to use in place of the running service's. May be repeated."),
]
DatesOption = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")]


@commands.command()
def publish(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Files, folders, feed URLs, OPML files or -.")
    ],
    follow: Annotated[bool, typer.Option("--follow", help="Keep polling the feeds, until Ctrl-C.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the records and send nothing.")] = False,
    backfill: Annotated[bool, typer.Option("--backfill", help="Old news: raise no alerts.")] = False,
    full_text: FullTextOption = False,
    kind: KindOption = Kind.article,
    dates: DatesOption = None,
    json: JsonOption = False,
) -> None:
    """Send files, folders or feeds to the running service."""
    from newsloom.readers.inputs import File, find_sources, read_sources
    from newsloom.readers.records import Defaults
    from newsloom.readers.tally import Tally
    from newsloom.settings import load_settings

    sources, settings = find_sources(inputs, full_text=full_text), load_settings()
    if follow and not sources.feeds and "-" not in inputs:
        raise typer.BadParameter("it follows feeds, so name a URL or an OPML file.", param_hint="--follow")
    defaults, tally, failures = Defaults(kind, dates, backfill), Tally(), []

    def failed(error: Exception) -> None:
        failures.append(error)
        say(str(error))

    with ExitStack() as stack:
        advance = stack.enter_context(progress("Publishing")) if not (dry_run or follow) else None
        deliver = _printer(json) if dry_run else _sender(stack, settings)

        def send(records: Iterable["Checked"]) -> None:
            deliver(_counted(records, tally, advance, keep_rejected=not dry_run))

        once = [item for item in sources.items if isinstance(item, File) or not follow]
        send(read_sources(replace(sources, items=once), defaults, say, failed))
        if follow and sources.feeds:
            _follow(sources.feeds, settings, defaults, send)
    _summarise(tally, dry_run)
    if json and not dry_run:
        print_json([{"accepted": tally.kinds.total(), "rejected": tally.rejected, "undated": tally.undated}])
    if failures or (tally.rejected and not tally.kinds):
        raise typer.Exit(1)


def _sender(stack: ExitStack, settings: "Settings") -> Callable[[Iterable["Checked"]], None]:
    from newsloom.connection import connect

    engine = stack.enter_context(connect(settings))
    return lambda records: engine.send(record.input for record in records)


def _printer(json: bool) -> Callable[[Iterable["Checked"]], None]:
    from newsloom.readers.tally import input_rows

    def print_records(records: Iterable["Checked"]) -> None:
        for row in (row for record in records for row in input_rows(record)):
            if json:
                print_json([row])
                continue
            about = [row.get(name) for name in ("published_at", "source", "subject", "action", "id")]
            words = " ".join(str(row.get("title") or row.get("text") or row.get("query") or "")[:80].split())
            line = "  ".join(map(str, filter(None, [row["kind"], *about, words])))
            typer.echo(plain(line).plain.encode())

    return print_records


def _counted(
    records: Iterable["Checked"],
    tally: "Tally",
    advance: Callable[[int], None] | None,
    *,
    keep_rejected: bool,
) -> Iterator["Checked"]:
    for record in records:
        reason = tally.add(record)
        if reason and tally.rejected <= REASONS_SHOWN:
            say(f"Rejected {record.input.sender}: {reason}.")
        if advance:
            advance(1)
        if keep_rejected or not reason:
            yield record


def _follow(
    followed: list["AddFeed"],
    settings: "Settings",
    defaults: "Defaults",
    send: Callable[[list["Checked"]], None],
) -> None:
    from newsloom.feeds.service import Follower
    from newsloom.feeds.state import FeedStates

    def send_new(records: list["Checked"]) -> None:
        send(records)
        say(f"{len(records):,} new from {records[0].input.sender}")

    follower = Follower(settings, FeedStates({}, {}), send_new, say, defaults)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say(f"Polling every {settings.feed_poll_seconds:g} seconds. Ctrl-C stops.")
    with suppress(KeyboardInterrupt):
        while True:
            follower.step(followed)


def _summarise(tally: "Tally", dry_run: bool) -> None:
    where = "" if dry_run or not tally.rejected else " (`newsloom rejected` lists them)"
    say(f"{'Would send' if dry_run else 'Sent'} {tally.in_words()}; {tally.rejected:,} rejected{where}.")
    if tally.undated:
        say(f"{tally.undated:,} had no date, or an unreadable, zero or future one: their arrival is used.")
