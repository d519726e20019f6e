"""`chain score`, `chain connect`, `chain suggest`, and a story's coherence and timeline."""

import math
from enum import StrEnum
from typing import Annotated, Any

import typer
from rich.console import RenderableType

from agents.chains.options import THETA, CliqueSearch, Connecting, LatticeSearch, Pick, Step
from newsloom.cli.credibility import balance_line
from newsloom.cli.publish import CorpusOption, DatesOption
from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, sparkline, table
from stream.errors import UserError

Row = dict[str, Any]
TIMELINE_DAYS = 12
_CONNECTING, _LATTICE, _CLIQUES = Connecting(), LatticeSearch(), CliqueSearch()

commands = typer.Typer()
chain = typer.Typer(help="Score chains of articles, and build them.", no_args_is_help=True)
commands.add_typer(chain, name="chain")


class Method(StrEnum):
    lattice = "lattice"
    cliques = "cliques"


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("give an ordinary number.")
    return value


def _number(help: str, most: float = 1) -> Any:
    return typer.Option(min=0, max=most, help=help, callback=_finite)


ArticleArgument = Annotated[str, typer.Argument(help="An article's id, SOURCE:ID or URL.")]


@chain.command()
def score(
    chains: Annotated[str, typer.Argument(help="A file of rows with `id` and `articles`, or -.")],
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    k_total: Annotated[float | None, _number("Minedge: words for the whole chain.", 10_000)] = None,
    k_trans: Annotated[float | None, _number("Minedge: words for each link.", 10_000)] = None,
    theta: Annotated[float, _number("Dispersion: the distance below which articles are close.")] = THETA,
    json: JsonOption = False,
) -> None:
    """Measure the coherence, minedge and dispersion of chains that you bring."""
    from newsloom.cli.chain_inputs import read_chains
    from newsloom.cli.corpus import articles_of
    from newsloom.views.chains import chain_index, with_style

    given = read_chains(chains)
    with articles_of(corpus, dates) as view:
        index = chain_index().refresh(view)
        scored = (
            (id, index.score(names, k_total=k_total, k_trans=k_trans, theta=theta)) for id, names in given
        )
        rows = [{"id": id, **with_style(view, row)} for id, row in scored]
    if short := [row for row in rows if row["missing"]]:
        name = short[0]["missing"][0]
        example = f"“{getattr(name, 'id', name)}” in chain {short[0]['id']}"
        if not any(row["articles"] for row in rows):
            raise UserError(f"None of the chains' articles is known, such as {example}. Check their ids.")
        say(f"Unknown articles were left out of {len(short):,} of the chains, such as {example}.")
    if json:
        return print_json(rows)
    columns = ("Chain", "Articles", "Coherence", "Minedge", "Dispersion", "Weakest link")
    cells = [
        (str(r["id"]), len(r["articles"]), r["coherence"], _small(r["minedge"]), r["dispersion"], _weakest(r))
        for r in rows
    ]
    return show(table(columns, cells))


@chain.command()
def connect(
    a: ArticleArgument,
    b: ArticleArgument,
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    min_length: Annotated[int, typer.Option(min=2, max=20, help="Fewest articles.")] = _CONNECTING.min_length,
    max_length: Annotated[int, typer.Option(min=2, max=20, help="Most articles.")] = _CONNECTING.max_length,
    min_link: Annotated[float, _number("The strength that every link must have.")] = _CONNECTING.min_link,
    json: JsonOption = False,
) -> None:
    """Find the most coherent chain in time order between two articles, or say that there is none."""
    from newsloom.cli.corpus import articles_of
    from newsloom.views.chains import chain_index, with_style

    if min_length > max_length:
        raise typer.BadParameter(
            f"it is over --max-length, which is {max_length}.", param_hint="--min-length"
        )
    options = Connecting(min_length=min_length, max_length=max_length, min_link=min_link)
    with articles_of(corpus, dates) as view:
        found = chain_index().refresh(view).connect(a, b, options)
        found = found and with_style(view, found)
    if not found:
        say(
            f"No chain of {min_length} to {max_length} articles connects these two with every link at "
            f"{min_link:g} or more. A lower --min-link shows the best of the weaker ones."
        )
    _print_chains([found] if found else [], json)


