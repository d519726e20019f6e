"""`search` and `digest`: looking things up."""

from typing import Annotated

import typer
from rich.console import Group, RenderableType

from agents.core.watches import ABOUT
from newsloom.cli.commands import command
from newsloom.cli.terminal import marked, plain
from newsloom.client import Client
from newsloom.digest.briefing import Briefing
from newsloom.digest.formats import Format, written
from newsloom.search.hits import Hit

commands = typer.Typer()


@command(commands, Client.search, empty="Nothing found.")
def search(hits: list[Hit]) -> list[RenderableType]:
    return [_hit(hit) for hit in hits]


@command(commands, Client.digest)
def digest(
    briefing: Briefing, format: Annotated[Format, typer.Option(case_sensitive=False)] = "text"
) -> list[str]:
    print(plain(written(briefing, format)).plain)  # as it is, since the terminal's layout would wrap it
    return []


def _hit(hit: Hit) -> Group:
    facts = [hit.published_at, hit.source, f"id {hit.id}", f"story {hit.story}", hit.url]
    facts.append(f"a copy of {hit.duplicate_of.source}" if hit.duplicate_of else None)
    facts.append("mentioned in passing" if hit.prominence < ABOUT else None)
    heading = plain(hit.title or hit.kind.capitalize(), "bold")
    return Group(heading, marked(hit.text, hit.marks), plain(" · ".join(filter(None, facts)), "dim"))
