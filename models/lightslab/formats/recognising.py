"""Decide a file's format, once, from how it begins."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from lightslab.errors import InputError
from lightslab.formats.options import ReadOptions
from lightslab.formats.source import NPY, Source, check_parts, decoded, opened
from lightslab.formats.tables.workbooks import csv_of_workbook

# What the first bytes show, and what the first lines of text show.
_SIGNATURES = {NPY: "npy", b"\x89PNG\r\n\x1a\n": "png", b"PK\3\4": "xlsx", b"bplist0": "plist"}
_FOREIGN_SIGNATURES = {
    (b"\xd0\xcf\x11\xe0",): "an old or locked workbook: save it as CSV or .xlsx",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "a compressed file: unpack it first",
    (b"\xff\xd8\xff", b"GIF8", b"%PDF"): "a picture, but no PNG: save a PNG, one pixel per cell",
    (b"{\\rtf",): "rich text: save it as plain text",
}
_OPENINGS = {
    r"\A\s*+<(?s:.*?)(?<=<)plist\b": "plist",
    r"\A\s*+<(?s:.*?)(?<=<)graphml\b": "graphml",
    r"\A\s*+%%MatrixMarket": "mtx",
    r"^[ \t]*+graph\s*+\[\s*+[a-z]": "gml",
    r'\A(?:\s*+\[)*+\s*+\{\s*+"[^"\n]*+"\s*+:': "json",  # an object; mere lists are text
    r'\A\s*+\[\s*+"(?:[^"/\n]++/|[^"|\s]{2,}+\|[^"|\s]{2})': "json",  # ["01/10", …
}
_AS_JSON = "keep only the lists, as JSON such as [[0, 1], [1, 0]]"
_FOREIGN_OPENINGS = {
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
REMARK_LINE = re.compile(r"^[ \t]*+(?://|# |```).*", re.MULTILINE)  # as people put around JSON
_FLAG_FOR = {"mtx": "--matrix", **dict.fromkeys(("edges", "adjlist", "graphml", "gml"), "--graph")}


class File(NamedTuple):
    format: str
    stream: IO[bytes]
    text: str = ""
    encoding: str = "utf-8"


@contextmanager
def recognised(source: Source, options: ReadOptions, wanted: Collection[str]) -> Iterator[File]:
    """The open file, if it is text or in a `wanted` format. A workbook comes as its CSV."""
    with opened(source) as stream:
        file = _file_of(stream, options, is_decoded=isinstance(source, io.TextIOBase))
        if file.format not in ("text", "csv", *wanted):
            flag = _FLAG_FOR.get(file.format, "--file")
            raise InputError(f"the format {file.format} is not read here: give it with {flag}")
        yield file


def _file_of(stream: IO[bytes], options: ReadOptions, is_decoded: bool) -> File:
    head = stream.read(8)
    stream.seek(0)
    for starts, kind in _FOREIGN_SIGNATURES.items():
        if head.startswith(starts) and options.format is None:
            raise InputError(f"the file is {kind}")
    signed = next((name for start, name in _SIGNATURES.items() if head.startswith(start)), None)
    if "xlsx" in (signed, options.format):
        layout = "text" if options.format in (None, "xlsx") else options.format
        return File(str(layout), stream, csv_of_workbook(stream), "xlsx")
    if (name := options.format or signed) in ("npy", "png", "plist"):
        return File(str(name), stream)
    text, encoding = decoded(stream, "utf-8" if is_decoded else options.encoding)
    check_parts(text)
    stream.seek(0)  # plistlib takes the bytes
    return File(name or _format_of(text[:4096]), stream, text, encoding)


def _format_of(opening: str) -> str:
    opening = REMARK_LINE.sub("", opening)
    for sign, name in _OPENINGS.items():
        if re.search(sign, opening, re.MULTILINE):
            return name
    for sign, kind in _FOREIGN_OPENINGS.items():
        if re.search(sign, opening, re.MULTILINE):
            raise InputError(f"this looks like {kind}")
    return "text"
