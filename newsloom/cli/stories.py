"""`stories` and `story`."""

from typing import Annotated

import typer
from rich.console import Group, RenderableType

from newsloom.cli import (
    chains,
    credibility,
    depth,
    developments,
    disputes,
    facts,
    opinion,
    polarization,
    reports,
)
from newsloom.cli.commands import command
from newsloom.cli.summary_text import summary_sections
from newsloom.cli.terminal import plain, say, table
from newsloom.client import Client
from newsloom.queries.stories import Story, StoryDetails
from newsloom.wording import counted, language_name, minute

commands = typer.Typer()

LISTED_STORIES, LISTED_SOURCES = 30, 8
_NONE = "No story matches, or there are none yet. Send some news with `newsloom publish`."


_BLIND = typer.Option(metavar="COLUMN", help="List those that a group of the source list ignores.")


@command(commands, Client.stories, empty=_NONE, shown=LISTED_STORIES, instead=reports.instead_of_stories)
def stories(
    rows: list[Story], limit: int, blind_spots: Annotated[str | None, _BLIND] = None
) -> RenderableType:
    """List the stories, or only those active since a time. By default 30, or all with --json."""
    cells = ((r.id, minute(r.last_at), r.articles, r.voices, r.tweets, r.title) for r in rows)
    note = "There may be more: see --limit." if len(rows) == limit else None
    return table(("Story", "Latest (UTC)", "Articles", "Voices", "Tweets", "Title"), cells, note=note)


def _mention_merge(row: StoryDetails, id: str, **_: object) -> None:
    if row.id != id:
        say(f"Story {id} was merged into {row.id}.")


@command(commands, Client.story, remark=_mention_merge)
def story(row: StoryDetails) -> list[RenderableType]:
    sections = [
        part
        for cli in (reports, chains, credibility, polarization, opinion, depth)
        for part in cli.story_sections(row)
    ]
    return [
        _header(row),
        *developments.story_sections(row),
        *facts.story_sections(row),
        *disputes.story_sections(row),
        *_articles(row),
        *summary_sections(row),
        *sections,
    ]


def _header(story: StoryDetails) -> RenderableType:
    counts = [f"{counted(story.articles, 'article')} from {counted(story.voices, 'voice')}"]
    counts += [counted(n, noun) for n, noun in ((story.reprints, "reprint"), (story.tweets, "tweet")) if n]
    sources = [f"{entry.source} ({entry.articles})" for entry in story.sources]
    if len(sources) > LISTED_SOURCES:
        sources[LISTED_SOURCES:] = [f"and {len(sources) - LISTED_SOURCES} more"]
    fields = {
        "Story": story.id,
        "When": f"{minute(story.first_at)} to {minute(story.last_at)} UTC",
        "Size": ", ".join(counts),
        "In": ", ".join(map(language_name, story.languages)) if story.languages != ["en"] else None,
        "Subject": story.subject,
        "Names": ", ".join(story.entities),
        "Sources": ", ".join(sources),
    }
    lines = (plain(f"{label:9}", "dim") + plain(value, "not dim") for label, value in fields.items() if value)
    return Group(plain(story.title or "(no title)", "bold"), *lines)


def _articles(story: StoryDetails) -> list[RenderableType]:
    listed, total = story.latest_articles or [], story.articles + story.reprints
    rows = [
        (
            minute(article.published_at),
            article.source,
            article.id,
            ("(reprint) " if article.duplicate_of else "") + (article.title or ""),
        )
        for article in listed
    ]
    note = f"The latest {len(listed)} of {total:,}." if len(listed) < total else None
    return [table(("Published (UTC)", "Source", "Id", "Title"), rows, "Articles", note)] if rows else []
