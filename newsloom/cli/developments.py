"""`developments`, `development`, `unread` and `mark-read`."""

import typer
from rich.console import Group, RenderableType
from rich.padding import Padding

from agents.core.identity import DocRef
from agents.developments.queries import Development, Report
from newsloom.cli.commands import action, command
from newsloom.cli.terminal import plain, table
from newsloom.client import Client
from newsloom.client.front_page import Card
from newsloom.queries.stories import StoryDetails
from newsloom.wording import ALONE, counted, language_remark, minute

commands = typer.Typer()

LISTED = 20
_NONE = "No development matches, or there are none yet. Send some news with `newsloom publish`."


@command(commands, Client.developments, empty=_NONE, shown=LISTED)
def developments(rows: list[Development], limit: int) -> list[RenderableType]:
    """List what happened, the most important first. By default 20, or all with --json.

    A development counts at the time of its first report. The period includes --since and excludes --until.
    """
    more = [plain("There may be more: see --limit.", "dim")] if len(rows) == limit else []
    return [*map(_development, rows), *more]


@command(commands, Client.development)
def development(row: Development) -> list[RenderableType]:
    reports = [
        Group(
            plain(f"{minute(report.at)}  {report.source}{_kind(report)}: {report.title}"),
            plain(f"  {report.url or f'id {report.id}'}", "dim"),
        )
        for report in row.reports
    ]
    parts = [_development(row), Group(plain("Reports (UTC)", "bold"), *reports)]
    comments = [(comment.source, comment.id) for comment in row.comments]
    return [*parts, table(("Source", "Id"), comments, "Comment")] if comments else parts


def _kind(report: Report) -> str:
    return " (reprint)" if report.duplicate else " (translation)" * report.translation


@command(commands, Client.unread, empty="You are up to date.", shown=LISTED)
def unread(rows: list[Card], limit: int) -> list[RenderableType]:
    """List what the front page shows: the latest developments that nobody has marked as read."""
    return developments([*rows], limit)


action(commands, Client.mark_read, done="Developments marked: {}.")


def story_sections(story: StoryDetails) -> list[RenderableType]:
    cells = [(row.id, minute(row.at), row.importance, row.voices, row.title) for row in story.developments]
    columns = ("Id", "First report (UTC)", "Importance", "Voices", "Title")
    note = f"For all of them, run: newsloom developments --story {story.id}"
    return [table(columns, cells, "Main developments", note)] if cells else []


def _development(row: Development) -> RenderableType:
    reported = ALONE if row.stands_alone else counted(row.voices, "independent source")
    watches = "".join(f"  watch {watch}" for watch in row.watches)
    lines = [plain(" ".join(row.text.split()))] if row.text != row.title else []
    url = next(report.url for report in row.reports if DocRef(report.source, report.id) == row.text_from)
    credit = row.text_from.source, reported, language_remark(row.lang, row.only_in), url
    lines.append(plain("– " + " · ".join(filter(None, credit)), "dim"))
    return Group(
        plain(
            f"{minute(row.at)}  importance {row.importance:.2f}  id {row.id}  story {row.story}{watches}",
            "dim",
        ),
        plain(row.title, "bold"),
        Padding(Group(*lines), (0, 0, 0, 2), expand=False),
    )
