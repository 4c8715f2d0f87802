"""The hardest puzzle of a board: the one whose minimum is largest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from lightslab.algebra.parts import Part, parts_of
from lightslab.analysis import many_states
from lightslab.analysis.minimal import ButtonGroups, climb, climbing_steps, shortened, spaced
from lightslab.analysis.programme import Programme, Report
from lightslab.analysis.structure import check_board, start_for
from lightslab.bits import Flags, Indices
from lightslab.board import Board
from lightslab.cells import Cells, check_cell_count
from lightslab.counts import Counts, Pattern, as_cells
from lightslab.errors import seconds_or_none, whole_number
from lightslab.puzzle import Puzzle
from lightslab.result import Limit
from lightslab.runtime.deadline import running
from lightslab.runtime.task import OutOfTime, Task, available_cores
from lightslab.search import cheapest
from lightslab.search.exact import by_rank
from lightslab.search.exact.split.classes import column_numbers
from lightslab.search.exact.transform.walsh import transform

DEFAULT_SECONDS = 30.0
QUICK_PROOF_SECONDS = 2.0  # a search that proves a minimum at every step needs quicker proofs

_LISTED_NULLITY = 10  # up to here the programme has every quiet pattern from the start
_SCANNED_NULLITY = 20  # up to here every pattern is checked against the programme's solutions
_PATTERNS_PER_ROUND = 256
_MAX_ENTRIES = 1 << 22  # patterns × groups in a programme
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
    search = _Search(board, task, on_progress)
    try:
        with running(task):
            search.run()
        limit = Limit.REACH
    except OutOfTime:
        limit = Limit.TIME
    except MemoryError:
        limit = Limit.MEMORY
    best = search.best
    return best if best.exact else replace(best, limit=limit)


class _Search:
    """The hardest puzzle is the hardest of each part, with every other button pressed too."""

    def __init__(
        self, board: Board, task: Task, on_progress: Callable[[Hardest], object] | None
    ) -> None:
        self._task, self._on_progress = task, on_progress
        if board.states == 2:
            self.best = Hardest(board, Cells(), min(len(board.buttons), len(board.lights)))
        else:
            self.best = Hardest(board, Counts(), len(board.buttons) * (board.states - 1))

    def run(self) -> None:
        board = self.best.board
        if board.states > 2:
            self._run_with_many_states(board)
            return
        if not board.nullity:
            self._publish(board.buttons, board.rank)
            return
        self._publish(Cells(), board.rank)
        parts = parts_of(board) or [Part.whole(board)]
        in_parts = np.concatenate([part.copies.ravel() for part in parts])
        self._publish(board.buttons - Cells(in_parts + 1), board.rank)
        # Round by round, so that one stubborn part cannot take all the time.
        rounds = [
            _PartSearch(part, self._task, partial(self._take, part)).rounds() for part in parts
        ]
        while rounds:
            rounds = [each for each in rounds if next(each, False)]

    def _run_with_many_states(self, board: Board) -> None:
        if not board.nullity:
            every_press = board.buttons.to_array(board.button_count) * np.uint8(board.states - 1)
            self._publish(Counts.from_array(every_press), self.best.upper_bound)
            return
        bound = many_states.most_presses(board)
        self._publish(Counts(), bound)
        if table := many_states.minima_table(board):
            self._publish(table.presses(table.with_minimum(table.largest)[0]), table.largest)
            return
        random = np.random.default_rng(self._task.seed)
        for presses in many_states.climb(board, bound, random, self._task):
            self._publish(presses, bound)
            if self.best.exact:
                return

    def _take(self, part: Part, presses: Cells, bound_fell_by: int) -> None:
        pressed = as_cells(self.best.presses).to_flags(self.best.board.button_count)
        pressed[part.copies] = presses.to_flags(part.board.button_count)
        upper_bound = self.best.upper_bound - len(part.copies) * bound_fell_by
        self._publish(Cells.from_flags(pressed), upper_bound)

    def _publish(self, presses: Pattern, upper_bound: int) -> None:
        self.best = Hardest(self.best.board, presses, upper_bound)
        if self._on_progress is not None:
            self._on_progress(self.best)


class _Closed(Exception):
    """The bounds of a part have met."""


class _PartSearch:
    """`presses` are minimal, and `upper_bound` is true, at every moment."""

    def __init__(self, part: Part, task: Task, report: Callable[[Cells, int], None]) -> None:
        self._board, self._nullity = part.board, part.nullity
        self._task, self._report = task, report
        self._random = np.random.default_rng(task.seed)
        self.presses = Cells()
        self.upper_bound = part.rank

    def rounds(self) -> Iterator[bool]:
        """Work on, pausing now and then, until the bounds meet or nothing more can be done."""
        board = self._board
        try:
            if by_rank.table_is_quick(board):
                self._tabulate()
            if groups := ButtonGroups.of(board):
                self._improve(upper_bound=groups.most_presses)
            if groups is None or cheapest.proof_seconds(Puzzle(board)) > QUICK_PROOF_SECONDS:
                self._improve(spaced(board, self.upper_bound, self._random))
                yield True
                self._tabulate_in_time()
            else:
                yield from self._climb_and_solve(groups)
        except _Closed:
            return

    def _tabulate(self) -> None:
        codes = by_rank.codes_of(self._board)
        presses = codes.shortest(np.uint64(codes.minima().argmax()))
        self._improve(presses, len(presses))

    def _tabulate_in_time(self) -> None:
        """The table settles the matter, but is not the first choice where it is slow or large."""
        if by_rank.proof_seconds(self._board) < self._task.seconds_left:
            self._tabulate()

    def _climb_and_solve(self, groups: ButtonGroups) -> Iterator[bool]:
        board = self._board
        steps = climbing_steps(board, _CLIMBING_SECONDS, _MOST_STEPS)
        listed = self._nullity <= _LISTED_NULLITY
        patterns = groups.signatures
        if listed:
            patterns = _sums(groups, np.arange(1, 1 << self._nullity))
        effort, stride = 1.0, self.upper_bound
        while True:
            for presses in islice(
                climb(board, self.presses, stride, self._random, self._task), steps
            ):
                self._improve(presses)
            yield True
            stride = 1
            if patterns.size > _MAX_ENTRIES:
                continue
            seed = int(self._random.integers(2**31))
            programme = Programme(groups.sizes, patterns, self.upper_bound, seed, effort)
            if broken := self._solve(programme, groups):
                patterns = np.unique(np.concatenate([patterns, *broken]), axis=0)
            else:
                effort *= 4
            self._tabulate_in_time()

    def _solve(self, programme: Programme, groups: ButtonGroups) -> list[Flags]:
        """Take what the programme finds, and return the patterns that its solutions overfill."""
        broken = []

        def take(report: Report) -> None:
            if isinstance(report, int):
                self._improve(upper_bound=report)
            elif report.sum() > len(self.presses):
                presses = groups.presses(report, self._random)
                shortest = shortened(self._board, presses, self._task)
                if len(shortest) < len(presses):
                    broken.append(self._overfilled(groups, presses, shortest))
                self._improve(shortest)

        programme.solve(take)
        return broken

    def _overfilled(self, groups: ButtonGroups, presses: Cells, shortest: Cells) -> Flags:
        if self._nullity > _SCANNED_NULLITY:
            return (groups.counts(presses ^ shortest) > 0)[None]
        weights = groups.sizes - 2 * groups.counts(presses)
        scores = transform(column_numbers(groups.signatures), weights, self._nullity)
        worst = np.argsort(-scores, kind="stable")[:_PATTERNS_PER_ROUND]
        return _sums(groups, worst[scores[worst] > scores[0]])

    def _improve(self, presses: Cells | None = None, upper_bound: int | None = None) -> None:
        before = len(self.presses), self.upper_bound
        if presses is not None and len(presses) >= len(self.presses):
            self.presses = presses
        if upper_bound is not None:
            self.upper_bound = min(self.upper_bound, upper_bound)
        if len(self.presses) > self.upper_bound:
            raise ArithmeticError(f"{len(self.presses)} presses are minimal, past the upper bound")
        if (len(self.presses), self.upper_bound) != before:
            self._report(self.presses, before[1] - self.upper_bound)
        if len(self.presses) == self.upper_bound:
            raise _Closed


def _sums(groups: ButtonGroups, choices: Indices) -> Flags:
    """For each choice of patterns from the basis, the groups that their sum touches."""
    odd: Flags = np.bitwise_count(choices[:, None] & column_numbers(groups.signatures)) % 2 == 1
    return odd
