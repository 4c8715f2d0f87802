"""Choose a search method for a board, and run it."""

from __future__ import annotations

import numpy as np

from lightslab.algebra import algebra_of
from lightslab.board import Board
from lightslab.cells import Cells, from_words, to_words
from lightslab.result import Claim, Limit, Status
from lightslab.task import Task

KERNELS: tuple[str, ...] = ()


def proof_seconds(board: Board) -> float:
    """Roughly how long one core needs to prove a minimum through the quiet patterns."""
    return 2.0 ** min(algebra_of(board).nullity, 200) * 1e-7


def fewest_presses(board: Board, presses: Cells, task: Task) -> Claim:
    """The shortest presses that toggle the same lights as `presses`."""
    task.offer(presses)
    algebra = algebra_of(board)
    if algebra.nullity > 20:
        return Claim(Status.FEASIBLE, presses, limit=Limit.REACH)
    solutions = to_words(presses, board.button_count)[None]
    for pattern in algebra.quiet_patterns():
        task.check()
        solutions = np.concatenate([solutions, solutions ^ pattern])
    best = solutions[np.bitwise_count(solutions).sum(axis=1).argmin()]
    return Claim(Status.OPTIMAL, from_words(best.copy()))
