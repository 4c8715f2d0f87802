"""Graphs as other programs save them: GraphML, GML and JSON."""

from __future__ import annotations

import re
from typing import Any

import networkx as nx

from lightslab.errors import InputError, quoted
from lightslab.formats.source import File, note, refusing_damage
from lightslab.formats.tables.structured import parse_json

Edges = tuple[list[list[str]], bool]  # two ends or a lone node each, and whether they are one-way


@refusing_damage("graph")
def read_graphml(file: File) -> Edges:
    if len(re.findall(r"<graph[\s>]", file.text)) > 1:
        raise InputError("the GraphML file holds several graphs: keep one")
    return _edges_of_graph(nx.parse_graphml(file.text))


@refusing_damage("graph")
def read_gml(file: File) -> Edges:
    graph = nx.parse_gml(file.text, label="id")
    labels = nx.get_node_attributes(graph, "label")
    is_labelled = len(set(labels.values())) == len(graph)
    return _edges_of_graph(nx.relabel_nodes(graph, labels) if is_labelled else graph)


def _edges_of_graph(graph: Any) -> Edges:
    rows = [[node] for node in graph] + list(graph.edges())
    return [[str(end) for end in ends] for ends in rows], graph.is_directed()


@refusing_damage("graph")
def read_json(file: File) -> Edges:
    [value] = parse_json(file.text).values()
    fields = value if isinstance(value, dict) else {"edges": value}
    if not fields.keys() & {"edges", "links", "nodes"}:
        if not all(isinstance(each, list) for each in fields.values()):
            raise InputError('a graph in JSON is a list of edges, or of neighbours: {"a": ["b"]}')
        neighbours = {node: list(map(str, each)) for node, each in fields.items()}
        return _edges_of_graph(nx.from_dict_of_lists(neighbours, nx.DiGraph))[0], False
    key = "edges" if "edges" in fields else "links"
    if key not in fields:
        raise InputError('the graph has "nodes" but no "edges" or "links": add or rename them')
    if unused := fields.keys() - {key, "nodes", "directed", "multigraph", "graph"}:
        note(f"These keys are not used: {', '.join(map(quoted, sorted(unused)))}.")
    graph = nx.DiGraph()
    graph.add_nodes_from(n["id"] if isinstance(n, dict) else n for n in fields.get("nodes", ()))
    for edge in fields[key]:
        ends = [edge["source"], edge["target"]] if isinstance(edge, dict) else edge
        if not isinstance(ends, list) or len(ends) != 2:
            raise InputError(f"an edge has two ends, not {quoted(str(edge))}: or give --matrix")
        if "nodes" in fields and not all(end in graph for end in ends):
            raise InputError(f"the edge {quoted(str(ends))} ends at no node: add it to the nodes")
        graph.add_edge(*ends)
    return _edges_of_graph(graph)[0], fields.get("directed") is True
