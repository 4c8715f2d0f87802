"""Graphs as other programs save them: GraphML, GML and JSON."""

from __future__ import annotations

import re
from typing import Any

from lightslab.errors import InputError, quoted
from lightslab.formats.source import File, refusing_damage
from lightslab.formats.tables.structured import entered_markup, parse_json

Edges = tuple[list[list[str]], bool]  # two ends or a lone node each, and whether they are one-way

_GRAPHML_MARKUP = (
    "graphml graph node edge key data default "
    "id source target directed edgedefault for attr.name attr.type schemaLocation"
)
_OWN_KEYS = ("graph", "directed", "multigraph", "version", "node", "id", "edge", "source", "target")
_NOT_GML_KEYS = re.compile(r'"[^"]*+"|#.*')


@refusing_damage("graph")
def read_graphml(file: File) -> Edges:
    import networkx as nx

    root = entered_markup(file.text, _GRAPHML_MARKUP, file.ledger)
    if len(list(root.iter("graph"))) > 1:
        raise InputError("the GraphML file holds several graphs: keep one")
    for tag, needed in (("node", "id"), ("edge", "source"), ("edge", "target")):
        if any(needed not in each.attrib for each in root.iter(tag)):  # NetworkX would say "None"
            raise InputError(f"a GraphML {tag} has no {needed}: add it")
    file.ledger.enter("attributes", [key.get("attr.name", "key") for key in root.iter("key")])
    return _edges_of(nx.parse_graphml(file.text))


@refusing_damage("graph")
def read_gml(file: File) -> Edges:
    """Nodes go by `label` or, as gv2gml writes them, by `name`, if each has one of its own."""
    import networkx as nx

    graph = nx.parse_gml(file.text, label="id")
    keys = re.findall(r"\b[A-Za-z]\w*+", _NOT_GML_KEYS.sub(" ", file.text))
    file.ledger.enter("keys", [key for key in dict.fromkeys(keys) if key not in _OWN_KEYS])
    for key in ("label", "name"):
        names = nx.get_node_attributes(graph, key)
        if len(set(map(str, names.values()))) == len(graph):
            file.ledger.use("keys", [key] if keys.count(key) == len(graph) else [])
            return _edges_of(nx.relabel_nodes(graph, names))
    return _edges_of(graph)


def _edges_of(graph: Any) -> Edges:
    rows = [[node] for node in graph] + list(graph.edges())
    return [[str(end) for end in ends] for ends in rows], graph.is_directed()


@refusing_damage("graph")
def read_json(file: File) -> Edges:
    value, *others = parse_json(file.text).values()
    if others:
        raise InputError("the file holds several JSON values: put all the edges in one list")
    fields = value if isinstance(value, dict) else {"edges": value}
    if not fields.keys() & {"edges", "links", "nodes"}:
        if not all(isinstance(each, list) for each in fields.values()):
            raise InputError('a graph in JSON is a list of edges, or of neighbours: {"a": ["b"]}')
        edges = [[node, _name(other)] for node, others in fields.items() for other in others]
        return [[node] for node in fields] + edges, False

    # What is taken out of the objects below is used.
    if (links := fields.pop("edges" if "edges" in fields else "links", None)) is None:
        raise InputError('the graph has "nodes" but no "edges" or "links": add or rename them')
    has_nodes, listed = "nodes" in fields, fields.pop("nodes", [])
    nodes = {_name(each.pop("id") if isinstance(each, dict) else each): () for each in listed}
    edges = []
    for link in links:
        ends = [link.pop("source"), link.pop("target")] if isinstance(link, dict) else link
        if not isinstance(ends, list) or len(ends) != 2:
            fix = "give a matrix to --matrix" if _is_matrix(value) else "write it as [1, 2]"
            raise InputError(f"an edge has two ends, not {quoted(str(link))}: {fix}")
        edges.append(list(map(_name, ends)))
        if has_nodes and not nodes.keys() >= set(edges[-1]):
            raise InputError(f"the edge {quoted(str(ends))} ends at no node: add it to the nodes")
    is_directed = fields.get("directed") is True
    for each in (fields, *listed, *links):
        left = each.items() if isinstance(each, dict) else ()
        file.ledger.enter("keys", [key for key, rest in left if not _is_structure(key, rest)])
    if value is links and len(edges) == len({end for ends in edges for end in ends}):
        file.ledger.note(None, "Each pair is read as an edge, not as the neighbours of a node.")
    return [[node] for node in nodes] + edges, is_directed


def _is_matrix(value: Any) -> bool:
    """Whether it is even rows of 0 and 1, which --matrix is sure to take."""
    return all(
        isinstance(row, list) and len(row) == len(value[0]) > 0 and all(x in (0, 1) for x in row)
        for row in value
    )


def _name(node: object) -> str:
    if isinstance(node, list | dict | None):
        raise InputError(f"a node is a name or a number, not {quoted(str(node))}: correct it")
    return str(node)


def _is_structure(key: str, value: object) -> bool:
    return value in ({}, [], "", None) or (key in _OWN_KEYS and isinstance(value, bool))
