"""From a path, a stream or bytes to numbered lines of text, and what to say about a line."""

from __future__ import annotations

import io
import logging
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from lightslab.errors import InputError, TooLarge
from lightslab.formats.options import ReadOptions

MAX_TEXT_BYTES = 256_000_000
MAX_NPY_BYTES = 8 * 30_000**2
MAX_LINES = 2_000_000
MAX_PARTS = 10_000_000

Source = str | os.PathLike[str] | bytes | IO[Any]

# A detector that may choose any encoding garbles short files.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"
# It takes some UTF-16 without a byte-order mark for binary data, such as rows of # and dots.
_GIVE_ENCODING = "give its --encoding, such as utf-16-le or cp1251"
REMARK_LINE = re.compile(r"^[ \t]*+(?://|# |```).*", re.MULTILINE)  # as people put around JSON
_CONTROL = re.compile("[\0-\x08\x0e-\x1b\x1f\x7f]")

note = logging.getLogger("lightslab").warning


class Line(NamedTuple):
    number: int
    text: str


class File(NamedTuple):
    """What a reader is given. A binary format has no text."""

    stream: IO[bytes]
    options: ReadOptions
    text: str = ""
    encoding: str = "utf-8"


def problem(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}")


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Around a library's reader, which raises errors of many types for a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except RecursionError:
        raise TooLarge(f"the {kind} file is nested too deep: give a list of levels") from None
    except Exception as error:
        cause = "".join(filter(str.isprintable, str(error).partition("\n")[0][:100]))
        raise InputError(f"the {kind} file is damaged ({cause}): save or copy it again") from None


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    """The bytes of a source, as a stream that can seek."""
    if isinstance(source, bytes):
        yield io.BytesIO(source)
    elif isinstance(source, io.TextIOBase):
        yield io.BytesIO(source.read(MAX_TEXT_BYTES + 1).encode(errors="replace"))
    elif isinstance(source, str | os.PathLike):
        with _open_path(os.fspath(source)) as file:
            yield file if Path(source).is_file() else io.BytesIO(all_bytes(file))
    elif hasattr(source, "read"):
        yield io.BytesIO(all_bytes(source))
    else:
        raise InputError(f"give a path, an open file or bytes, not {type(source).__name__}")


def _open_path(path: str) -> IO[bytes]:
    if "\n" in path or "\0" in path:
        raise InputError("a string names a file: pass the text itself as io.StringIO(text)")
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"the file cannot be opened ({error.strerror}): check its path") from None


def all_bytes(stream: IO[bytes]) -> bytearray:
    data = bytearray()
    while chunk := stream.read(1 << 20):
        data += chunk
        if len(data) > (
            MAX_NPY_BYTES if data.startswith(np.lib.format.MAGIC_PREFIX) else MAX_TEXT_BYTES
        ):
            raise TooLarge(
                f"a file may hold {MAX_TEXT_BYTES // 10**6} MB: split it, or save a huge board as "
                ".npy or a PNG in two colours"
            )
    return data


def decoded(stream: IO[bytes], encoding: str | None) -> tuple[str, str]:
    """A stream's text, and the name of its encoding."""
    import chardet

    data = all_bytes(stream)
    # DOS ended files with Ctrl-Z, which the detector takes for a sign of binary data.
    name = encoding or chardet.detect(
        data.rstrip(b"\x1a"), include_encodings=_ENCODINGS.split(), max_bytes=len(data) + 1
    ).get("encoding")
    name = (name or "utf-8").lower()
    try:
        text = data.decode(name)
    except LookupError:
        raise InputError(f"unknown encoding {name!r}: use a name such as utf-8 or cp1251") from None
    except ValueError:
        raise InputError(f"the file is not text in {name}: {_GIVE_ENCODING}") from None
    if encoding is None and name.endswith(("1252", "le", "be")) and not text.isascii():
        note(f"The file is read as {name}. If its letters come out wrong, give --encoding.")
    # Joining files leaves byte-order marks inside.
    return text.rstrip("\x1a\0").replace("\ufeff", ""), name


def lines_of(text: str) -> list[Line]:
    if max(map(text.count, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")) > MAX_LINES:
        raise TooLarge(f"a file may have {MAX_LINES:,} lines: split it")
    check_parts(text)
    if control := _CONTROL.search(text):
        raise problem(
            len(text[: control.end()].splitlines()),
            f"{control[0]!r} is not text: save the file as text, PNG or .npy, or {_GIVE_ENCODING}",
        )
    # Python's csv module on Windows is a common source of CR CR LF.
    return list(map(Line._make, enumerate(text.replace("\r\r\n", "\n").splitlines(), 1)))


def check_parts(text: str) -> None:
    if sum(map(text.count, "/|[({<")) > MAX_PARTS:
        raise TooLarge(f"a file may have {MAX_PARTS:,} brackets and row separators: split it")


def read_lines(source: Source, encoding: str | None = None) -> list[Line]:
    with opened(source) as stream:
        return lines_of(decoded(stream, encoding)[0])
