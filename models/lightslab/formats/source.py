"""From a path, a stream or bytes to a `File` of numbered lines, whose reading is accounted for."""

from __future__ import annotations

import gc
import io
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np

from lightslab.errors import InputError, TooLarge
from lightslab.formats.ledger import SILENT, Ledger, Line, Trials, Unclear, problem
from lightslab.formats.options import ReadOptions
from lightslab.formats.registry import format_signed
from lightslab.formats.text.marks import Legend, normalised

MAX_TEXT_BYTES = 256_000_000
MAX_NPY_BYTES = 8 * 30_000**2
MAX_LINES = 2_000_000
MAX_PARTS = 10_000_000
REMARK_LINE = re.compile(r"^[ \t]*+(?://|# |```).*", re.MULTILINE)  # as people put around JSON

Source = str | os.PathLike[str] | bytes | IO[Any]
Content = TypeVar("Content")

# A detector that may choose any encoding garbles short files.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"
_RECODE = "save it as UTF-8 text, or name its encoding"
_ASSIGNED = re.compile(r"(?:^|(?<=\r))[ \t]*+([^\W\d][\w.]*+) *+=", re.MULTILINE)
_CONTROL = re.compile("[\0-\x08\x0e-\x1b\x1f\x7f]")


class File(NamedTuple):
    """What a reader is given. A binary format has no text."""

    stream: IO[bytes]
    options: ReadOptions
    ledger: Ledger
    text: str = ""
    encoding: str = "utf-8"

    def legend(self) -> Legend:
        """What the user has said about the drawings."""
        told = self.options
        on, hole = told.on and normalised(told.on), normalised(told.hole)
        return Legend(told, on, hole, told.size, told.states or 2, ledger=self.ledger)

    def lines(self) -> list[Line]:
        """The lines, each of which must then be used, or will be named in a note."""
        self.ledger.enter_lines(lines := lines_of(self.text))
        # One name stands for the whole file. Several, as `start =` and `goal =`, mean something.
        names = list(dict.fromkeys(_ASSIGNED.findall(self.text))) if "=" in self.text else []
        self.ledger.enter("names", names if len(names) > 1 else [])
        return lines


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large file makes millions of tuples, which Python would search for cycles many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collector_paused()
def read_with(
    read: Callable[[File], Content], source: Source, options: ReadOptions, flag: str
) -> Content:
    """What `read` makes of a file. What it leaves is named, and what it suggests is tried."""
    if isinstance(source, io.TextIOBase):
        options = replace(options, encoding="utf-8")
    kept = _kept(source)

    def attempt(options: ReadOptions, ledger: Ledger = SILENT) -> Content:
        with kept.open("rb") if isinstance(kept, Path) else io.BytesIO(kept) as stream:
            return read(File(stream, options, ledger))

    trials = Trials(attempt, options, flag)
    trials.file_size += kept.stat().st_size if isinstance(kept, Path) else len(kept)
    ledger = Ledger(trials)
    try:
        content = attempt(options, ledger)
    except Unclear as error:
        raise ledger.advised(error) from None
    ledger.close()
    return content


def _kept(source: Source) -> Path | bytes:
    """A source in a form that can be read again, unlike a pipe."""
    if isinstance(source, bytes):
        return source
    if isinstance(source, io.TextIOBase):
        return source.read(MAX_TEXT_BYTES + 1).encode(errors="replace")
    if hasattr(source, "read"):
        return all_bytes(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"give a path, an open file or bytes, not {type(source).__name__}")
    if re.search("[\n\0]", os.fspath(source)):
        raise InputError("a string names a file: pass the text itself as io.StringIO(text)")
    try:
        with Path(source).open("rb") as stream:
            return Path(source) if Path(source).is_file() else all_bytes(stream)
    except OSError as error:
        raise InputError(f"the file cannot be opened ({error.strerror}): check its path") from None


def all_bytes(stream: Any) -> bytes:
    data = io.BytesIO()
    data.write(head := stream.read(1 << 20))
    limit = MAX_NPY_BYTES if head.startswith(np.lib.format.MAGIC_PREFIX) else MAX_TEXT_BYTES
    while data.tell() <= limit:
        if not data.write(stream.read(1 << 20)):
            return data.getvalue()
    raise TooLarge(
        f"a file may hold {MAX_TEXT_BYTES // 10**6} MB: split it, or save a huge board as .npy or "
        "a PNG in two colours"
    )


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


def decoded(file: File) -> File:
    """The file, with its text."""
    import chardet

    data, given = all_bytes(file.stream), file.options.encoding
    file.stream.seek(0)  # plistlib takes the bytes
    # DOS ended files with Ctrl-Z, which the detector takes for a sign of binary data.
    name = given or chardet.detect(
        data.rstrip(b"\x1a"), include_encodings=_ENCODINGS.split(), max_bytes=len(data) + 1
    ).get("encoding")
    name = (name or "utf-8").lower()
    try:
        text = data.decode(name)
    except LookupError:
        raise InputError(f"unknown encoding {name!r}: use a name such as utf-8 or cp1251") from None
    except ValueError:
        raise InputError(f"the file is not text in the encoding {name}: {_RECODE}") from None
    if sum(map(text.count, "/|[({<")) > MAX_PARTS:
        raise TooLarge(f"a file may have {MAX_PARTS:,} brackets and row separators: split it")
    if given is None and name.endswith(("1252", "le", "be")) and not text.isascii():
        remark = f"The file is read as {name}. If its letters come out wrong, give --encoding."
        file.ledger.note(None, remark)
    # Joining files leaves byte-order marks inside.
    return file._replace(text=text.rstrip("\x1a\0").replace("\ufeff", ""), encoding=name)


def check_line_count(text: str) -> None:
    if max(map(text.count, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")) > MAX_LINES:
        raise TooLarge(f"a file may have {MAX_LINES:,} lines: split it")


def lines_of(text: str) -> list[Line]:
    check_line_count(text)
    if control := _CONTROL.search(text):
        cause = f"{control[0]!r} is not text: {_RECODE}"
        raise problem(len(text[: control.end()].splitlines()), cause)
    # Python's csv module on Windows is a common source of CR CR LF.
    return list(map(Line._make, enumerate(text.replace("\r\r\n", "\n").splitlines(), 1)))


def read_lines(source: Source, encoding: str | None = None) -> list[Line]:
    """All the lines of a file that must be plain text."""

    def read(file: File) -> list[Line]:
        if name := format_signed(file.stream):
            kind = "a workbook or another archive" if name == "xlsx" else f"in the format {name}"
            raise InputError(f"the file is {kind}, not text: save it as plain text")
        return lines_of(decoded(file).text)

    return read_with(read, source, ReadOptions(encoding=encoding), "--file")
