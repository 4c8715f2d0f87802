"""The formats of files: how each is known, and what reads it. A format is one line here."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple


class FileFormat(NamedTuple):
    """A reader is named `module:function`, so that it loads on first use. It takes a `File`."""

    signature: bytes | None = None  # how a binary file begins
    opening: str | None = None  # a pattern in the first lines of a text
    as_text: str | None = None  # gives the text that the readers below get
    # The reader for each flag, and what it gives.
    file: str | None = None  # a `Pack`
    graph: str | None = None  # `Edges`
    wiring: str | None = None  # each button's lights
    matrix: str | None = None  # an array, dense or sparse
    costs: str | None = None  # a dense array


_LEVELS, _JSON_LEVELS = "text.layouts:read_text", "tables.structured:read_json"
_EDGES, _NODE_LINKS = "graphs.edge_lists:read_edges", "graphs.documents:read_json"
_NUMBERS, _ARRAY = "tables.number_grids:read_numbers", "binary.arrays:load_array"
_TEXT = FileFormat(None, None, None, _LEVELS, _EDGES, "graphs.wiring:read_buttons", *[_NUMBERS] * 2)
_XML = r"\A\s*+<(?s:.*?)(?<=<)"
# An object, or a list of one-line boards. Mere lists are text.
_JSON = (
    r'\A(?:\s*+\[)*+\s*+\{\s*+"[^"\n]*+"\s*+:'
    r'|\A\s*+\[\s*+"(?:[^"/\n]++/|[^"|\s]{2,}+\|[^"|\s]{2})'
)
TEXT_LAYOUTS = ("drawing", "lines", "lists", "table")  # "text" and "csv" stand for any of these

FILE_FORMATS = {
    "text": _TEXT,
    "csv": _TEXT,
    **dict.fromkeys(TEXT_LAYOUTS, FileFormat(file=_LEVELS)),
    "json": FileFormat(opening=_JSON, file=_JSON_LEVELS, graph=_NODE_LINKS),
    "jsonl": FileFormat(file=_JSON_LEVELS),
    "xlsx": _TEXT._replace(signature=b"PK\3\4", as_text="tables.workbooks:csv_of_workbook"),
    "plist": FileFormat(b"bplist0", rf"{_XML}plist\b", file="tables.structured:read_plist"),
    "npy": FileFormat(b"\x93NUMPY", file="binary.arrays:read_npy", matrix=_ARRAY, costs=_ARRAY),
    "png": FileFormat(b"\x89PNG\r\n\x1a\n", file="binary.arrays:read_png"),
    "edges": FileFormat(graph=_EDGES),
    "adjlist": FileFormat(graph=_EDGES),
    "graphml": FileFormat(opening=rf"{_XML}graphml\b", graph="graphs.documents:read_graphml"),
    "gml": FileFormat(opening=r"^[ \t]*+graph\s*+\[\s*+[a-z]", graph="graphs.documents:read_gml"),
    "mtx": FileFormat(opening=r"\A\s*+%%MatrixMarket", matrix="graphs.matrix_market:read_mtx"),
}


def loaded(reader: str) -> Callable[..., Any]:
    module, _, name = reader.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"lightslab.formats.{module}"), name)
    return function
