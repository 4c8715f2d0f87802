"""The hardest puzzle of a board: the one whose minimum is largest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from lightslab.algebra.parts import Part, parts_of
from lightslab.analysis.minima_table import MinimaTable, quick_table, table_within
from lightslab.analysis.minimal import (
    QUICK_PROOF_SECONDS,
    Climber,
    SignatureGroups,
    every_press,
    has_patterns_at_hand,
    mean_bound,
)
from lightslab.analysis.structure import check_board, start_for
from lightslab.bits import Flags, Indices
from lightslab.board import Board
from lightslab.cells import Cells, check_cell_count
from lightslab.counts import Pattern, as_cells, empty_pattern, pattern_of
from lightslab.errors import BackendFailed, seconds_or_none, whole_number
from lightslab.puzzle import Puzzle
from lightslab.result import Limit
from lightslab.runtime.deadline import check_deadline, running
from lightslab.runtime.task import OutOfTime, Task, available_cores
from lightslab.search.exact.split.classes import column_numbers
from lightslab.search.exact.transform.walsh import transform

if TYPE_CHECKING:
    from lightslab.runtime.isolation import Send

DEFAULT_SECONDS = 30.0

_CLIMBING_SECONDS = 0.25  # for each round, by estimate
_MOST_STEPS = 400
_SOLVER = "ortools.sat.python.cp_model"
_PATTERNS_PER_ROUND = 256
_MAX_ENTRIES = 1 << 22  # patterns × groups in a programme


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
    most = len(board.buttons) * (board.states - 1)
    if board.states == 2:  # the rank is not known yet
        most = min(most, len(board.lights))
    best = Hardest(board, empty_pattern(board.states), most)

    def publish(presses: Pattern, upper_bound: int) -> None:
        nonlocal best
        best = Hardest(board, presses, upper_bound)
        if on_progress is not None:
            on_progress(best)

    try:
        with running(task):
            _search_by_parts(board, task, publish)
        limit = Limit.REACH
    except OutOfTime:
        limit = Limit.TIME
    except MemoryError:
        limit = Limit.MEMORY
    return best if best.exact else replace(best, limit=limit)


def first_bound(board: Board) -> int:
    """A bound on every minimum that needs no search. With two states, a basis does it all."""
    return board.rank if board.states == 2 else mean_bound(board)


def _search_by_parts(board: Board, task: Task, publish: Callable[[Pattern, int], None]) -> None:
    """The hardest puzzle is the hardest of each part, with every other button pressed too."""
    upper_bound, states = first_bound(board), board.states
    if not board.nullity:
        publish(every_press(board), upper_bound)
        return
    publish(empty_pattern(states), upper_bound)
    # Parts would change what a seed means with more states.
    parts = (states == 2 and parts_of(board)) or [Part.whole(board)]
    pressed = every_press(board).to_array(board.button_count)
    for part in parts:
        pressed[part.copies] = 0
    publish(pattern_of(pressed, states), upper_bound)

    def take(part: Part, presses: Pattern, bound_fell_by: int) -> None:
        nonlocal upper_bound
        pressed[part.copies] = presses.to_array(part.board.button_count)
        upper_bound -= len(part.copies) * bound_fell_by
        publish(pattern_of(pressed, states), upper_bound)

    # Round by round, so that one stubborn part cannot take all the time.
    rounds = [_rounds(part.board, task, partial(take, part)) for part in parts]
    while rounds:
        rounds = [each for each in rounds if next(each, False)]


def _rounds(board: Board, task: Task, report: Callable[[Pattern, int], None]) -> Iterator[bool]:
    """Work on a part, pausing now and then, until its bounds meet or nothing more can be done."""
    bounds = MinimumBounds(board, first_bound(board), report)
    climber = Climber(board, np.random.default_rng(task.seed), task)
    with suppress(BoundsMet):
        bounds.read(quick_table(board))
        if board.states > 2:  # the integer programme rests on halves, so climbing is all there is
            for presses in climber.climb(bounds.presses, bounds.upper):
                is_sideways = len(presses) == len(bounds.presses) and presses != bounds.presses
                bounds.improve(presses)
                if is_sideways:  # which is part of what a seed means here
                    report(presses, 0)
        bounds.improve(upper=mean_bound(board))
        if not has_patterns_at_hand(board) or climber.proof_seconds > QUICK_PROOF_SECONDS:
            bounds.improve(climber.spaced(bounds.upper))
            yield True
            bounds.read(table_within(board, task.seconds_left))
            return
        programme, stride = HardestProgramme(climber), bounds.upper
        steps = climber.steps_within(_CLIMBING_SECONDS, _MOST_STEPS)
        while True:
            for presses in islice(climber.climb(bounds.presses, stride), steps):
                bounds.improve(presses)
            yield True
            stride = 1
            if programme.patterns.size <= _MAX_ENTRIES:
                programme.run(bounds)
                bounds.read(table_within(board, task.seconds_left))


class BoundsMet(Exception):
    """Ends the search for a board's hardest puzzle."""


