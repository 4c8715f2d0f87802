"""Decide a file's format, once, from how it begins, and hand it to its reader."""

from __future__ import annotations

import io
import re
from typing import IO, Any

from lightslab.errors import InputError
from lightslab.formats.options import ReadOptions
from lightslab.formats.registry import FILE_FORMATS, loaded
from lightslab.formats.source import REMARK_LINE, File, Source, check_parts, decoded, opened

_FOREIGN_SIGNATURES = {
    (b"\xd0\xcf\x11\xe0",): "an old or locked workbook: save it as CSV or .xlsx",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "a compressed file: unpack it first",
    (b"\xff\xd8\xff", b"GIF8", b"%PDF"): "a picture, but no PNG: save a PNG, one pixel per cell",
    (b"{\\rtf",): "rich text: save it as plain text",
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


def read_file(source: Source, options: ReadOptions, kind: str, *more: Any) -> Any:
    """What the format's reader gives. `kind` is the flag that names the file, such as "graph"."""
    with opened(source) as stream:
        name, file = _recognised(stream, options, isinstance(source, io.TextIOBase))
        form = FILE_FORMATS[name]
        if (reader := getattr(form, kind)) is None:
            flag = next(each for each in ("file", "graph", "matrix") if getattr(form, each))
            raise InputError(f"the format {name} is not read here: give it with --{flag}")
        return loaded(reader)(file, *more)


def _recognised(stream: IO[bytes], options: ReadOptions, is_decoded: bool) -> tuple[str, File]:
    head = stream.read(8)
    stream.seek(0)
    for starts, kind in _FOREIGN_SIGNATURES.items():
        if head.startswith(starts) and options.format is None:
            raise InputError(f"the file is {kind}")
    forms = FILE_FORMATS.items()
    signed = next(
        (n for n, form in forms if form.signature and head.startswith(form.signature)), ""
    )
    name, file = options.format or signed, File(stream, options)
    for each in filter(None, (signed, name)):
        if convert := FILE_FORMATS[each].as_text:
            return name, file._replace(text=loaded(convert)(file), encoding=each)
    if name and FILE_FORMATS[name].signature:
        return name, file
    text, encoding = decoded(stream, "utf-8" if is_decoded else options.encoding)
    check_parts(text)
    stream.seek(0)  # plistlib takes the bytes
    return name or _format_of(text), file._replace(text=text, encoding=encoding)


def _format_of(text: str) -> str:
    opening = REMARK_LINE.sub("", text[:4096])
    for name, form in FILE_FORMATS.items():
        if form.opening and re.search(form.opening, opening, re.MULTILINE):
            return name
    for sign, kind in _FOREIGN_OPENINGS.items():
        if re.search(sign, opening, re.MULTILINE):
            raise InputError(f"this looks like {kind}")
    return "text"
