"""Decide a file's format, once, from how it begins, and hand it to its reader."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from lightslab.errors import InputError
from lightslab.formats.options import ReadOptions
from lightslab.formats.registry import FILE_FORMATS, FOREIGN_OPENINGS, format_signed, loaded
from lightslab.formats.source import REMARK_LINE, Content, File, Source, decoded, read_with


def read_file(
    source: Source, options: ReadOptions, kind: str, finish: Callable[[Any, File], Content]
) -> Content:
    """`finish` takes what the reader gives. `kind` is the flag that names the file: "graph"."""

    def read(file: File) -> Content:
        name, file = _recognised(file)
        if trials := file.ledger.trials:  # a workbook is larger than it looks
            trials.file_size = max(trials.file_size, len(file.text))
        form = FILE_FORMATS[name]
        if (reader := getattr(form, kind)) is None:
            flag = next(each for each in ("file", "graph", "matrix") if getattr(form, each))
            raise InputError(f"the format {name} is not read here: it goes with --{flag}")
        return finish(loaded(reader)(file), file)

    # A target is read as a level is, but takes fewer flags.
    flag, kind = f"--{kind}", kind.replace("target", "file")
    return read_with(read, source, options, flag)


def _recognised(file: File) -> tuple[str, File]:
    signed = format_signed(file.stream, or_foreign=file.options.format is None)
    name = file.options.format or signed
    for each in filter(None, (signed, name)):
        if convert := FILE_FORMATS[each].as_text:
            return name or each, file._replace(text=loaded(convert)(file), encoding=each)
    if name and FILE_FORMATS[name].signature:
        return name, file
    file = decoded(file)
    return name or _format_of(file.text), file


def _format_of(text: str) -> str:
    opening = REMARK_LINE.sub("", text[:4096])
    for name, form in FILE_FORMATS.items():
        is_like = form.opening and re.search(form.opening, opening, re.MULTILINE)
        if is_like and (form.is_meant is None or loaded(form.is_meant)(text)):
            return name
    for sign, kind in FOREIGN_OPENINGS.items():
        if re.search(sign, opening, re.MULTILINE):
            raise InputError(f"this looks like {kind}")
    return "text"
