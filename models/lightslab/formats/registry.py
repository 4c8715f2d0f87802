"""The formats of files: how each is known, and what reads it. A format is one line here."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import IO, Any, NamedTuple

from lightslab.errors import InputError


class FileFormat(NamedTuple):
    """A reader is named `module:function`, so that it loads on first use. It takes a `File`."""

    signature: bytes | None = None  # how a binary file begins
    opening: str | None = None  # a pattern in the first lines of a text
    is_meant: str | None = None  # confirms that pattern, given the whole text
    as_text: str | None = None  # gives the text that the readers below get
    # The reader for each flag, and what it gives.
    file: str | None = None  # a `Pack`
    graph: str | None = None  # `Edges`
    wiring: str | None = None  # each button's lights
    matrix: str | None = None  # an array, dense or sparse
    costs: str | None = None  # a dense array


_LEVELS, _JSON_LEVELS = "text.layouts:read_text", "tables.structured:read_json"
_EDGES, _NODE_LINKS = "graphs.lists:read_edges", "graphs.documents:read_json"
_ARRAY = "binary.arrays:load_array"
_TEXT = FileFormat(
    file=_LEVELS,
    graph=_EDGES,
    wiring="graphs.lists:read_buttons",
    matrix="tables.number_grids:read_matrix_rows",
    costs="tables.number_grids:read_cost_rows",
)
_XML = r"\A\s*+<(?s:.*?)(?<=<)"
_TWO_PAIRS = r"\A(?:\s*+\d++[ \t]++\d++[ \t]*+[\r\n]){2}"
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
    "xlsx": _TEXT._replace(signature=b"PK\3\4", as_text="binary.workbooks:csv_of_workbook"),
    "plist": FileFormat(b"bplist0", rf"{_XML}plist\b", file="tables.structured:read_plist"),
    "npy": FileFormat(b"\x93NUMPY", file="binary.arrays:read_npy", matrix=_ARRAY, costs=_ARRAY),
    "png": FileFormat(b"\x89PNG\r\n\x1a\n", file="binary.arrays:read_png"),
    "edges": FileFormat(graph=_EDGES),
    "adjlist": FileFormat(graph=_EDGES),
    "graphml": FileFormat(opening=rf"{_XML}graphml\b", graph="graphs.documents:read_graphml"),
    "gml": FileFormat(opening=r"^[ \t]*+graph\s*+\[\s*+[a-z]", graph="graphs.documents:read_gml"),
    "mtx": FileFormat(opening=r"\A\s*+%%MatrixMarket", matrix="graphs.matrices:read_mtx"),
    "alist": FileFormat(
        None, _TWO_PAIRS, "graphs.matrices:is_alist", matrix="graphs.matrices:read_alist"
    ),
}

# What we know, but do not read.
_FOREIGN_SIGNATURES = {
    (b"\xd0\xcf\x11\xe0",): "an old or locked workbook: save it as CSV or .xlsx",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "a compressed file: unpack it first",
    (b"\xff\xd8\xff", b"GIF8", b"%PDF"): "a picture, but no PNG: save a PNG, one pixel per cell",
    (b"{\\rtf",): "rich text: save it as plain text",
}
_AS_JSON = "keep only the lists, as JSON such as [[0, 1], [1, 0]]"
FOREIGN_OPENINGS = {
    r"\A\s*+<(?:\?xml|!DOCTYPE|\w[^<>]*+>\s*+<\w|\w++[^<>]*+>[^<>\n]++</)": (
        "XML or HTML: convert it to CSV or JSON, or a graph to GraphML"
    ),
    r"^[ \t]*+(?:strict )?(?:di)?graph\b[^{\n]*+\s*+\{": (
        "Graphviz DOT: convert it to GML with gv2gml, or keep only its edges, one a line"
    ),
    r"^[ \t]*+[\w.]++ *+(?:<-|=) *+(?:c|matrix|rbind)\(": f"R code: {_AS_JSON}",
    r"^[ \t]*+(?:(?:const|let|var|export|static|int|bool) [\w \[\]:]++=|(?:function|def) \w++\()": (
        f"JavaScript or other source code: {_AS_JSON}"
    ),
    r"\A(?:\s*+\[)*+\s*+\{\s*+(?:'[^'\n]*+'|\w++)\s*+:": (
        "a Python or JavaScript object: save it as JSON, with its keys in double quotes"
    ),
}


def format_signed(stream: IO[bytes], or_foreign: bool = True) -> str | None:
    """The binary format that the first bytes show. `or_foreign` refuses one that we don't read."""
    head = stream.read(8)
    stream.seek(0)
    for starts, kind in _FOREIGN_SIGNATURES.items():
        if or_foreign and head.startswith(starts):
            raise InputError(f"the file is {kind}")
    signatures = ((name, form.signature) for name, form in FILE_FORMATS.items())
    return next((name for name, start in signatures if start and head.startswith(start)), None)


def loaded(reader: str) -> Callable[..., Any]:
    module, _, name = reader.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"lightslab.formats.{module}"), name)
    return function
