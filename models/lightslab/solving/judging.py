"""Judge somebody else's answer to a puzzle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lightslab.cells import Cells
from lightslab.counts import Pattern, gather_presses, subtract
from lightslab.puzzle import Puzzle
from lightslab.result import Result, Status
from lightslab.rules import Rule
from lightslab.runtime.task import Progress
from lightslab.solving.solve import solve


@dataclass(frozen=True)
class Judgement:
    valid: bool
    presses: Pattern  # what is left once full rounds have cancelled
    count: int  # presses as given, with repeats
    cost: int  # of the presses as given
    wrong_lights: Cells  # none in a valid answer
    broken_rules: list[Rule]  # likewise
    best: Result  # what is known about the puzzle, the answer included
    says_impossible: bool = False  # in words, as a SAT solver does

    @property
    def cancelled(self) -> int:
        """The presses that repeats undo."""
        return self.count - len(self.presses)

    @property
    def minimum(self) -> int | None:
        return self.best.cost if self.best.status is Status.OPTIMAL else None

    @property
    def excess(self) -> int | None:
        """How much a valid answer costs above a proven minimum."""
        return self.cost - self.minimum if self.valid and self.minimum is not None else None


def best_known(
    puzzle: Puzzle,
    time_limit: float | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Result:
    """What answers are held against. Only the search for the minimum heeds the time limit."""
    best = solve(puzzle, time_limit=time_limit, on_progress=on_progress)
    return solve(puzzle, minimal=False) if best.status is Status.UNKNOWN else best


def judge(
    puzzle: Puzzle,
    sequence: Sequence[int],
    time_limit: float | None = None,
    on_progress: Callable[[Progress], object] | None = None,
    best: Result | None = None,
    says_solvable: bool | None = None,
) -> Judgement:
    """`best` saves solving the puzzle for each answer.

    No presses also stand for "impossible", unless the answer says which of the two it means.
    """
    board = puzzle.board
    pressed = gather_presses(sequence, board.button_count, board.states)
    wrong, broken = puzzle.wrong_lights(pressed), puzzle.broken_rules(pressed)
    if best is None:
        best = best_known(puzzle, time_limit, on_progress)
    if not wrong and not broken:
        best = _improved(best, pressed)
    is_impossible = best.status in (Status.UNSOLVABLE, Status.INFEASIBLE)
    if is_impossible and not sequence and not says_solvable:
        wrong, broken = Cells(), []
    valid = not wrong and not broken and (is_impossible or says_solvable is not False)
    cost = sum(puzzle.costs.get(button, 1) for button in sequence)
    return Judgement(
        valid, pressed, len(sequence), cost, wrong, broken, best, says_solvable is False
    )


def _improved(result: Result, valid: Pattern) -> Result:
    """Where the minimum is out of reach, the answer may beat ours."""
    board = result.puzzle.board
    wasted = {button: valid.to_array(button)[-1] for button in board.broken if button in valid}
    presses = subtract(
        valid, gather_presses(wasted, board.button_count, board.states), board.states
    )
    cost = result.puzzle.cost_of(presses)
    if result.cost is not None and result.cost <= cost:
        return result
    if cost == result.lower_bound:
        return replace(result, presses=presses, status=Status.OPTIMAL, limit=None)
    return replace(result, presses=presses, status=Status.FEASIBLE)