class MinimumBounds:
    """On a board's largest minimum: `presses` are minimal, and `upper` is true, at every moment.

    `report` is given the presses, and how far the upper bound has fallen.
    """

    def __init__(self, board: Board, upper: int, report: Callable[[Pattern, int], None]) -> None:
        self.presses = empty_pattern(board.states)
        self.upper, self._report = upper, report

    def improve(self, presses: Pattern | None = None, upper: int | None = None) -> None:
        before = len(self.presses), self.upper
        if presses is not None and len(presses) >= len(self.presses):
            self.presses = presses
        if upper is not None:
            self.upper = min(self.upper, upper)
        if len(self.presses) > self.upper:
            raise ArithmeticError(f"{len(self.presses)} presses are minimal, past the upper bound")
        if (len(self.presses), self.upper) != before:
            self._report(self.presses, before[1] - self.upper)
        if len(self.presses) == self.upper:
            raise BoundsMet

    def read(self, table: MinimaTable | None) -> None:
        """A table settles the matter."""
        if table is not None:
            presses = table.shortest(np.uint64(table.minima().argmax()))
            self.improve(presses, len(presses))


class HardestProgramme:
    """The largest minimum with two states as an integer programme, for CP-SAT in its own process.

    A variable counts the presses in one group of buttons, and each quiet pattern allows at most
    half of its buttons. With only some of the patterns the optimum is still an upper bound.

    Up to `listed_nullity` it has every quiet pattern from the start. Otherwise it gains those
    that its solutions overfill: the worst of all up to `scanned_nullity`, and beyond that one each.
    """

    def __init__(
        self, climber: Climber, listed_nullity: int = 10, scanned_nullity: int = 20
    ) -> None:
        self._climber, self._groups = climber, SignatureGroups(climber.board)
        nullity = climber.board.nullity
        self._is_scanned = nullity <= scanned_nullity
        self.patterns = self._groups.basis  # a row of groups for each
        if nullity <= listed_nullity:
            self.patterns = self._sums(np.arange(1, 1 << nullity))
        self._effort = 1.0  # in CP-SAT's deterministic seconds, so that a run repeats itself

    def run(self, bounds: MinimumBounds) -> None:
        """Solve it once. The next run has more patterns or, if none were lacking, more time."""
        from lightslab.runtime.isolation import Ending, run_isolated

        lacking, random = [], self._climber.random

        def take(report: Indices | int) -> None:
            if isinstance(report, int):
                bounds.improve(upper=report)
            elif report.sum() > len(bounds.presses):
                presses = self._groups.drawn(report, random)
                shortest = as_cells(self._climber.shortened(presses))
                if len(shortest) < len(presses):
                    lacking.append(self._overfilled(presses, shortest))
                bounds.improve(shortest)

        seed = int(random.integers(2**31))
        work = partial(_solve, self._groups.sizes, self.patterns, bounds.upper, seed, self._effort)
        outcome = run_isolated(
            work, preload=(__name__, _SOLVER), on_message=take, poll=check_deadline
        )
        if outcome.ending is not Ending.RETURNED:
            cause = outcome.error.strip().rpartition("\n")[2]
            raise BackendFailed(f"CP-SAT failed in the search for the hardest puzzle: {cause}")
        if lacking:
            self.patterns = np.unique(np.concatenate([self.patterns, *lacking]), axis=0)
        else:
            self._effort *= 4

    def _overfilled(self, presses: Cells, shortest: Cells) -> Flags:
        groups = self._groups
        if not self._is_scanned:
            return (groups.counts(presses ^ shortest) > 0)[None]
        weights = groups.sizes - 2 * groups.counts(presses)
        scores = transform(column_numbers(groups.basis), weights, len(groups.basis))
        worst = np.argsort(-scores, kind="stable")[:_PATTERNS_PER_ROUND]
        return self._sums(worst[scores[worst] > scores[0]])

    def _sums(self, choices: Indices) -> Flags:
        """For each choice of patterns from the basis, the groups that their sum touches."""
        odd: Flags = np.bitwise_count(choices[:, None] & column_numbers(self._groups.basis)) % 2 > 0
        return odd


def _solve(
    sizes: Indices, patterns: Flags, bound: int, seed: int, effort: float, send: Send
) -> None:
    """Send the counts of each better solution, and each better upper bound."""
    from ortools.sat.python import cp_model

    model, add_up = cp_model.CpModel(), cp_model.LinearExpr.sum
    counts = [model.new_int_var(0, size, "") for size in sizes.tolist()]
    for pattern in patterns:
        half = int(sizes[pattern].sum()) // 2
        model.add(add_up([counts[each] for each in np.flatnonzero(pattern)]) <= half)
    model.add(add_up(counts) <= bound)
    model.maximize(add_up(counts))

    def report_bound(proven: float) -> None:
        send(math.floor(min(proven + 1e-6, bound)))

    class Reporter(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self) -> None:
            send(np.array([self.value(count) for count in counts]))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # which repeats itself, and does as well here as eight
    solver.parameters.random_seed = seed
    solver.parameters.max_deterministic_time = effort
    solver.best_bound_callback = report_bound
    status = solver.solve(model, Reporter())
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):  # else its bound means nothing
        report_bound(solver.best_objective_bound)
    elif status != cp_model.UNKNOWN:
        raise BackendFailed(f"it called a solvable programme {solver.status_name(status)}")
