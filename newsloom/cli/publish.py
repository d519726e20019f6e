"""`publish`: files, folders and feeds to the input topics."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from agents.core.errors import InvalidArgument
from newsloom.cli.commands import DatesOption, opened
from newsloom.cli.feeds import feeds
from newsloom.cli.terminal import JsonOption, plain, print_json, progress, say
from newsloom.client.writing import InputKind, Published
from newsloom.settings import Settings, load_settings

if TYPE_CHECKING:
    from agents.core.corrections import AddFeed
    from newsloom.readers.records import Checked, Defaults
    from newsloom.readers.tally import Tally

commands = typer.Typer()
commands.add_typer(feeds, name="feeds")

KindOption = Annotated[InputKind, typer.Option(help="The kind of the records that name none.")]
FieldOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=COLUMN", help="Name a field's column, as in text=Body. May be repeated."),
]


def chosen_fields(pairs: list[str] | None) -> dict[str, str]:
    from newsloom.readers.columns import parse_fields

    try:
        return parse_fields(pairs or ())
    except InvalidArgument as error:
        raise typer.BadParameter(str(error).replace("`field`", "it"), param_hint="--field") from None


class Failures:
    """Tells of the inputs that fail, and counts them, while the others are read."""

    count = 0

    def add(self, error: Exception) -> None:
        self.count += 1
        say(str(error))


@commands.command()
def publish(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Files, folders, feed URLs, OPML files or -.")
    ],
    follow: Annotated[bool, typer.Option("--follow", help="Keep polling the feeds, until Ctrl-C.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the records and their columns; send nothing.")
    ] = False,
    backfill: Annotated[bool, typer.Option("--backfill", help="Old news: raise no alerts.")] = False,
    full_text: Annotated[
        bool, typer.Option("--full-text", help="Fetch the article behind a teaser.")
    ] = False,
    kind: KindOption = "article",
    dates: DatesOption = None,
    field: FieldOption = None,
    json: JsonOption = False,
) -> None:
    """Send files, folders or feeds to the running service."""
    from newsloom.readers.inputs import File, find_sources, read_sources
    from newsloom.readers.records import Defaults
    from newsloom.readers.tally import Tally

    sources, settings = find_sources(inputs, full_text=full_text), load_settings()
    if follow and not sources.feeds and "-" not in inputs:
        raise typer.BadParameter("it follows feeds, so name a URL or an OPML file.", param_hint="--follow")
    defaults, tally, failures = Defaults(kind, dates, backfill, chosen_fields(field)), Tally(), Failures()
    with ExitStack() as stack:
        # A dry run prints its records, which a bar on the same terminal would garble.
        has_bar = not follow and not (dry_run and sys.stdout.isatty())
        on_bytes, on_records = stack.enter_context(_bar(sources.size)) if has_bar else (_nothing, _nothing)
        client = None if dry_run else stack.enter_context(opened())

        def send(records: Iterable["Checked"]) -> None:
            counted = tally.counting(records, say, on_records, keep_rejected=not dry_run)
            client.engine.send(record.input for record in counted) if client else _print(counted, json)

        once = [item for item in sources.items if isinstance(item, File) or not follow]
        send(
            read_sources(
                replace(sources, items=once),
                defaults,
                say,
                failures.add,
                show_columns=dry_run,
                advance=on_bytes,
            )
        )
        if follow and sources.feeds:
            _follow(sources.feeds, settings, defaults, send)
    _summarise(tally, dry_run)
    if json and not dry_run:
        print_json([Published(tally.kinds.total(), tally.rejected, tally.undated)])
    if failures.count or (tally.rejected and not tally.kinds):
        raise typer.Exit(1)


@contextmanager
def _bar(size: int | None) -> Iterator[tuple[Callable[[int], None], Callable[[int], None]]]:
    """What to call with the bytes read, and with the records. It shows the bytes if their total is known."""
    with progress("Publishing, in bytes" if size else "Publishing", size) as advance:
        yield (advance, _nothing) if size else (_nothing, advance)


def _nothing(count: int) -> None:
    pass


def _print(records: Iterable["Checked"], json: bool) -> None:
    from newsloom.readers.tally import input_rows

    for row in (row for record in records for row in input_rows(record)):
        if json:
            print_json([row])
            continue
        about = [row.get(name) for name in ("published_at", "source", "subject", "action", "id")]
        words = " ".join(str(row.get("title") or row.get("text") or row.get("query") or "")[:80].split())
        typer.echo(plain("  ".join(map(str, filter(None, [row["kind"], *about, words])))).plain.encode())


def _follow(
    followed: list["AddFeed"],
    settings: Settings,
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
