"""Standard output that is written whole or fails, and standard error that never fails."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_STDOUT, _STDERR = 1, 2


class _LossyFile(io.FileIO):
    """Drops what it cannot write: a note that nobody can read must not undo the work."""

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            return super().write(data) or memoryview(data).nbytes
        except OSError:
            return memoryview(data).nbytes


def prepare_streams() -> None:
    """Replace the process's own streams. Those that a caller has put in their place are kept."""
    # A closed stream gets a stand-in, or the next file to be opened would take its number.
    if sys.stdout is None:
        _point_at_null(_STDOUT, os.O_RDONLY)  # so that every write fails
    if sys.stderr is None:
        _point_at_null(_STDERR, os.O_WRONLY)
    if sys.stdout is None or _is_plain_file(sys.stdout, sys.__stdout__):
        sys.stdout = _buffered(io.FileIO(_STDOUT, "w", closefd=False), sys.stdout)
    if sys.stderr is None or _is_plain_file(sys.stderr, sys.__stderr__):
        sys.stderr = _buffered(_LossyFile(_STDERR, "w", closefd=False), sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def drop_unwritable_output() -> None:
    """Python flushes once more as it ends, and a failure there would replace the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        _point_at_null(sys.stdout.fileno(), os.O_WRONLY)


def _is_plain_file(stream: TextIO, original: TextIO | None) -> bool:
    """A console of Windows is not: it has a writer of its own."""
    return stream is original and isinstance(
        getattr(stream.buffer, "raw", stream.buffer), io.FileIO
    )


def _buffered(file: io.FileIO, replaced: TextIO | None) -> TextIO:
    """A buffer goes on after a short write. With PYTHONUNBUFFERED, Python's streams have none."""
    if replaced is not None:
        replaced.flush()
    return io.TextIOWrapper(
        io.BufferedWriter(file),
        encoding="utf-8" if replaced is None else replaced.encoding,
        line_buffering=file.isatty() or file.fileno() == _STDERR,
    )


def _point_at_null(descriptor: int, mode: int) -> None:
    null = os.open(os.devnull, mode)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)
