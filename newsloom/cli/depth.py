"""`findings`, and depth's part of `story`."""

from typing import Annotated, Any

import typer
from rich.console import RenderableType

from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, table

commands = typer.Typer()
SHOWN_IN_STORY = 10


@commands.command()
def findings(
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 30, as_json: JsonOption = False
) -> None:
    """List what several tweets say about a subject that its reference lacks."""
    from newsloom.connection import connect
    from newsloom.views import depth

    with connect() as engine:
        rows = depth.findings(engine.view)
    if as_json:
        print_json(rows[:limit])
    elif rows:
        show(_table(rows, limit))
    else:
        say("No findings. They need a subject's reference: publish one, or set NEWSLOOM_WIKIPEDIA=true.")


def story_sections(story: dict[str, Any]) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    return [_table(story["findings"], SHOWN_IN_STORY)] if story["findings"] else []


def _table(rows: list[dict[str, Any]], limit: int) -> RenderableType:
    cells = []
    for row in rows[:limit]:
        said = plain(" ".join(row["text"].split()))
        remarks = [("Disputed by", dispute) for dispute in row["disputes"][:1]]
        remarks += [("Also in", row["confirmed_by"])] if row["confirmed_by"] else []
        for lead, remark in remarks:
            quote = f": {' '.join(remark['text'].split())}" if remark["text"] else ""
            said += plain(f"\n{lead} {remark['document'].source}{quote}", "dim")
        cells.append((row["subject"], row["status"], row["voices"], said))
    note = f"The first {limit} of {len(rows)}." if len(rows) > limit else None
    return table(("Subject", "Status", "Voices", "Tweet"), cells, "What tweets add to the reference", note)
