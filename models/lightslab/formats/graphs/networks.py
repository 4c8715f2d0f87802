"""Wiring that is no grid: a graph, each button's lights, or a matrix."""

from __future__ import annotations

import io
import re
from collections.abc import Hashable, Sequence
from typing import Any
from unicodedata import normalize

from lightslab.board import Board
from lightslab.errors import InputError, quoted
from lightslab.formats.graphs.edge_lists import ARROW, INTEGER, edges_in
from lightslab.formats.options import DEFAULTS, ReadOptions
from lightslab.formats.recognising import File, recognised
from lightslab.formats.source import Line, Source, lines_of, note, problem, refusing_damage
from lightslab.formats.tables.structured import parse_json
from lightslab.formats.text import nested_lists
from lightslab.formats.text.game_ids import wired_board
from lightslab.formats.text.marks import Legend
from lightslab.formats.text.number_grids import numbers_in, without_titles
from lightslab.formats.text.splitting import FILLER, unquoted, without_remark
from lightslab.wires import check_wire_count

_COMMENT = re.compile(r'[\s"]*+(#(?!N/A|[A-Z/0]++[!?])|//|%|```|sep=.$)')  # not Excel's #REF!
_NEIGHBOURS = re.compile(r"\s*+(?:[^\s:,;]++\s*+:(?:[\s\[({]|$)|\d++:[\d, ]++$)")  # 1: 2 3
_ARROW_TO_LIST = re.compile(r"(?:->|→)\s*+[\[({]")
_ASSIGNMENT = re.compile(r"^\s*+\w++\s*+=")
_LIGHT = re.compile(r"([0-9]{1,18})(\.0+)?")


def read_graph(source: Source, options: ReadOptions = DEFAULTS) -> Board:
    """A node with no edge stands alone on its line, or is counted in `nodes`."""
    with recognised(source, options, ("edges", "adjlist", "graphml", "gml", "json")) as file:
        is_list = file.format == "text" and re.match(r"\s*\[\s*\[", file.text)
        if file.format in ("graphml", "gml"):
            rows, is_directed = _edges_of_graph(_parsed_graph(file))
        elif file.format == "json" or is_list:
            rows, is_directed = _edges_of_json(file.text)
        else:
            rows, is_directed = _edges_of_text(file, options.header, options.directed), False
    if not rows:
        raise InputError("the file has no edges: write one a line, such as 1 2")
    is_numbered = all(INTEGER.fullmatch(end) for ends in rows for end in ends)
    ends, labels = (_numbered if is_numbered else _named)(rows, options.lights)
    return Board.graph(
        [pair for pair in ends if len(pair) == 2],
        nodes=labels,
        directed=options.directed or is_directed,
        toggles_self=not options.neighbours_only,
        states=options.states or 2,
    )


def _edges_of_text(file: File, has_header: bool, directed: bool) -> list[list[str]]:
    lines = _content(_page(file.text))
    for number, _ in (line for line in lines if not directed and ARROW.search(line.text)):
        raise problem(number, "an arrow is one-way: give --directed, or write A B")
    has_colons = 2 * sum(bool(_NEIGHBOURS.match(line.text)) for line in lines) > len(lines)
    is_adjacency = has_colons or _ARROW_TO_LIST.search(file.text)
    if file.format != "adjlist" and not (file.format == "text" and is_adjacency):
        return edges_in(lines, has_header)
    import networkx as nx

    lines = lines[has_header:]
    for number, text in lines if is_adjacency else ():
        # Spaces separate neighbours only where commas don't, or "New York" would be two.
        node, *neighbours = re.split(r":|->|→|,", text)
        names = [node, *neighbours] if len(neighbours) > 1 else [node]
        if any(len(name.strip(" \t;()[]{}").split()) > 1 for name in names):
            fix = "write one node before its neighbours, and no space in a name: a: b c"
            raise problem(number, f"in an adjacency list, {fix}")
    plain = [" ".join(re.sub(r"->|[→:,;()\[\]{}\"']", " ", text).split()) for _, text in lines]
    return _edges_of_graph(nx.parse_adjlist(filter(None, plain), create_using=nx.DiGraph))[0]


