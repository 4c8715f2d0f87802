"""The plain grid in O(n²) bit operations: chase the lights, and solve for the top row.

A row is an int whose bit i is column i. B is the matrix of one row: what presses toggle within it.
Given the top row t, each later row is forced, and what is left below the board is f_rows(B) t + r,
where r is the residue that an empty top row leaves. Every row is p(B) applied to column 0 for one
polynomial p modulo f_cols(x + 1), so f_rows(B) t = r is one division of polynomials.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lightslab import bits
from lightslab.algebra.base import TwoStateAlgebra
from lightslab.algebra.gf2.polynomials import (
    X,
    coefficients,
    degree,
    divide,
    extended_gcd,
    fibonacci,
)
from lightslab.algebra.gf2.row_chase import COMPILED_FROM, chase, residue_of
from lightslab.algebra.limits import check_sides
from lightslab.bits import Words
from lightslab.cells import Cells, to_words
from lightslab.counts import Pattern, as_cells
from lightslab.runtime.deadline import check_deadline


class GridAlgebra(TwoStateAlgebra):
    def __init__(self, rows: int, cols: int) -> None:
        check_sides(rows, cols)
        self._rows, self._cols, self._button_count = rows, cols, rows * cols
        self._full_row = (1 << cols) - 1
        self._modulus = fibonacci(cols, X ^ 1)  # X ^ 1 is x + 1
        self._gcd, self._factor = extended_gcd(fibonacci(rows, X), self._modulus)
        self.orders = [2] * degree(self._gcd)

    def solution(self, changes: Pattern) -> Cells | None:
        changes = as_cells(changes)
        residue = residue_of(changes, self._rows, self._cols)
        if self.nullity:
            quotient, remainder = divide(self._polynomial_of(residue), self._gcd)
            if remainder:
                return None
            residue = self._apply(quotient, 1)
        return chase(self._apply(self._factor, residue), changes, self._rows, self._cols)

    def witness(self, changes: Pattern) -> Cells | None:
        # The matrix is symmetric, so a witness is a quiet pattern that meets the changes oddly.
        # That parity equals the parity of its bottom row with the residue.
        residue = residue_of(as_cells(changes), self._rows, self._cols)
        for bottom in self._quiet_rows():
            if (bottom & residue).bit_count() % 2:
                # A quiet pattern's top row gives its bottom row as f_(rows-1)(B) t; upside down
                # it is quiet too, so the same polynomial leads back.
                top = self._apply(fibonacci(self._rows - 1, X), bottom)
                return chase(top, Cells(), self._rows, self._cols)
        return None

    def quiet_patterns(self, count: int | None = None) -> Words:
        size = self._button_count
        count = self.nullity if count is None else min(count, self.nullity)
        patterns = np.empty((count, bits.words_for(size)), np.uint64)
        for pattern, cells in zip(patterns, self._quiet_cells(), strict=False):
            pattern[:] = to_words(cells, size)
        return patterns

    def _quiet_cells(self) -> Iterator[Cells]:
        """The pattern of each quiet row. B commutes with the chase, so it gives each from the last,
        which on a small grid is far quicker."""
        chased = (chase(top, Cells(), self._rows, self._cols) for top in self._quiet_rows())
        if self._button_count >= COMPILED_FROM:
            yield from chased
            return
        left_edge = int(("0" * (self._cols - 1) + "1") * self._rows, 2)
        pattern, right_edge = next(chased).to_int(), left_edge << self._cols - 1
        while True:
            yield Cells.from_int(pattern)
            check_deadline()
            pattern ^= (pattern & ~right_edge) << 1 ^ (pattern & ~left_edge) >> 1

    def _quiet_rows(self) -> Iterator[int]:
        """A basis of the top rows that leave no residue."""
        row = self._apply(divide(self._modulus, self._gcd)[0], 1) if self.nullity else 0
        for _ in range(self.nullity):
            yield row
            row = self._apply(X, row)

    def _apply(self, polynomial: int, row: int) -> int:
        """polynomial(B) applied to a row, by Horner's rule."""
        full, total = self._full_row, 0
        for coefficient in coefficients(polynomial):
            total ^= (total << 1 & full) ^ total >> 1
            if coefficient:
                total ^= row
        return total

    @staticmethod
    def _polynomial_of(row: int) -> int:
        """Column i is fᵢ(x + 1); Clenshaw's recurrence adds those up."""
        total = before = 0
        for lit in coefficients(row):
            total, before = total << 1 ^ total ^ before, total
            if lit:
                total ^= 1
        return total
