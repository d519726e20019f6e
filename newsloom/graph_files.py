"""The signed graph as GraphML or GEXF, for Gephi, Cytoscape, igraph and NetworkX."""

import json
import re
from pathlib import Path
from typing import Any, TypedDict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec

from stream.errors import UserError

_NODE_FIELDS = {"name": "string", "type": "string", "mentions": "long", "fellowship": "string"}
_EDGE_FIELDS = {"weight": "double", "attitude": "double", "evidence": "double", "observations": "long"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Named(TypedDict):
    id: str
    name: str


class _Edge(TypedDict):
    a: str
    b: str
    weight: float


class _Graph(TypedDict):
    entities: list[_Named]
    edges: list[_Edge]
    fellowships: list[_Named]


def read_graph(path: Path) -> dict[str, Any]:
    try:
        graph: dict[str, Any] = json.loads(path.read_bytes())
        msgspec.convert(graph, _Graph)
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(f"{path} is not a graph.json from `analyze` or `export`: {error}") from error
    return graph


def graphml(graph: dict[str, Any]) -> bytes:
    """`graph` is the object in `graph.json`. Entities without an edge are left out."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, fields in (("node", _NODE_FIELDS), ("edge", _EDGE_FIELDS)):
        for name, kind in fields.items():
            SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    body = SubElement(root, "graph", edgedefault="undirected")
    for node in _nodes(graph):
        element = SubElement(body, "node", id=_text(node["id"]))
        for name, value in _values(node, _NODE_FIELDS):
            SubElement(element, "data", key=name).text = value
    for edge in graph["edges"]:
        element = SubElement(body, "edge", source=_text(edge["a"]), target=_text(edge["b"]))
        for name, value in _values(edge, _EDGE_FIELDS):
            SubElement(element, "data", key=name).text = value
    return _document(root)


def gexf(graph: dict[str, Any]) -> bytes:
    """Gephi's layouts need positive weights, so an edge's is its size, and `signed_weight` has the sign."""
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft", version="1.2")
    body = SubElement(root, "graph", defaultedgetype="undirected")
    for owner, fields in (("node", _NODE_FIELDS), ("edge", _EDGE_FIELDS)):
        declared = SubElement(body, "attributes", {"class": owner})
        for name, kind in fields.items():
            SubElement(declared, "attribute", id=_gexf_name(name), title=_gexf_name(name), type=kind)
    nodes, edges = SubElement(body, "nodes"), SubElement(body, "edges")
    for node in _nodes(graph):
        element = SubElement(nodes, "node", id=_text(node["id"]), label=_text(node["name"]))
        _add_gexf_values(element, node, _NODE_FIELDS)
    for i, edge in enumerate(graph["edges"]):
        ends = {"source": _text(edge["a"]), "target": _text(edge["b"])}
        element = SubElement(edges, "edge", ends, id=str(i), weight=str(abs(edge["weight"])))
        _add_gexf_values(element, edge, _EDGE_FIELDS)
    return _document(root)


WRITERS = {"graphml": graphml, "gexf": gexf}


def _nodes(graph: dict[str, Any]) -> list[dict[str, Any]]:
    known = {entity["id"]: entity for entity in graph["entities"]}
    names = {camp["id"]: camp["name"] for camp in graph["fellowships"]}
    ends = sorted({edge[end] for edge in graph["edges"] for end in "ab"})
    nodes = (known.get(end, {"id": end, "name": end}) for end in ends)
    return [node | {"fellowship": names.get(node.get("fellowship"))} for node in nodes]


def _values(row: dict[str, Any], fields: dict[str, str]) -> list[tuple[str, str]]:
    return [(name, _text(row[name])) for name in fields if row.get(name) is not None]


def _add_gexf_values(element: Element, row: dict[str, Any], fields: dict[str, str]) -> None:
    values = SubElement(element, "attvalues")
    for name, value in _values(row, fields):
        SubElement(values, "attvalue", {"for": _gexf_name(name), "value": value})


def _gexf_name(field: str) -> str:
    return "signed_weight" if field == "weight" else field


def _text(value: object) -> str:
    return _NOT_XML.sub("\ufffd", str(value))


def _document(root: Element) -> bytes:
    indent(root)
    written: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return written + b"\n"
