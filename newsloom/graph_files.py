"""The signed graph as GraphML or GEXF, for Gephi, Cytoscape, igraph and NetworkX."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec
from msgspec.structs import replace

from agents.polarization.results import Edge, GraphNode, Subgraph
from stream.errors import UserError

_NODE_FIELDS = {"name": "string", "type": "string", "mentions": "long", "fellowship": "string"}
_EDGE_FIELDS = {
    "relation": "string",
    "weight": "double",
    "attitude": "double",
    "evidence": "double",
    "observations": "long",
}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_graph(path: Path) -> Subgraph:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Subgraph)
    except (ValueError, msgspec.DecodeError) as error:
        raise UserError(f"{path} is not a graph.json from `analyze` or `export`: {error}") from error


def graphml(graph: Subgraph) -> bytes:
    """Entities without an edge are left out."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, fields in (("node", _NODE_FIELDS), ("edge", _EDGE_FIELDS)):
        for name, kind in fields.items():
            SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    body = SubElement(root, "graph", edgedefault="undirected")
    for node in _nodes(graph):
        element = SubElement(body, "node", id=_text(node.id))
        for name, value in _values(node, _NODE_FIELDS):
            SubElement(element, "data", key=name).text = value
    for edge in graph.edges:
        element = SubElement(body, "edge", source=_text(edge.a), target=_text(edge.b))
        for name, value in _values(edge, _EDGE_FIELDS):
            SubElement(element, "data", key=name).text = value
    return _document(root)


def gexf(graph: Subgraph) -> bytes:
    """Gephi's layouts need positive weights, so an edge's is its size, and `signed_weight` has the sign."""
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft", version="1.2")
    body = SubElement(root, "graph", defaultedgetype="undirected")
    for owner, fields in (("node", _NODE_FIELDS), ("edge", _EDGE_FIELDS)):
        declared = SubElement(body, "attributes", {"class": owner})
        for name, kind in fields.items():
            SubElement(declared, "attribute", id=_gexf_name(name), title=_gexf_name(name), type=kind)
    nodes, edges = SubElement(body, "nodes"), SubElement(body, "edges")
    for node in _nodes(graph):
        element = SubElement(nodes, "node", id=_text(node.id), label=_text(node.name))
        _add_gexf_values(element, node, _NODE_FIELDS)
    for i, edge in enumerate(graph.edges):
        ends = {"source": _text(edge.a), "target": _text(edge.b)}
        element = SubElement(edges, "edge", ends, id=str(i), weight=str(abs(edge.weight)))
        _add_gexf_values(element, edge, _EDGE_FIELDS)
    return _document(root)


WRITERS = {"graphml": graphml, "gexf": gexf}


def _nodes(graph: Subgraph) -> list[GraphNode]:
    """The ends of the edges, each with its fellowship's name in place of the id."""
    names = {camp.id: camp.name for camp in graph.fellowships}
    known = {e.id: replace(e, fellowship=names.get(e.fellowship or "")) for e in graph.entities}
    ends = sorted({end for edge in graph.edges for end in (edge.a, edge.b)})
    return [known.get(end) or GraphNode(end, end, None, 0, None) for end in ends]


def _values(row: GraphNode | Edge, fields: dict[str, str]) -> list[tuple[str, str]]:
    return [(name, _text(value)) for name in fields if (value := getattr(row, name)) is not None]


def _add_gexf_values(element: Element, row: GraphNode | Edge, fields: dict[str, str]) -> None:
    values = SubElement(element, "attvalues")
    for name, value in _values(row, fields):
        SubElement(values, "attvalue", {"for": _gexf_name(name), "value": value})


def _gexf_name(field: str) -> str:
    return "signed_weight" if field == "weight" else field


def _text(value: object) -> str:
    return NOT_XML.sub("\ufffd", str(value))


def _document(root: Element) -> bytes:
    indent(root)
    written: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return written + b"\n"
