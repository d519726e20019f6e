"""`sources` and its commands, and the balance of fact and opinion in stories and chains."""

import csv
from typing import Annotated, Any

import typer
from rich.console import RenderableType

from agents.credibility.factors import CAVEAT, FACTORS, Factor
from newsloom.cli import style_text
from newsloom.cli.publish import CorpusOption, DatesOption
from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, sparkline, table
from newsloom.wording import counted
from stream.errors import UserError

Row = dict[str, Any]
LISTED_SOURCES, STORY_SOURCES, NAMED_JUMPS = 40, 10, 3
BAR_ARTICLES = 60

commands = typer.Typer()
sources = typer.Typer(invoke_without_command=True)
commands.add_typer(sources, name="sources")

RecentOption = Annotated[bool, typer.Option("--recent", help="Use only each source's latest articles.")]


@sources.callback()
def list_sources(
    context: typer.Context,
    by: Annotated[Factor, typer.Option(help="The factor to rank by.")] = "opinion",
    lowest_first: Annotated[bool, typer.Option("--lowest-first", help="Turn the ranking round.")] = False,
    recent: RecentOption = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"How many.  [default: {LISTED_SOURCES}; all with --json]")
    ] = None,
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the sources by how they write, or compare them. This is style, not truth."""
    if command := context.invoked_subcommand:
        if by != "opinion" or lowest_first or recent or limit or corpus or dates or as_json:
            raise typer.BadParameter(f"give options after `{command}`, not before it.")
        return
    from newsloom.cli.corpus import articles_of
    from newsloom.views import credibility

    with articles_of(corpus, dates, "credibility") as view:
        rows = credibility.sources(view, by, recent=recent, lowest_first=lowest_first)
    if as_json:
        print_json(rows[:limit])
    elif rows:
        show(style_text.source_table(rows, by, recent=recent, limit=limit or LISTED_SOURCES))
    else:
        say("There are no sources yet. Send some articles with `newsloom publish`.")


@sources.command("show")
def show_source(
    name: Annotated[str, typer.Argument(metavar="SOURCE")],
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show every statistic of one source."""
    from newsloom.cli.corpus import articles_of
    from newsloom.views import source_statistics

    with articles_of(corpus, dates, "credibility") as view:
        row = source_statistics.source(view, *source_statistics.resolve_names(view, [name]))
    if row is None:
        raise UserError(f"There is no source “{name}” any more.")
    if as_json:
        print_json([row])
    else:
        show(*style_text.source_sections(row))


@sources.command()
def article(
    name: Annotated[str, typer.Argument(metavar="SOURCE")],
    article_id: Annotated[str, typer.Argument(metavar="ID")],
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one article sentence by sentence, with its bias words marked."""
    from agents.records.identity import DocRef
    from agents.stories.tables import DOCUMENTS
    from newsloom.cli.corpus import articles_of
    from newsloom.views import joined, source_statistics

    with articles_of(corpus, dates, "credibility") as view:
        [source] = source_statistics.resolve_names(view, [name])
        if (retained := view.get(DOCUMENTS, DocRef(source, article_id).key)) is None:
            raise UserError(f"No article “{article_id}” of {source} is kept. `newsloom story ID` lists ids.")
        [row] = joined.documents(view, [retained])
    if as_json:
        print_json([row])
    else:
        show(*style_text.article_sections(row))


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
    recent: RecentOption = False,
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether sources or groups write differently. With none named, all that are ranked."""
    from newsloom.cli.corpus import articles_of
    from newsloom.views import source_statistics

    groups = _groups(names or [], group or [])
    with articles_of(corpus, dates, "credibility") as view:
        rows = source_statistics.compare(view, groups, recent=recent)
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


def story_sections(story: Row) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    if not (style := story["style"]):
        return []
    sections = [balance_line(style)]
    if len(rows := style["sources"]) > 1:
        test, half = style["anova"], STORY_SOURCES // 2
        notes = [f"ANOVA of opinion: {style_text.p_text(test['p'])}."] if test else []
        if len(rows) > STORY_SOURCES:
            notes.append(f"The {half} at each end of {len(rows)} sources.")
            rows = rows[:half] + rows[-half:]
        fields = ("source", "articles", "facts", "opinions", "opinion", "usual_opinion", "bias")
        columns = ("Source", "Articles", "Facts", "Opinions", "Opinion here", "Usually", "Bias here")
        cells = [[row[name] for name in fields] for row in rows]
        sections.append(table(columns, cells, "How its sources write", " ".join([*notes, CAVEAT])))
    return sections


def balance_line(style: Row) -> RenderableType:
    """What `views.credibility.along` found, in a few lines."""
    articles = style["articles"]
    ratio = f", {style['ratio']:.1f} to 1" if style["ratio"] else ""
    lines = [
        f"Sentences of fact {style['facts']:,}, of opinion {style['opinions']:,}{ratio} (style, not truth)"
    ]
    if articles[1:]:
        shares = [article["opinion_share"] for article in articles[-BAR_ARTICLES:]]
        jumps = [article for article in articles if article["jump_from"] is not None]
        verdict = counted(len(jumps), "jump") if jumps else "steady"
        lines.append(f"Opinion by article  {sparkline(shares)}  {verdict}")
        lines += [
            f"  {a['published_at'][:10]}  {a['jump_from']:.0%} to {a['opinion_share']:.0%} "
            f"at {a['source']}, {a['id']}"
            for a in jumps[-NAMED_JUMPS:]
        ]
    return plain("\n".join(lines))
