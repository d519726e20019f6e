"""`sources` and its commands, and the balance of fact and opinion in stories and chains."""

import csv
from typing import Annotated

import typer
from rich.console import RenderableType

from agents.credibility.factors import CAVEAT, FACTORS, Factor
from agents.credibility.queries import ChainStyle
from agents.credibility.source_queries import RankedSource
from newsloom.cli import style_text
from newsloom.cli.commands import CorpusOption, DatesOption, command, opened
from newsloom.cli.terminal import JsonOption, plain, print_json, show, sparkline, table
from newsloom.client import Client
from newsloom.queries.stories import StoryDetails
from newsloom.wording import counted

LISTED_SOURCES, STORY_SOURCES, NAMED_JUMPS = 40, 10, 3
BAR_ARTICLES = 60

commands = typer.Typer()
sources = typer.Typer()
commands.add_typer(sources, name="sources")

_NEEDS = ("credibility",)
_NONE = "There are no sources yet. Send some articles with `newsloom publish`."
Listed = Annotated[int | None, typer.Option(min=1, help=f"By default {LISTED_SOURCES}, or all with --json.")]


@command(sources, Client.sources, ".", corpus=_NEEDS, empty=_NONE)
def list_sources(rows: list[RankedSource], by: Factor, recent: bool, limit: Listed = None) -> RenderableType:
    """List the sources by how they write, or compare them. This is style, not truth."""
    return style_text.source_table(rows, by, recent=recent, limit=limit or LISTED_SOURCES)


command(sources, Client.source, "show", corpus=_NEEDS)(style_text.source_sections)
command(sources, Client.source_article, "article", corpus=_NEEDS)(style_text.article_sections)


@sources.command()
def compare(
    names: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...", show_default=False)] = None,
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SOURCE,...", help="Sources taken as one. May be repeated."),
    ] = None,
    factor: Annotated[
        Factor, typer.Option(help="The factor to show in full. --json has them all.")
    ] = "opinion",
    recent: Annotated[bool, typer.Option("--recent", help="Use only each source's latest articles.")] = False,
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether sources or groups write differently. With none named, all that are ranked."""
    groups = _groups(names or [], group or [])
    with opened(corpus, dates, *_NEEDS) as client:
        rows = client.compare_sources(groups, recent=recent)
    if as_json:
        print_json(rows)
    else:
        show(*style_text.comparison_sections(rows, rows[FACTORS.index(factor)]))


def _groups(names: list[str], written: list[str]) -> dict[str, list[str]]:
    groups = {name.strip(): [name] for name in names}
    for text in written:
        name, _, listed = (part.strip() for part in " ".join(text.splitlines()).partition("="))
        members = [member for member in next(csv.reader([listed], skipinitialspace=True)) if member]
        if not name or not members:
            raise typer.BadParameter('write it as "Wires=Reuters,Associated Press".', param_hint="--group")
        if name in groups:
            raise typer.BadParameter(f"two sides are named “{name}”. Rename one.", param_hint="--group")
        groups[name] = members
    return groups


def story_sections(story: StoryDetails) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    if not (style := story.style):
        return []
    sections = [balance_line(style)]
    if len(rows := style.sources) > 1:
        test, half = style.anova, STORY_SOURCES // 2
        notes = [f"ANOVA of opinion: {style_text.p_text(test.p)}."] if test else []
        if len(rows) > STORY_SOURCES:
            notes.append(f"The {half} at each end of {len(rows)} sources.")
            rows = rows[:half] + rows[-half:]
        columns = ("Source", "Articles", "Facts", "Opinions", "Opinion here", "Usually", "Bias here")
        cells = [
            (r.source, r.articles, r.facts, r.opinions, r.opinion, r.usual_opinion, r.bias) for r in rows
        ]
        sections.append(table(columns, cells, "How its sources write", " ".join([*notes, CAVEAT])))
    return sections


def balance_line(style: ChainStyle) -> RenderableType:
    """Format a chain's or a story's balance of fact and opinion."""
    articles = style.articles
    ratio = f", {style.ratio:.1f} to 1" if style.ratio else ""
    lines = [f"Sentences of fact {style.facts:,}, of opinion {style.opinions:,}{ratio} (style, not truth)"]
    if articles[1:]:
        shares = [article.opinion_share for article in articles[-BAR_ARTICLES:]]
        jumps = [article for article in articles if article.jump_from is not None]
        verdict = counted(len(jumps), "jump") if jumps else "steady"
        lines.append(f"Opinion by article  {sparkline(shares)}  {verdict}")
        lines += [
            f"  {a.published_at[:10]}  {a.jump_from:.0%} to {a.opinion_share:.0%} at {a.source}, {a.id}"
            for a in jumps[-NAMED_JUMPS:]
        ]
    return plain("\n".join(lines))