@refusing_damage("graph")
def _parsed_graph(file: File) -> Any:
    import networkx as nx

    if file.format == "graphml":
        if len(re.findall(r"<graph[\s>]", file.text)) > 1:
            raise InputError("the GraphML file holds several graphs: keep one")
        return nx.parse_graphml(file.text)
    graph = nx.parse_gml(file.text, label="id")
    labels = nx.get_node_attributes(graph, "label")
    return nx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph


def _edges_of_graph(graph: Any) -> tuple[list[list[str]], bool]:
    rows = [[node] for node in graph] + list(graph.edges())
    return [[str(end) for end in ends] for ends in rows], graph.is_directed()


@refusing_damage("graph")
def _edges_of_json(text: str) -> tuple[list[list[str]], bool]:
    import networkx as nx

    [value] = parse_json(text).values()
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


_Ends = tuple[Sequence[Sequence[Hashable]], Sequence[Hashable]]  # the rows, and all the nodes


def _numbered(rows: list[list[str]], count: int | None) -> _Ends:
    numbers = [[int(end.partition(".")[0]) for end in ends] for ends in rows]
    found = sorted({end for ends in numbers for end in ends})
    if count is None:
        return numbers, found
    first = min(found[0], 1)
    if found[-1] >= first + count:
        raise InputError(f"node {found[-1]} lies past --lights {count}: raise that number")
    check_wire_count(count)
    return numbers, range(first, first + count)


def _named(rows: list[list[str]], count: int | None) -> _Ends:
    if count is not None:
        raise InputError("--lights counts numbered nodes: give each named node a line instead")
    names = list(dict.fromkeys(name for ends in rows for name in ends))
    spellings: dict[str, str] = {}
    for name in names:
        other = spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name:
            note(f"{name!r} and {other!r} are read as two nodes.")
            break
    return rows, names


def read_wiring(source: Source, options: ReadOptions = DEFAULTS) -> Board:
    """Each button's lights: in brackets, or else a button a line."""
    with recognised(source, options, ()) as file:
        page = _page(file.text)
    content = [Line(number, _ASSIGNMENT.sub("", text)) for number, text in _content(page)]
    lines = without_titles(content[options.header :])
    is_bare = not any(re.search(r"[\[\](){}]", text) for _, text in lines)
    if not is_bare:
        lists = nested_lists.lists_in(lines, Legend(), titles=False)
        lines = [row for each in lists for row in nested_lists.rows_or_self(each)]
    elif lines:
        for number, text in page[lines[0].number : lines[-1].number]:
            if not text.strip(FILLER):
                raise problem(number, "this gap may be a button: remove it, or write () (1,2) …")
    buttons = [_lights(line, options.numbering.first) for line in lines]
    if len(buttons) > 2 and buttons[0] == [len(buttons) - options.numbering.first] and is_bare:
        note(f"line {lines[0].number}: this is read as a button. If it counts them, give --header.")
    highest = max((light for each in buttons for light in each), default=1)
    lights = highest if options.lights is None else options.lights
    return wired_board(lights, buttons, options.states or 2)


def _lights(line: Line, first: int) -> list[int]:
    lights = []
    for word in re.findall(r"[^\s,;|]+", unquoted(line.text)):
        if not (light := _LIGHT.fullmatch(word)) or int(light[1]) < first:
            raise problem(
                line.number,
                f"{quoted(word)} is no light: use numbers from {first}, --numbering 0 for numbers "
                "from 0, or --file for a machine line",
            )
        lights.append(int(light[1]) + 1 - first)
    return lights


def read_matrix(source: Source, options: ReadOptions = DEFAULTS) -> Board:
    """A matrix of lights × buttons, or with `transpose` of buttons × lights."""
    with recognised(source, options, ("mtx", "npy")) as file:
        matrix = _market_matrix(file.text) if file.format == "mtx" else numbers_in(file, options)
    return Board.from_matrix(matrix.T if options.transpose else matrix, states=options.states or 2)


def _market_matrix(text: str) -> Any:
    from scipy.io import mminfo, mmread

    data = "\n".join([*text.strip().splitlines(), ""]).encode()
    with refusing_damage("Matrix Market"):
        check_wire_count(max(mminfo(io.BytesIO(data))[:3]))
        return mmread(io.BytesIO(data))


def _page(text: str) -> list[Line]:
    legend = Legend()
    return [Line(number, without_remark(each, legend)) for number, each in lines_of(text)]


def _content(page: list[Line]) -> list[Line]:
    return [each for each in page if each.text.strip(FILLER) and not _COMMENT.match(each.text)]