@chain.command()
def suggest(
    corpus: CorpusOption = None,
    dates: DatesOption = None,
    method: Annotated[Method, typer.Option(help="How to build chains.")] = Method.lattice,
    story: Annotated[str | None, typer.Option(help="Use only this story's articles.")] = None,
    start: Annotated[
        str | None, typer.Option("--from", help="The article that cliques start at, or a lattice is around.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="Chains to print.")] = 3,
    words: Annotated[
        int, typer.Option(min=1, max=50, help="Words that concepts are made of.")
    ] = _LATTICE.words,
    max_concepts: Annotated[
        int, typer.Option(min=1, max=20_000, help="Concepts in a lattice, at most.")
    ] = _LATTICE.max_concepts,
    support: Annotated[float, _number("Lattice: the share of articles a concept needs.")] = _LATTICE.support,
    step: Annotated[Step, typer.Option(help="Lattice: how the word to drop is chosen.")] = _LATTICE.step,
    pick: Annotated[Pick, typer.Option(help="Lattice: how a concept's article is chosen.")] = _LATTICE.pick,
    by_time: Annotated[
        bool, typer.Option("--time-order/--lattice-order", help="Lattice: the order of a chain's articles.")
    ] = _LATTICE.in_time_order,
    clique_size: Annotated[
        int, typer.Option(min=2, max=6, help="Cliques: articles in each.")
    ] = _CLIQUES.size,
    candidates: Annotated[
        int, typer.Option(min=1, max=50, help="Cliques: how many are tried at each step.")
    ] = _CLIQUES.candidates,
    distance: Annotated[float, _number("Cliques: the greatest distance within one.")] = _CLIQUES.distance,
    max_length: Annotated[
        int, typer.Option(min=2, max=20, help="Cliques: most articles.")
    ] = _CLIQUES.max_length,
    json: JsonOption = False,
) -> None:
    """Build chains from a concept lattice or by clique search, the most coherent first."""
    from newsloom.cli.corpus import articles_of
    from newsloom.views import stories
    from newsloom.views.chains import chain_index, with_style

    options: LatticeSearch | CliqueSearch
    if method is Method.lattice:
        options = LatticeSearch(
            words=words,
            max_concepts=max_concepts,
            support=support,
            step=step,
            pick=pick,
            in_time_order=by_time,
        )
        advice = "a lower --support or more --words"
    else:
        options = CliqueSearch(
            words=words,
            max_concepts=max_concepts,
            size=clique_size,
            candidates=candidates,
            distance=distance,
            max_length=max_length,
        )
        advice = "a greater --distance, a smaller --clique-size or an earlier article in --from"
    with articles_of(corpus, dates) as view:
        known = stories.story(view, story) if story else None
        if story and not known:
            raise UserError(f"There is no story “{story}”. `newsloom stories` lists them.")
        story_id = known["id"] if known else None
        found = chain_index().refresh(view).suggest(options, story=story_id, start=start, limit=limit)
        found = [with_style(view, row) for row in found]
    if not found:
        say(f"These articles give no chain. Try {advice}.")
    _print_chains(found, json)


def story_sections(story: Row) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    sections: list[RenderableType] = []
    if days := story["timeline"]:
        main = sorted(
            sorted(days, key=lambda day: -day["importance"])[:TIMELINE_DAYS], key=lambda d: d["date"]
        )
        note = f"The {len(main)} most important of {len(days)} days" if len(main) < len(days) else None
        cells = [(day["date"], day["importance"], day["text"]) for day in main]
        sections.append(table(("Date", "Importance", "Key sentence"), cells, "Timeline", note))
    if story["chain"]:
        sections.append(_chain_table(story["chain"], "Latest articles"))
    if len(values := [point["coherence"] for point in story["coherence_history"]]) > 1:
        sections.append(plain(f"Coherence history  {sparkline(values)}  lowest {min(values):.2f}"))
    return sections


def _print_chains(chains: list[Row], json: bool) -> None:
    if json:
        print_json(chains)
        return
    for row in chains:
        style = [balance_line(row["style"])] if row["style"] else []
        show(_chain_table(row, f"{len(row['articles'])} articles"), *style)


def _chain_table(row: Row, title: str) -> RenderableType:
    cells = []
    for at, article in enumerate(row["articles"]):
        link = row["links"][at - 1] if at else {"strength": "", "words": []}
        words = plain(", ".join(link["words"][:4]), "yellow" if at - 1 == row["weakest"] else "dim")
        headline = article["title"] or article["id"]
        cells.append(
            (at + 1, article["published_at"][:10], article["source"], headline, link["strength"], words)
        )
    return table(
        ("#", "Date", "Source", "Article", "Link", "Carried by"),
        cells,
        f"{title}: coherence {row['coherence']:.2f}",
        f"Minedge {_small(row['minedge'])}, dispersion {row['dispersion']:.2f}. Weakest link {_weakest(row)}",
    )


def _weakest(row: Row) -> str | None:
    if (at := row["weakest"]) is None:
        return None
    link = row["links"][at]
    why = "a repeat" if link["repeat"] else ", ".join(link["words"][:3]) or "no shared word"
    return f"{at + 1}→{at + 2}: {link['strength']:.2f} ({why})"


def _small(value: float) -> str:
    return f"{value:.4f}"
