"""How sources write."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from agents.credibility.factors import CAVEAT, FACTORS, Factor
from newsloom.views import source_statistics
from newsloom.web.backend import Back
from newsloom.web.replies import Paging, found, reply

router = APIRouter(tags=["Sources"])


@router.get("/sources")
def list_sources(
    backend: Back, paging: Paging, by: Factor = "opinion", recent: bool = False, lowest_first: bool = False
) -> Response:
    """Rows of `sources.jsonl`, ranked by the mean of one factor. Those with too few articles have no
    `rank`, and come last. These figures describe writing style, not truth."""
    rows = source_statistics.sources(backend.engine.view, by, recent=recent, lowest_first=lowest_first)
    return paging.whole(rows, note=CAVEAT)


@router.get("/source")
def show_source(backend: Back, name: str) -> Response:
    """Every statistic of one source. These figures describe writing style, not truth."""
    view = backend.engine.view
    [stored] = source_statistics.resolve_names(view, [name])
    return reply(found(source_statistics.source(view, stored), f"source “{name}”"))


@router.get("/sources/compare")
def compare_sources(
    backend: Back,
    source: Annotated[list[str] | None, Query(description="A side of its own. May be repeated.")] = None,
    group: Annotated[
        list[str] | None, Query(description="GROUP=SOURCE puts a source in a group. May be repeated.")
    ] = None,
    factor: Annotated[list[Factor] | None, Query(description="By default, all.")] = None,
    recent: bool = False,
) -> Response:
    """Tests whether sources or groups write differently; with none named, all that are ranked.

    An item a factor, with `groups`, `anova`, `pairs` (Scheffé's test) and `correlations`.
    """
    groups = {name: [name] for name in source or ()}
    for text in group or ():
        name, _, member = text.partition("=")
        if not name or not member:
            raise HTTPException(422, "Write each `group` as GROUP=SOURCE, such as Wires=Reuters.")
        groups.setdefault(name, []).append(member)
    factors = list(dict.fromkeys(factor or FACTORS))
    return reply({"items": source_statistics.compare(backend.engine.view, groups, factors, recent=recent)})
