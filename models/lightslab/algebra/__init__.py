"""Linear algebra over GF(2): one solution, a witness, and the quiet patterns."""

from __future__ import annotations

from functools import lru_cache

from lightslab.algebra.base import Algebra
from lightslab.algebra.chasing import GridAlgebra
from lightslab.algebra.elimination import WiredAlgebra
from lightslab.board import Board, plain_grid_of

__all__ = ["Algebra", "algebra_of"]


@lru_cache(maxsize=16)
def algebra_of(board: Board) -> Algebra:
    """The algebra of a board, kept so that its puzzles share it."""
    if grid := plain_grid_of(board):
        return GridAlgebra(grid.rows, grid.cols)
    return WiredAlgebra(board)
