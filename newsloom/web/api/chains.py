"""Chains of articles."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response

from agents.chains.options import MAX_CHAIN, THETA, CliqueSearch, Connecting, LatticeSearch, Pick, Step
from newsloom.views.chains import Row, with_style
from newsloom.web.api.lookups import known_story
from newsloom.web.backend import Back, Backend
from newsloom.web.replies import reply

if TYPE_CHECKING:
    from newsloom.views.chain_index import ChainIndex

router = APIRouter(prefix="/chains", tags=["Chains"])
_CONNECTING, _LATTICE, _CLIQUES = Connecting(), LatticeSearch(), CliqueSearch()
_NAMED = "An article's id, SOURCE:ID or URL."
Article = Annotated[str, Query(description=_NAMED)]
Length = Annotated[int, Query(ge=2, le=20)]
Share = Annotated[float, Query(ge=0, le=1)]
Words = Annotated[float | None, Query(ge=0, le=10_000)]


@router.get("/connect")
async def connect(
    backend: Back,
    a: Article,
    b: Article,
    min_length: Length = _CONNECTING.min_length,
    max_length: Length = _CONNECTING.max_length,
    min_link: Share = _CONNECTING.min_link,
) -> Response:
    """The most coherent chain in time order between two articles. `items` is empty if there is none."""
    if min_length > max_length:
        raise HTTPException(422, f"`min_length` is over `max_length`, which is {max_length}.")
    options = Connecting(min_length=min_length, max_length=max_length, min_link=min_link)
    return await _chains(backend, lambda index: [chain] if (chain := index.connect(a, b, options)) else [])


@router.get("/score")
async def score(
    backend: Back,
    article: Annotated[list[str], Query(max_length=MAX_CHAIN, description=f"{_NAMED} Repeat it, in order.")],
    k_total: Words = None,
    k_trans: Words = None,
    theta: Share = THETA,
) -> Response:
    """The coherence, minedge and dispersion of a chain that you bring. Unknown articles are `missing`."""
    return await _chains(
        backend, lambda index: [index.score(article, k_total=k_total, k_trans=k_trans, theta=theta)]
    )


@router.get("/suggest")
async def suggest(
    backend: Back,
    method: Literal["lattice", "cliques"] = "lattice",
    story: str | None = None,
    start: Annotated[str | None, Query(description=_NAMED)] = None,
    limit: Annotated[int, Query(ge=1, le=20)] = 3,
    words: Annotated[int, Query(ge=1, le=50)] = _LATTICE.words,
    max_concepts: Annotated[int, Query(ge=1, le=20_000)] = _LATTICE.max_concepts,
    support: Share = _LATTICE.support,
    step: Step = _LATTICE.step,
    pick: Pick = _LATTICE.pick,
    time_order: bool = _LATTICE.in_time_order,
    clique_size: Annotated[int, Query(ge=2, le=6)] = _CLIQUES.size,
    candidates: Annotated[int, Query(ge=1, le=50)] = _CLIQUES.candidates,
    distance: Share = _CLIQUES.distance,
    max_length: Length = _CLIQUES.max_length,
) -> Response:
    """Chains from a concept lattice or by clique search, the most coherent first."""
    common = {"words": words, "max_concepts": max_concepts}
    options = (
        LatticeSearch(support=support, step=step, pick=pick, in_time_order=time_order, **common)
        if method == "lattice"
        else CliqueSearch(
            size=clique_size, candidates=candidates, distance=distance, max_length=max_length, **common
        )
    )

    def build(index: "ChainIndex") -> list[Row]:
        within = known_story(backend.engine.view, story)["id"] if story else None
        return index.suggest(options, story=within, start=start, limit=limit)

    return await _chains(backend, build)


async def _chains(backend: Backend, build: Callable[["ChainIndex"], list[Row]]) -> Response:
    def answer() -> Response:
        view = backend.engine.view
        chains = build(backend.chains.refresh(view, backend.engine.generation))
        return reply({"items": [with_style(view, chain) for chain in chains]})

    return await backend.computing.run(answer)
