"""The signed graph, its camps and their topics."""

from collections import defaultdict
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from newsloom import graph_files
from newsloom.views import camps, polarization
from newsloom.web.api.lookups import known_story
from newsloom.web.backend import Back
from newsloom.web.replies import MAX_PAGE, Paging, download, reply

router = APIRouter(prefix="/graph", tags=["Graph"])
Name = Annotated[str, Query(max_length=1000, description="A name, a surname or an id.")]
Sources = Annotated[list[str], Query(description="A source. May be repeated.")]


@router.get("")
def whole_graph(backend: Back, format: Literal["json", "graphml", "gexf"] = "json") -> Response:
    """The whole of `graph.json`, or a file for Gephi and the like."""
    graph = polarization.graph(backend.engine.view)
    if format == "json":
        return reply(graph)
    write = graph_files.graphml if format == "graphml" else graph_files.gexf
    return download(write(graph), f"graph.{format}", "application/xml")


@router.get("/core")
def core(
    backend: Back,
    limit: Annotated[int, Query(ge=2, le=MAX_PAGE)] = 50,
    around: Annotated[str | None, Query(max_length=1000, description="An entity's name or id.")] = None,
) -> Response:
    """As much as can be drawn: the `entities` whose edges have the most evidence, or one entity and its
    neighbours, with the `edges` among them and their `fellowships`. `connected` counts all candidates."""
    view = backend.engine.view
    centre, graph = around and camps.find_entity(view, around), polarization.graph(view)
    evidence = defaultdict[str, float](float)
    for edge in graph["edges"]:
        if not centre or centre in (edge["a"], edge["b"]):
            evidence[edge["a"]] += edge["evidence"]
            evidence[edge["b"]] += edge["evidence"]
    chosen = set(sorted(evidence, key=lambda key: (key != centre, -evidence[key], key))[:limit])
    entities = [entity for entity in graph["entities"] if entity["id"] in chosen]
    drawn = {entity["id"] for entity in entities}
    return reply(
        {
            "as_of": graph["as_of"],
            "around": centre or None,
            "connected": len(evidence),
            "entities": entities,
            "edges": [edge for edge in graph["edges"] if {edge["a"], edge["b"]} <= drawn],
            "fellowships": [camp for camp in graph["fellowships"] if not drawn.isdisjoint(camp["members"])],
        }
    )


@router.get("/entities")
def list_entities(backend: Back, paging: Paging, containing: str = "") -> Response:
    """The most mentioned first."""
    rows = camps.entities(backend.engine.view, containing, paging.reach)
    return paging.page(paging.of(rows), len(rows))


@router.get("/entity")
def show_entity(backend: Back, name: Name, limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 15) -> Response:
    """An entity's `allies`, `opponents` and `stances`."""
    return reply(camps.entity(backend.engine.view, name, limit))


@router.get("/edges")
def list_edges(backend: Back, paging: Paging) -> Response:
    """Those with the most evidence first."""
    rows = polarization.edges(backend.engine.view)
    return paging.whole(sorted(rows, key=lambda edge: (-edge["evidence"], edge["a"], edge["b"])))


@router.get("/edge")
def show_edge(backend: Back, a: Name, b: Name) -> Response:
    """The evidence for the edge between two entities, with its sentences as `examples`."""
    return reply(camps.edge(backend.engine.view, a, b))


@router.get("/fellowships")
def list_fellowships(backend: Back, paging: Paging) -> Response:
    """The largest first."""
    return paging.whole(polarization.fellowships(backend.engine.view))


@router.get("/dipoles")
def list_dipoles(backend: Back, paging: Paging) -> Response:
    """Opposed fellowships, the strongest first, with each side's stance on each topic, and quotes."""
    rows = polarization.dipoles(backend.engine.view, paging.reach)
    return paging.page(paging.of(rows), len(rows))


@router.get("/topic")
def show_topic(backend: Back, name: Annotated[str, Query(description="Its id, or words of it.")]) -> Response:
    """A topic's polarization over time, in each dipole."""
    return reply(camps.topic(backend.engine.view, name))


@router.get("/story")
def story_camps(backend: Back, id: str) -> Response:
    """The camps within one story."""
    view = backend.engine.view
    return reply(camps.story_camps(view, known_story(view, id)["id"]))


@router.get("/sources")
def source_topics(backend: Back, paging: Paging, a: Sources, b: Sources) -> Response:
    """Topics, ranked by how two groups of sources differ on them."""
    rows = camps.source_topics(backend.engine.view, a, b, paging.reach)
    return paging.page(paging.of(rows), len(rows))
