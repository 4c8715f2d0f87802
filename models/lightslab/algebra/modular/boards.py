"""`SystemAlgebra`: the `System` of a plain grid or a small board, as presses and lights."""

from __future__ import annotations

import numpy as np

from lightslab.algebra.base import Algebra
from lightslab.algebra.modular.chasing import GridSystem
from lightslab.algebra.modular.linear_system import LinearSystem
from lightslab.algebra.modular.system import Residues, System
from lightslab.board import Board, plain_grid_of, wires_of
from lightslab.counts import Counts, Digits, Pattern


class SystemAlgebra(Algebra):
    """An equation for each light, and an unknown for each button that may be pressed."""

    def __init__(self, board: Board) -> None:
        self._board, self._system = board, _system_of(board)
        self.orders = self._system.orders

    def solution(self, changes: Pattern) -> Counts | None:
        presses = self._system.solution(changes.to_array(self._board.light_count))
        return None if presses is None else Counts.from_array(self._on_all_buttons(presses))

    def witness(self, changes: Pattern) -> Counts | None:
        weights = self._system.witness(changes.to_array(self._board.light_count))
        return None if weights is None else Counts.from_array(weights)

    def generators(self, count: int | None = None) -> tuple[Digits, list[int]]:
        return self._on_all_buttons(self._system.generators(count)), self.orders[:count]

    def _on_all_buttons(self, presses: Residues) -> Residues:
        if self._system.unknown_count == self._board.button_count:
            return presses
        spread = np.zeros((*presses.shape[:-1], self._board.button_count), np.uint8)
        spread[..., self._board.buttons.indices()] = presses
        return spread


def _system_of(board: Board) -> System:
    if grid := plain_grid_of(board):
        return GridSystem(grid.rows, grid.cols, board.states)
    return LinearSystem(wires_of(board).matrix()[:, board.buttons.indices()], board.states)
