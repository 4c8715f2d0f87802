"""Large grids whose quiet patterns are those of a small grid, mirrored again and again.

A quiet pattern stays quiet when it is mirrored across an unpressed line. So a grid of
(a·(r + 1) - 1) × (b·(c + 1) - 1) has all the quiet patterns of its r × c tile, and if the
nullities agree it has no others.
"""

from __future__ import annotations

import numpy as np

from lightslab import bits
from lightslab.algebra.gf2.chasing import GridAlgebra
from lightslab.algebra.gf2.row_chase import chase
from lightslab.bits import Indices
from lightslab.board import Board
from lightslab.cells import Cells, to_words
from lightslab.runtime.deadline import check_deadline


class Tiling:
    """The smallest tile that has all the quiet patterns of a plain grid, whose nullity is not 0."""

    def __init__(self, rows: int, cols: int, nullity: int) -> None:
        self._rows, self._cols = rows, cols
        height = next(r for r in _tile_sides(rows) if GridAlgebra(r, cols).nullity == nullity)
        width = next(c for c in _tile_sides(cols) if GridAlgebra(height, c).nullity == nullity)
        self.tile = Board.grid(height, width)
        self._shape = height + 1, width + 1  # row 0 and column 0 stand for the unpressed lines
        self._row_of, self._col_of = _folded(rows, height), _folded(cols, width)

    def signs(self, presses: Cells) -> Indices:
        """For each cell of the tile, its copies that are unpressed minus those that are pressed."""
        words = to_words(presses, self._rows * self._cols)
        pressed = np.zeros(self._shape, np.int64)
        for first in range(0, self._rows, 64):  # 64 rows are a whole number of words
            check_deadline()
            rows = self._row_of[first : first + 64]
            flags = bits.unpack(words[first // 64 * self._cols :], len(rows) * self._cols)
            cells = (rows[:, None] * self._shape[1] + self._col_of).ravel()
            pressed += np.bincount(cells.compress(flags), None, pressed.size).reshape(self._shape)
        copies = np.outer(np.bincount(self._row_of), np.bincount(self._col_of))
        signs: Indices = (copies - 2 * pressed)[1:, 1:].ravel()
        return signs

    def folded(self, values: Indices) -> Indices:
        """For each cell of the tile, the sum of its copies' values."""
        sums = np.zeros(self._shape, np.int64)
        for row, line in zip(self._row_of, values.reshape(self._rows, self._cols), strict=True):
            check_deadline()
            np.add.at(sums[row], self._col_of, line)
        return sums[1:, 1:].ravel()

    def spread(self, pattern: Cells) -> Cells:
        """The grid's quiet pattern for one of the tile's."""
        top = np.concatenate([[False], pattern.to_flags(self._shape[1] - 1)])[self._col_of]
        return chase(Cells.from_flags(top).to_int(), Cells(), self._rows, self._cols)


def _tile_sides(side: int) -> list[int]:
    return [each for each in range(1, side + 1) if (side + 1) % (each + 1) == 0]


def _folded(side: int, tile_side: int) -> Indices:
    """For each position along a side, its position in the tile from 1, or 0 on a mirror line."""
    period = 2 * (tile_side + 1)
    position = np.arange(1, side + 1) % period
    folded: Indices = np.minimum(position, period - position) % (tile_side + 1)
    return folded
