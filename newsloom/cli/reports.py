"""`report` and `mentions`, the source list, and who covers a story."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import RenderableType

from agents.core.sources import SourceAttributes
from newsloom.cli.commands import command, opened
from newsloom.cli.credibility import sources
from newsloom.cli.terminal import plain, print_json, say, show, table
from newsloom.client import Client
from newsloom.queries.stories import StoryDetails
from newsloom.report.blind_spots import StoryGroup
from newsloom.report.formats import ReportFormat, as_csv, as_html, as_text, mentions_csv
from newsloom.report.results import CoverageReport, Mention
from newsloom.report.source_list import write_source_list
from newsloom.report.wording import UNLISTED
from newsloom.wording import counted

commands = typer.Typer()

LISTED_MENTIONS, NAMED_UNSEEN = 30, 8
NO_BLIND_SPOT = "No group ignores a story by more than chance and its size explain."


def _explain_empty(found: CoverageReport, matching: str | None, **given: Any) -> None:
    if not matching and not any(each.current.documents or each.previous.documents for each in found.watches):
        say("A watch counts from when it is added. To count earlier news, add it again with --archive.")


@command(
    commands,
    Client.report,
    remark=_explain_empty,
    implied=lambda format, **given: {"mentions": True} if format == "html" else {},
    watches=typer.Argument(metavar="WATCH..."),
)
def report(
    found: CoverageReport, format: Annotated[ReportFormat, typer.Option(case_sensitive=False)] = "text"
) -> list[RenderableType]:
    """Report on the coverage of each watch: volume, share of voice, tone, developments, sources and quotes.

    The period includes --since and excludes --until. By default it is the last 30 days. For a page with
    charts, use --format html > report.html.
    """
    if format == "text":
        print(plain(as_text(found)).plain)  # as it is, since the terminal's layout would wrap it
    else:
        _write(as_csv(found) if format == "csv" else as_html(found).encode())
    return []


@command(commands, Client.mentions, empty="No document of the period matches. --since chooses another.")
def mentions(
    rows: list[Mention],
    limit: int | None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> list[RenderableType]:
    """List the documents behind a report's figures. By default the latest 30, or all as CSV or JSON."""
    if csv:
        _write(mentions_csv(rows))
        return []
    shown = rows[: limit or LISTED_MENTIONS]
    cells = ((r.date, r.source, r.id, r.kind, r.prominence, r.tone, r.title) for r in shown)
    note = f"The latest {len(shown)} of {len(rows):,}: see --limit." if len(shown) < len(rows) else None
    return [table(("Date", "Source", "Id", "Kind", "Prominence", "Tone", "Title"), cells, note=note)]


@sources.command()
def load(
    file: Annotated[str, typer.Argument(help="A CSV, .xlsx or .ods file.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the sources that it does not list.")
    ] = False,
) -> None:
    """Load what you know of your sources: a column `source`, and any others, such as `owner`."""
    with opened() as client:
        done = client.load_sources(file, replace=replace)
    removed = f" Dropped {done.removed:,} others." if done.removed else ""
    say(f"Loaded {counted(done.sources, 'source')}, with the columns {', '.join(done.columns)}.{removed}")
    if unseen := done.unseen:
        more = f" and {len(unseen) - NAMED_UNSEEN:,} more" if unseen[NAMED_UNSEEN:] else ""
        say(f"No article has come under these names so far: {', '.join(unseen[:NAMED_UNSEEN])}{more}.")


@command(sources, Client.source_list, "list", empty="There is no source list. See `newsloom sources load`.")
def source_list(
    rows: list[SourceAttributes],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as .csv or .xlsx.")] = None,
) -> list[RenderableType]:
    if out:
        out.write_bytes(write_source_list(rows, "xlsx" if out.suffix.lower() == ".xlsx" else "csv"))
        say(f"Saved {counted(len(rows), 'source')}.")
        return []
    columns = list(dict.fromkeys(column for row in rows for column in row.attributes))
    return [table(["source", *columns], ([r.source, *map(r.attributes.get, columns)] for r in rows))]


def instead_of_stories(client: Client, blind_spots: str | None, as_json: bool, **given: Any) -> bool:
    """Answers `stories --blind-spots COLUMN`."""
    if blind_spots is None:
        return False
    rows = client.blind_spots(
        blind_spots, since=given["since"], min_articles=given["min_articles"], limit=given["limit"]
    )
    if not rows:
        say(NO_BLIND_SPOT)
    elif as_json:
        print_json(rows)
    else:
        cells = (
            (r.id, r.ignored_by, f"{r.voices} of {r.expected}", _voices(r.groups), r.title) for r in rows
        )
        note = (
            "Voices: how many of that group covered it, of the number that its size would lead one to expect."
        )
        show(table(("Story", "Ignored by", "Voices", "Covered by", "Title"), cells, note=note))
    return True


def story_sections(story: StoryDetails) -> list[RenderableType]:
    rows = [(each.column, _voices(each.groups)) for each in story.breakdowns if each.groups]
    return [table(("Column", "Voices"), rows, "Who covers it")] if rows else []


def _voices(groups: list[StoryGroup]) -> str:
    return ", ".join(f"{row.group or UNLISTED.lower()} {row.voices}" for row in groups)


def _write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
