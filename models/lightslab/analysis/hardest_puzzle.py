"""The hardest puzzle of a board: the one whose minimum is largest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from lightslab.algebra.parts import Part, parts_of
from lightslab.analysis.hardest_programme import BoundsMet, HardestProgramme, MinimumBounds
from lightslab.analysis.minima_table import MinimaTable, quick_table, table_within
from lightslab.analysis.minimal import (
    QUICK_PROOF_SECONDS,
    button_signatures,
    climb,
    climbing_steps,
    every_press,
    mean_bound,
    spaced,
)
from lightslab.analysis.structure import check_board, start_for
from lightslab.board import Board
from lightslab.cells import check_cell_count
from lightslab.counts import Pattern, empty_pattern, pattern_of
from lightslab.errors import seconds_or_none, whole_number
from lightslab.puzzle import Puzzle
from lightslab.result import Limit
from lightslab.runtime.deadline import running
from lightslab.runtime.task import OutOfTime, Task, available_cores
from lightslab.search import cheapest

DEFAULT_SECONDS = 30.0

_CLIMBING_SECONDS = 0.25  # for each round, by estimate
_MOST_STEPS = 400


@dataclass(frozen=True)
class Hardest:
    """The largest minimum of a board lies between `minimum` and `upper_bound`."""

    board: Board
    presses: Pattern  # proven to be the fewest for `puzzle`
    upper_bound: int
    limit: Limit | None = None  # why the bounds have not met

    @property
    def puzzle(self) -> Puzzle:
        """The hardest puzzle found: turn off these lights."""
        return Puzzle(self.board, start=start_for(self.board, self.presses))

    @property
    def minimum(self) -> int:
        return len(self.presses)

    @property
    def exact(self) -> bool:
        """Whether no puzzle is harder."""
        return self.minimum == self.upper_bound


def hardest(
    board: Board,
    time_limit: float | None = DEFAULT_SECONDS,
    *,
    seed: int = 0,
    on_progress: Callable[[Hardest], object] | None = None,
) -> Hardest:
    """The puzzle that needs the most presses, or at the time limit the hardest one found.

    `on_progress` is given the best so far, whenever a bound may have moved.
    """
    check_board(board)
    check_cell_count(board.button_count, board.states)
    seconds = seconds_or_none(time_limit)
    seed = whole_number(seed, "the seed", 0)
    task = Task(True, math.inf if seconds is None else seconds, available_cores(), seed)
    search = _HardestSearch(board, on_progress)
    try:
        with running(task):
            search.run(task)
        limit = Limit.REACH
    except OutOfTime:
        limit = Limit.TIME
    except MemoryError:
        limit = Limit.MEMORY
    best = search.best
    return best if best.exact else replace(best, limit=limit)


def first_bound(board: Board) -> int:
    """A bound on every minimum that needs no search. With two states, a basis does it all."""
    return board.rank if board.states == 2 else mean_bound(board)


class _HardestSearch:
    """The hardest puzzle is the hardest of each part, with every other button pressed too."""

    def __init__(self, board: Board, on_progress: Callable[[Hardest], object] | None) -> None:
        self._board, self._on_progress = board, on_progress
        most = len(board.buttons) * (board.states - 1)
        if board.states == 2:  # the rank is not known yet
            most = min(most, len(board.lights))
        self.best = Hardest(board, empty_pattern(board.states), most)

    def run(self, task: Task) -> None:
        board = self._board
        if not board.nullity:
            self._publish(every_press(board), first_bound(board))
            return
        self._publish(self.best.presses, first_bound(board))
        # Parts would change what a seed means with more states.
        parts = (board.states == 2 and parts_of(board)) or [Part.whole(board)]
        pressed = every_press(board).to_array(board.button_count)
        for part in parts:
            pressed[part.copies] = 0
        self._publish(pattern_of(pressed, board.states), self.best.upper_bound)
        # Round by round, so that one stubborn part cannot take all the time.
        rounds = [_rounds(part.board, task, partial(self._take, part)) for part in parts]
        while rounds:
            rounds = [each for each in rounds if next(each, False)]

    def _take(self, part: Part, presses: Pattern, bound_fell_by: int) -> None:
        pressed = self.best.presses.to_array(self._board.button_count)
        pressed[part.copies] = presses.to_array(part.board.button_count)
        upper_bound = self.best.upper_bound - len(part.copies) * bound_fell_by
        self._publish(pattern_of(pressed, self._board.states), upper_bound)

    def _publish(self, presses: Pattern, upper_bound: int) -> None:
        self.best = Hardest(self._board, presses, upper_bound)
        if self._on_progress is not None:
            self._on_progress(self.best)


def _rounds(board: Board, task: Task, report: Callable[[Pattern, int], None]) -> Iterator[bool]:
    """Work on a part, pausing now and then, until its bounds meet or nothing more can be done."""
    bounds = MinimumBounds(board, first_bound(board), report)
    random = np.random.default_rng(task.seed)
    with suppress(BoundsMet):
        _read_hardest(quick_table(board), bounds)
        if board.states > 2:  # the integer programme rests on halves, so climbing is all there is
            for presses in climb(board, bounds.presses, bounds.upper, random, task):
                is_sideways = len(presses) == len(bounds.presses) and presses != bounds.presses
                bounds.improve(presses)
                if is_sideways:  # which is part of what a seed means here
                    report(presses, 0)
        bounds.improve(upper=mean_bound(board))
        signatures = button_signatures(board)
        if signatures is None or cheapest.proof_seconds(Puzzle(board)) > QUICK_PROOF_SECONDS:
            bounds.improve(spaced(board, bounds.upper, random))
            yield True
            _read_hardest(table_within(board, task.seconds_left), bounds)
            return
        programme, stride = HardestProgramme(board, signatures), bounds.upper
        steps = climbing_steps(board, _CLIMBING_SECONDS, _MOST_STEPS)
        while True:
            for presses in islice(climb(board, bounds.presses, stride, random, task), steps):
                bounds.improve(presses)
            yield True
            stride = 1
            if programme.fits:
                programme.run(bounds, random, task)
                _read_hardest(table_within(board, task.seconds_left), bounds)


def _read_hardest(table: MinimaTable | None, bounds: MinimumBounds) -> None:
    """A table settles the matter."""
    if table is not None:
        presses = table.shortest(np.uint64(table.minima().argmax()))
        bounds.improve(presses, len(presses))
