"""The chase itself: on Python ints for small grids, which then never wait for a compiler."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lightslab import bits
from lightslab.algebra.sweep import spans
from lightslab.bits import Words
from lightslab.cells import Cells, from_words, to_words
from lightslab.runtime.compiled import Kernels
from lightslab.runtime.deadline import check_deadline

_kernels = Kernels("lightslab.algebra.gf2.row_kernels")
COMPILED_FROM = 2048**2  # cells
_CELLS_PER_CALL = 1 << 28  # a few hundredths of a second


def residue_of(changes: Cells, rows: int, cols: int) -> int:
    """The presses that would be needed below the last row, if none were made in the top row."""
    if rows * cols >= COMPILED_FROM:
        return _chase_compiled(0, changes, rows, cols, np.empty(0, np.uint64))
    *_, residue = _forced_rows(0, changes, rows, cols)
    return residue


def chase(top: int, changes: Cells, rows: int, cols: int) -> Cells:
    """The presses that begin with `top` and make the changes in all but perhaps the last row."""
    if rows * cols >= COMPILED_FROM:
        presses = np.zeros(bits.words_for(rows * cols) + 1, np.uint64)
        _chase_compiled(top, changes, rows, cols, presses)
        return from_words(presses)
    *forced, _ = _forced_rows(top, changes, rows, cols)
    width = -(-cols // 8)
    padded = np.frombuffer(b"".join(row.to_bytes(width, "little") for row in forced), np.uint8)
    return Cells.from_flags(np.unpackbits(padded.reshape(rows, width), 1, cols, "little"))


def _forced_rows(top: int, changes: Cells, rows: int, cols: int) -> Iterator[int]:
    """The top row, then each row that puts right the lights above it: rows + 1 in all."""
    check_deadline()
    full = (1 << cols) - 1
    above, row = 0, top
    for wanted in np.packbits(changes.to_flags(rows * cols).reshape(rows, cols), 1, "little"):
        yield row
        toggled = above ^ row ^ (row << 1 & full) ^ row >> 1
        above, row = row, toggled ^ int.from_bytes(wanted.tobytes(), "little")
    yield row


def _chase_compiled(top: int, changes: Cells, rows: int, cols: int, presses: Words) -> int:
    """Fill `presses`, unless it is empty, and return the row below the board."""
    wanted = to_words(changes, changes.highest)
    # Rows alternate between two buffers, which have a zero word at each end.
    recent = np.zeros((2, bits.words_for(cols) + 2), np.uint64)
    recent[0, 1:-1] = bits.from_int(top, cols)
    for span in spans(rows, _CELLS_PER_CALL // cols):
        _kernels.chase_rows(recent, wanted, presses, cols, *span)
    return bits.to_int(recent[rows % 2, 1:-1])
