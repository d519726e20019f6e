"""The `opinion` commands, and opinion's part of `story`."""

import typer
from rich.console import RenderableType

from agents.opinion.records import SENTIMENTS
from newsloom.cli.terminal import table
from newsloom.cli.workbench import workbench
from newsloom.queries.stories import StoryDetails

commands = typer.Typer()
commands.add_typer(workbench, name="opinion")


def story_sections(story: StoryDetails) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    if not (found := story.sentiment):
        return []
    rows = [(f"Voices ({found.voices:,})", found.shares)]
    rows.append((f"Reach ({found.reach:,}, with {found.reposts:,} reposts)", found.reach_shares))
    for shift in (found.shifts or [])[-3:]:
        when = shift.at[:16].replace("T", " ")
        rows += [(f"Before the shift of {when}", shift.before), ("  and after it", shift.after)]
    if found.recent != found.shares:
        rows.append(("The latest voices", found.recent or None))
    cells = [(name, *(f"{shares[s]:4.0%}" for s in SENTIMENTS)) for name, shares in rows if shares]
    return [table(("", *map(str.capitalize, SENTIMENTS)), cells, "Opinion in tweets")]
