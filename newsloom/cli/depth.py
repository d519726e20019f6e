"""`findings`, and depth's part of `story`."""

from typing import Annotated

import typer
from rich.console import RenderableType

from agents.depth.queries import Confirmation, Finding, QuotedTweet
from newsloom.cli.commands import command
from newsloom.cli.terminal import plain, table
from newsloom.client import Client
from newsloom.queries.stories import StoryDetails

commands = typer.Typer()
SHOWN_IN_STORY = 10
_NONE = "No findings. They need a subject's reference: publish one, or set NEWSLOOM_WIKIPEDIA=true."


def story_sections(story: StoryDetails) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    return [findings(story.findings, SHOWN_IN_STORY)] if story.findings else []


@command(commands, Client.findings, empty=_NONE)
def findings(rows: list[Finding], limit: Annotated[int, typer.Option(min=1)] = 30) -> RenderableType:
    cells = []
    for row in rows[:limit]:
        said = plain(" ".join(row.text.split()))
        remarks: list[tuple[str, QuotedTweet | Confirmation]] = [
            ("Disputed by", dispute) for dispute in row.disputes[:1]
        ]
        remarks += [("Contradicted in", row.contradicted_by)] if row.contradicted_by else []
        remarks += [("Also in", row.confirmed_by)] if row.confirmed_by else []
        for lead, remark in remarks:
            quote = f": {' '.join(remark.text.split())}" if remark.text else ""
            said += plain(f"\n{lead} {remark.document.source}{quote}", "dim")
        cells.append((row.subject, row.status, row.voices, said))
    note = f"The first {limit} of {len(rows)}." if len(rows) > limit else None
    return table(("Subject", "Status", "Voices", "Tweet"), cells, "What tweets add to the reference", note)
