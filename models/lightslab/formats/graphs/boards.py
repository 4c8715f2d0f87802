"""The boards of --graph, --wiring and --matrix, from what the reader of any format gives."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any
from unicodedata import normalize

from lightslab.board import Board
from lightslab.errors import InputError
from lightslab.formats.graphs.documents import Edges
from lightslab.formats.graphs.lists import INTEGER
from lightslab.formats.options import DEFAULTS, ReadOptions
from lightslab.formats.reading import read_file
from lightslab.formats.source import File, Source
from lightslab.formats.text.one_liners import wired_board
from lightslab.wires import check_wire_count


def read_board(kind: str, source: Source, options: ReadOptions = DEFAULTS) -> Board:
    """`kind` is the flag that names the file: "graph", "wiring" or "matrix"."""
    return read_file(source, options, kind, _BOARD_MAKERS[kind])


def _wired(buttons: list[list[int]], file: File) -> Board:
    highest = max((light for each in buttons for light in each), default=1)
    lights = highest if file.options.lights is None else file.options.lights
    return wired_board(lights, buttons, file.options.states or 2)


def _of_matrix(matrix: Any, file: File) -> Board:
    steps = matrix.T if file.options.transpose else matrix
    return Board.from_matrix(steps, states=file.options.states or 2)


def _of_edges(edges: Edges, file: File) -> Board:
    """A node with no edge stands alone on its line, or is counted in `lights`."""
    (rows, is_directed), options = edges, file.options
    if not rows:
        raise InputError("the file has no edges: write one a line, such as 1 2")
    is_numbered = all(INTEGER.fullmatch(end) for ends in rows for end in ends)
    ends, labels = _numbered(rows, options.lights) if is_numbered else _named(rows, file)
    return Board.graph(
        [pair for pair in ends if len(pair) == 2],
        nodes=labels,
        directed=options.directed or is_directed,
        toggles_self=not options.neighbours_only,
        states=options.states or 2,
    )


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


def _named(rows: list[list[str]], file: File) -> _Ends:
    if file.options.lights is not None:
        raise InputError("--lights counts numbered nodes: give each named node a line instead")
    names = list(dict.fromkeys(name for ends in rows for name in ends))
    spellings: dict[str, str] = {}
    for name in names:
        other = spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name:
            file.ledger.note(None, f"{name!r} and {other!r} are read as two nodes.")
            break
    return rows, names


_BOARD_MAKERS: dict[str, Callable[[Any, File], Board]] = {
    "graph": _of_edges,
    "wiring": _wired,
    "matrix": _of_matrix,
}
