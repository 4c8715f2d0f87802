"""From a path, a stream or bytes to numbered lines of text."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from lightslab.errors import InputError, TooLarge

MAX_TEXT_BYTES = 256_000_000
MAX_LINES = 2_000_000
MAX_PARTS = 10_000_000

Source = str | os.PathLike[str] | bytes | IO[Any]

_BYTE_ORDER_MARKS = {  # UTF-32 first: its mark begins with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_OTHER_KINDS = {
    (b"PK\3\4", b"\xd0\xcf\x11\xe0"): "a workbook or an archive: save it as CSV, or unpack it",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "compressed: unpack it first",
    (b"\xff\xd8\xff", b"GIF8", b"%PDF"): "a picture, but no PNG: save a PNG, one pixel per cell",
    (b"{\\rtf",): "rich text: save it as plain text",
}
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f]")


class Line(NamedTuple):
    number: int
    text: str


class Record(NamedTuple):
    """A line that is split into fields."""

    line: int
    fields: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(text.strip()) for text in self.fields)

    def at(self, position: int) -> str:
        return self.fields[position] if position < len(self.fields) else ""


def problem(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}")


def quoted(text: str) -> str:
    """The user's text, short enough for a message."""
    return repr(text if len(text) <= 30 else f"{text[:29]}…")


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    """The bytes of a source, as a stream."""
    if isinstance(source, bytes):
        yield io.BytesIO(source)
    elif isinstance(source, io.TextIOBase):
        yield io.BytesIO(source.read(MAX_TEXT_BYTES + 1).encode(errors="replace"))
    elif isinstance(source, str | os.PathLike):
        with _open_path(os.fspath(source)) as file:
            yield file
    elif hasattr(source, "read"):
        yield source
    else:
        raise InputError(f"give a path, an open file or bytes, not {type(source).__name__}")


def _open_path(path: str) -> IO[bytes]:
    if "\n" in path or "\0" in path:
        raise InputError("a string names a file: pass the text itself as io.StringIO(text)")
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"the file cannot be opened ({error.strerror}): check its path") from None


def read_text(stream: IO[bytes], head: bytes = b"") -> tuple[list[Line], str]:
    """The lines of a stream that began with `head`, and the name of their encoding."""
    for signatures, kind in _OTHER_KINDS.items():
        if head.startswith(signatures):
            raise InputError(f"the file is {kind}")
    data = bytearray(head)
    while chunk := stream.read(1 << 20):
        data += chunk
        if len(data) > MAX_TEXT_BYTES:
            raise TooLarge(
                f"a text file may hold {MAX_TEXT_BYTES // 10**6} MB: split it, or save a huge "
                "board as PNG or .npy"
            )
    text, encoding = _decoded(data)
    del data
    # DOS ended files with Ctrl-Z, and joining files leaves byte-order marks inside.
    text = text.rstrip("\x1a\0").replace("\ufeff", "")
    if max(map(text.count, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")) > MAX_LINES:
        raise TooLarge(f"a file may have {MAX_LINES:,} lines: split it")
    if sum(map(text.count, "/|[({")) > MAX_PARTS:
        raise TooLarge(f"a file may have {MAX_PARTS:,} brackets and row separators: split it")
    lines = [Line(*each) for each in enumerate(_split_lines(text), 1)]
    for number, line in lines:
        if not line.isprintable() and (control := _CONTROL.search(line)):
            raise problem(number, f"{control[0]!r} is not text: give plain text, PNG or .npy")
    return lines, encoding


def _split_lines(text: str) -> list[str]:
    # Python's csv module on Windows is a common source of CR CR LF.
    return text.replace("\r\r\n", "\n").splitlines()


def _decoded(data: bytearray) -> tuple[str, str]:
    marked = [name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)]
    start = data[:4096]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    unmarked = "utf-16-be" if even > odd else "utf-16-le"
    if marked:
        encodings = marked[:1]
    elif 5 * abs(even - odd) > len(start):  # ASCII characters, each with a zero byte
        encodings = [unmarked]
    else:
        encodings = ["utf-8", unmarked if even or odd else "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding), encoding
        except UnicodeDecodeError:
            continue
    raise InputError("the file is not text in a known encoding: save it as UTF-8, PNG or .npy")
