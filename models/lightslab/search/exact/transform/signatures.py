"""The search problem of a board: its cells, merged by the quiet patterns that touch them.

A choice y says which of the k quiet patterns to add to a solution. A cell's signature says which of
them touch it. The score of a choice, the cost unpressed minus the cost pressed, is then
Σ weight · (-1)^(signature · y), where a weight is that same difference over the cells with one
signature, before anything is added. Cells that no pattern touches never change, and are left out.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from lightslab import bits
from lightslab.algebra import algebra_of
from lightslab.algebra.cache import per_board
from lightslab.bits import Flags, Indices, Words
from lightslab.board import Board, plain_grid_of
from lightslab.cells import Cells, from_words
from lightslab.runtime.deadline import check_deadline
from lightslab.search.exact.split.classes import Classes, column_numbers
from lightslab.search.exact.transform.tiles import Tiling

MAX_BITS = 1 << 28  # patterns × cells; they are unpacked to a byte each
MAX_CELLS = 1 << 22
TILED_FROM = 128**2  # cells


class Signatures:
    """Column j of `matrix` is signature j. On a rectangle, `classes[j]` is its cells' parities."""

    def __init__(
        self,
        patterns: Words,
        size: int,
        shape: tuple[int, int] | None = None,
        tiling: Tiling | None = None,
    ) -> None:
        self._patterns, self._size, self._tiling = patterns, size, tiling
        self._shape = shape
        self.nullity = len(patterns)
        flags = bits.unpack(patterns, size)
        self._cells = np.flatnonzero(flags.any(axis=0))
        row, col = np.divmod(self._cells, shape[1] if shape else 1)
        classes = 2 * (row & 1) + (col & 1) if shape else np.zeros_like(row)
        keys = [
            *(column_numbers(flags[i : i + 62])[self._cells] for i in range(0, len(flags), 62)),
            classes,
        ]
        self._signature_of, firsts = _distinct(keys)
        self._examples = self._cells[firsts]  # a cell of each signature
        self.matrix: Flags = flags[:, self._examples]
        self.classes: Indices = classes[firsts]

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def parity_classes(self) -> Classes:
        return Classes(self.matrix, self.classes)

    def numbers(self) -> Indices:
        """The signatures as integers, where the nullity allows."""
        return column_numbers(self.matrix)

    def mirrorings(self) -> Iterator[Indices]:
        """For each turn or mirroring that permutes the signatures: where each one comes from."""
        if self._shape is None:
            return
        numbers = np.full(self._size, -1)
        numbers[self._cells] = self._signature_of
        grid = numbers.reshape(self._shape)
        for turned in (grid, grid.T) if grid.shape == grid.T.shape else (grid,):
            for image in (turned, turned[::-1], turned[:, ::-1], turned[::-1, ::-1]):
                source = image.ravel()[self._examples]
                keeps_cells_alike = np.array_equal(
                    image.ravel()[self._cells], source[self._signature_of]
                )
                if keeps_cells_alike and np.array_equal(np.sort(source), np.arange(len(self))):
                    yield source

    def weights(self, presses: Cells, costs: Indices | None = None) -> Indices:
        """For each signature, the cost of its unpressed cells minus that of its pressed ones."""
        if self._tiling is None:
            own = 1 if costs is None else costs
            signed: Indices = np.where(presses.to_flags(self._size), -own, own)
        elif costs is None:
            signed = self._tiling.signs(presses)
        else:
            signed = self._tiling.folded(np.where(presses.to_flags(len(costs)), -costs, costs))
        weights = np.zeros(len(self), np.int64)
        np.add.at(weights, self._signature_of, signed[self._cells])
        return weights

    def pattern(self, choice: int) -> Cells:
        """The sum of the chosen quiet patterns."""
        chosen = [i for i in range(self.nullity) if choice >> i & 1]
        pattern = from_words(np.bitwise_xor.reduce(self._patterns[chosen], axis=0))
        return pattern if self._tiling is None else self._tiling.spread(pattern)


@per_board
def signatures_of(board: Board) -> Signatures | None:
    """The signatures of a board that has quiet patterns, unless they would not fit in memory."""
    nullity, grid, tiling = algebra_of(board).nullity, plain_grid_of(board), None
    if grid and board.button_count >= TILED_FROM:
        tiling = Tiling(grid.rows, grid.cols, nullity)
        board = tiling.tile
    if board.button_count > min(MAX_CELLS, MAX_BITS // nullity):
        return None
    return Signatures(algebra_of(board).quiet_patterns(), board.button_count, board.shape, tiling)


def _distinct(keys: list[Indices]) -> tuple[Indices, Indices]:
    """Number the distinct columns of `keys`: each column's number, and a column for each number."""
    order = np.lexsort(keys)
    check_deadline()
    is_first = np.any([np.diff(key[order], prepend=-1) != 0 for key in keys], axis=0)
    numbers = np.empty_like(order)
    numbers[order] = np.cumsum(is_first) - 1
    return numbers, order[is_first]
