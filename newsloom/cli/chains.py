"""`chain score`, `chain connect`, `chain suggest`, and a story's coherence and timeline."""

from collections.abc import Iterator
from typing import Annotated

import typer
from msgspec.structs import asdict
from rich.console import RenderableType

from agents.chains.options import THETA
from agents.chains.queries import Chain
from newsloom.cli.commands import CorpusOption, DatesOption, command, opened
from newsloom.cli.credibility import balance_line
from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, sparkline, table
from newsloom.client import Client
from newsloom.queries.chains import StyledChain
from newsloom.queries.stories import StoryDetails
from stream.errors import UserError

TIMELINE_DAYS = 12

commands = typer.Typer()
chain = typer.Typer(help="Score chains of articles, and build them.", no_args_is_help=True)
commands.add_typer(chain, name="chain")


@chain.command()
def score(
    chains: Annotated[str, typer.Argument(help="A file of rows with `id` and `articles`, or -.")],
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    k_total: Annotated[float | None, typer.Option(help="Minedge: words for the whole chain.")] = None,
    k_trans: Annotated[float | None, typer.Option(help="Minedge: words for each link.")] = None,
    theta: Annotated[float, typer.Option(help="Dispersion: articles are close below this distance.")] = THETA,
    json: JsonOption = False,
) -> None:
    """Measure the coherence, minedge and dispersion of chains that you bring."""
    from newsloom.cli.chain_inputs import read_chains

    given = read_chains(chains)
    with opened(corpus, dates) as client:
        rows = [(id, client.chain_score(c, k_total=k_total, k_trans=k_trans, theta=theta)) for id, c in given]
    if short := [(id, row.missing[0]) for id, row in rows if row.missing]:
        example = f"“{getattr(short[0][1], 'id', short[0][1])}” in chain {short[0][0]}"
        if not any(row.articles for _, row in rows):
            raise UserError(f"None of the chains' articles is known, such as {example}. Check their ids.")
        say(f"Unknown articles were left out of {len(short):,} of the chains, such as {example}.")
    if json:
        return print_json({"id": id, **asdict(row)} for id, row in rows)
    cells = [
        (str(id), len(r.articles), r.coherence, f"{r.minedge:.4f}", r.dispersion, _weakest(r))
        for id, r in rows
    ]
    return show(table(("Chain", "Articles", "Coherence", "Minedge", "Dispersion", "Weakest link"), cells))


@command(
    chain,
    Client.chain_suggest,
    "suggest",
    corpus=(),
    empty="These articles give no chain. For a lattice, try a lower --support or more --words. For cliques, "
    "try a greater --distance, a smaller --clique-size or an earlier article in --from.",
    start=typer.Option("--from"),
    time_order=typer.Option("--time-order/--lattice-order"),
)
@command(
    chain,
    Client.chain_connect,
    "connect",
    corpus=(),
    empty="No chain connects these two with links so strong. A lower --min-link shows a weaker one.",
)
def built(chains: list[StyledChain]) -> Iterator[RenderableType]:
    for row in chains:
        yield _chain_table(row, f"{len(row.articles)} articles")
        if row.style:
            yield balance_line(row.style)


def story_sections(story: StoryDetails) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    sections: list[RenderableType] = []
    if days := story.timeline:
        main = sorted(sorted(days, key=lambda day: -day.importance)[:TIMELINE_DAYS], key=lambda d: d.date)
        note = f"The {len(main)} most important of {len(days)} days" if len(main) < len(days) else None
        cells = [(day.date, day.importance, day.text) for day in main]
        sections.append(table(("Date", "Importance", "What happened"), cells, "Timeline", note))
    if story.chain:
        sections.append(_chain_table(story.chain, "Latest articles"))
    if len(values := [point.coherence for point in story.coherence_history]) > 1:
        sections.append(plain(f"Coherence history  {sparkline(values)}  lowest {min(values):.2f}"))
    return sections


def _chain_table(row: Chain, title: str) -> RenderableType:
    cells = []
    for at, article in enumerate(row.articles):
        strength, shared = (row.links[at - 1].strength, row.links[at - 1].words) if at else ("", [])
        words = plain(", ".join(shared[:4]), "yellow" if at - 1 == row.weakest else "dim")
        headline = article.title or article.id
        cells.append((at + 1, article.published_at[:10], article.source, headline, strength, words))
    return table(
        ("#", "Date", "Source", "Article", "Link", "Carried by"),
        cells,
        f"{title}: coherence {row.coherence:.2f}",
        f"Minedge {row.minedge:.4f}, dispersion {row.dispersion:.2f}. Weakest link {_weakest(row)}",
    )


def _weakest(row: Chain) -> str | None:
    if (at := row.weakest) is None:
        return None
    link = row.links[at]
    why = "a repeat" if link.repeat else ", ".join(link.words[:3]) or "no shared word"
    return f"{at + 1}→{at + 2}: {link.strength:.2f} ({why})"
