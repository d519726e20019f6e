"""Chains of articles across stories, each with its balance of fact and opinion."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from agents.chains.options import MAX_CHAIN, THETA, CliqueSearch, ConnectSearch, LatticeSearch, Pick, Step
from agents.chains.queries import Chain
from agents.core.errors import InvalidArgument
from agents.core.identity import DocRef
from agents.core.query import Arg, Limit, build
from agents.core.state import State
from agents.credibility.queries import ChainStyle, chain_style

if TYPE_CHECKING:
    from agents.chains.chain_index import ChainIndex

_CONNECT, _LATTICE, _CLIQUES = ConnectSearch(), LatticeSearch(), CliqueSearch()
Article = Annotated[str, Arg("An article's id, SOURCE:ID or URL.")]
MaxLength = Annotated[int, Arg("The most articles in a chain.", 2, 20)]


class StyledChain(Chain, kw_only=True):
    style: ChainStyle | None


def chain_score(
    state: State,
    articles: Annotated[Sequence[str | DocRef], Arg("Ids, SOURCE:IDs or URLs.", max_length=MAX_CHAIN)],
    *,
    k_total: Annotated[float | None, Arg("Minedge: words for the whole chain.", 0, 10_000)] = None,
    k_trans: Annotated[float | None, Arg("Minedge: words for each link.", 0, 10_000)] = None,
    theta: Annotated[float, Arg("Dispersion: the distance below which articles are close.", 0, 1)] = THETA,
) -> StyledChain:
    """Measure the coherence, minedge and dispersion of a chain that you bring, in the order given."""
    return _styled(state, _index(state).score(articles, k_total=k_total, k_trans=k_trans, theta=theta))


def chain_connect(
    state: State,
    a: Article,
    b: Article,
    *,
    min_length: Annotated[int, Arg("The fewest articles in a chain.", 2, 20)] = _CONNECT.min_length,
    max_length: MaxLength = _CONNECT.max_length,
    min_link: Annotated[float, Arg("The strength that every link must have.", 0, 1)] = _CONNECT.min_link,
) -> list[StyledChain]:
    """Find the most coherent chain in time order between two articles. The list is empty if there is none."""
    if min_length > max_length:
        raise InvalidArgument(f"`min_length` is over `max_length`, which is {max_length}.")
    options = ConnectSearch(min_length=min_length, max_length=max_length, min_link=min_link)
    return [_styled(state, chain)] if (chain := _index(state).connect(a, b, options)) else []


def chain_suggest(
    state: State,
    *,
    method: Annotated[Literal["lattice", "cliques"], Arg("How to build chains.")] = "lattice",
    story: Annotated[str | None, Arg("Use only this story's articles.")] = None,
    start: Annotated[str | None, Arg("The article that cliques start at, or a lattice is around.")] = None,
    limit: Limit = 3,
    words: Annotated[int, Arg("Words that concepts are made of.", 1, 50)] = _LATTICE.words,
    max_concepts: Annotated[int, Arg("Concepts in a lattice, at most.", 1, 20_000)] = _LATTICE.max_concepts,
    support: Annotated[float, Arg("Lattice: a concept's least share of articles.", 0, 1)] = _LATTICE.support,
    step: Annotated[Step, Arg("Lattice: how the word to drop is chosen.")] = _LATTICE.step,
    pick: Annotated[Pick, Arg("Lattice: how a concept's article is chosen.")] = _LATTICE.pick,
    time_order: Annotated[bool, Arg("Lattice: order a chain's articles by time.")] = _LATTICE.in_time_order,
    clique_size: Annotated[int, Arg("Cliques: articles in each.", 2, 6)] = _CLIQUES.size,
    candidates: Annotated[int, Arg("Cliques: how many are tried at each step.", 1, 50)] = _CLIQUES.candidates,
    distance: Annotated[float, Arg("Cliques: the greatest distance within one.", 0, 1)] = _CLIQUES.distance,
    max_length: MaxLength = _CLIQUES.max_length,
) -> list[StyledChain]:
    """Build chains from a concept lattice or by clique search, the most coherent first."""
    both = {"words": words, "max_concepts": max_concepts}
    options = (
        LatticeSearch(support=support, step=step, pick=pick, in_time_order=time_order, **both)
        if method == "lattice"
        else CliqueSearch(
            size=clique_size, candidates=candidates, distance=distance, max_length=max_length, **both
        )
    )
    story = state.story(story).id if story else None
    return [_styled(state, c) for c in _index(state).suggest(options, story=story, start=start, limit=limit)]


def _index(state: State) -> "ChainIndex":
    from newsloom.search.chain_corpus import chain_index

    return chain_index(state)


def _styled(state: State, chain: Chain) -> StyledChain:
    refs = [DocRef(article.source, article.id) for article in chain.articles]
    return build(StyledChain, chain, style=chain_style(state, refs))
