"""Many puzzles on one narrow board, straight through the pruned trellis.

One `solve` would not wait for Numba, and it weighs every method afresh. Many puzzles repay the
wait, and share the plan. One that pruning does not settle soon is left to `solve`.
"""

from __future__ import annotations

import threading
import time
from dataclasses import replace

import numpy as np

from lightslab.algebra import algebra_of
from lightslab.backends.registry import ALGEBRA
from lightslab.board import Board, grid_of, wires_of
from lightslab.cells import Cells
from lightslab.counts import Digits, Pattern, pattern_of
from lightslab.errors import WrongAnswer
from lightslab.puzzle import Puzzle
from lightslab.result import Claim, Result, Status
from lightslab.runtime.task import OutOfTime, Task
from lightslab.search.cheapest import proof_seconds
from lightslab.search.cost_model import COST_MODEL
from lightslab.search.exact.trellis.keys import KeyLayout
from lightslab.search.exact.trellis.pruned import PrunedTrellis
from lightslab.search.exact.trellis.trellis import Trellis
from lightslab.solving.many.findings import Finding, buttons_in

# Pruning gets a larger share than in one solve, since it is all that is tried. A rough estimate of
# the whole solve will do, and each thread has tables of its own.
_MODEL = replace(COST_MODEL, share_before_proof=0.5, planning_share=0.01, trellis_bytes=512 << 20)


class NarrowBoard:
    """Proves puzzles on one board, from any number of threads."""

    def __init__(self, layout: KeyLayout, seconds: float) -> None:
        self._board, self._layout, self._seconds = layout.board, layout, seconds
        self._algebra = algebra_of(self._board)
        self._threads_own = threading.local()  # the latest costs, and a trellis for them
        # This loads the kernels, which is then no part of any puzzle's time.
        self._trellis_for(Puzzle(self._board)).load_kernels()

    @classmethod
    def for_puzzles(cls, board: Board, count: int) -> NarrowBoard | None:
        """None if the board is not narrow, or so many puzzles do not repay the setting up."""
        any_puzzle, model = Puzzle(board), _MODEL
        trellis = Trellis(any_puzzle, model)
        if count < 2 or not trellis.applies() or not algebra_of(board).nullity:
            return None
        rival_seconds = max(proof_seconds(any_puzzle, model), model.instant_seconds)
        is_game_level = grid_of(board) is not None and rival_seconds == model.instant_seconds
        if is_game_level or count * rival_seconds < model.trellis_compiled_from_seconds:
            return None
        layout = trellis.layout_within(model.most_planning_seconds)
        seconds = min(model.turn_seconds, model.share_before_proof * rival_seconds)
        return None if layout is None else cls(layout, seconds)

    def easy_findings(self, changes: Digits) -> list[Finding | None]:
        """For each row, the replayed minimum if that is quick to prove. Two states only."""
        from scipy.sparse import csr_array

        started = time.monotonic()
        presses, minima = self._trellis_for(Puzzle(self._board)).easy_minima(changes)
        is_proven = minima >= 0
        wires = wires_of(self._board)
        shape = wires.button_count, wires.light_count
        toggled = presses @ csr_array((wires.step_array(), wires.lights, wires.starts()), shape) % 2
        is_right = (toggled == changes).all(axis=1) & (presses.sum(axis=1) == minima)
        if not is_right[is_proven].all():
            raise _wrong_answer(Cells.from_flags(presses[np.argmax(is_proven & ~is_right)]))
        seconds = (time.monotonic() - started) / len(changes)
        return [
            Finding(Status.OPTIMAL, buttons, len(buttons), seconds, method=Trellis.name)
            if proven
            else None
            for buttons, proven in zip(buttons_in(presses), is_proven.tolist(), strict=True)
        ]

    def solve(self, puzzle: Puzzle, task: Task) -> Result | None:
        """The replayed minimum, or None if this is not the way to it. The task must be running."""
        if puzzle.rules or puzzle.ignore or puzzle.same:
            return None
        board, changes = self._board, puzzle.changes
        if self._algebra.solution(changes) is None:
            return None
        wanted = changes.to_array(board.light_count)
        trellis = self._trellis_for(puzzle)
        try:
            proofs = list(trellis.proofs(wanted, self._seconds))
        except (OutOfTime, MemoryError):
            return None
        finally:
            if task.elapsed > _MODEL.call_seconds:  # or many boards would each keep a lot
                trellis.shrink()
        if not proofs or proofs[-1].presses is None:
            return None
        return self._replayed(puzzle, wanted, proofs[-1].presses, int(proofs[-1].lower_bound), task)

    def _replayed(
        self, puzzle: Puzzle, wanted: Digits, digits: Digits, minimum: int, task: Task
    ) -> Result:
        board = self._board
        presses, steps = pattern_of(digits, board.states), wires_of(board).stepped(digits)
        if np.count_nonzero(steps % board.states != wanted) or puzzle.cost_of(presses) != minimum:
            raise _wrong_answer(presses)
        answer = Status.OPTIMAL, puzzle, presses, minimum, None, None, ALGEBRA
        return Result(*answer, 0.0, task.elapsed, method=Trellis.name)

    def _trellis_for(self, puzzle: Puzzle) -> PrunedTrellis:
        own = self._threads_own
        if getattr(own, "costs", None) != puzzle.costs:
            own.trellis = PrunedTrellis(self._layout, puzzle.cost_array(), _MODEL)
            own.costs = puzzle.costs
        trellis: PrunedTrellis = own.trellis
        return trellis


def _wrong_answer(presses: Pattern) -> WrongAnswer:
    fault = f"{ALGEBRA} gave a wrong answer: its presses are no solution at the cost that it proved"
    return WrongAnswer(fault, Claim(Status.OPTIMAL, presses))
