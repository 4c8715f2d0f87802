"""Puzzles whose minimum is a given number, by the cheapest method that finds them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from lightslab.analysis.hardest_puzzle import Hardest, first_bound, hardest
from lightslab.analysis.minima_table import MinimaTable, quick_table, table_within
from lightslab.analysis.minimal import (
    QUICK_PROOF_SECONDS,
    Random,
    button_signatures,
    climb,
    climbing_steps,
    group_counts,
    mean_bound,
    shortened,
    some_of,
    spaced,
    with_group_counts,
)
from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.counts import Pattern, as_cells, empty_pattern
from lightslab.errors import InputError
from lightslab.puzzle import Puzzle
from lightslab.runtime.task import OutOfTime, Task
from lightslab.search import cheapest

_TABLE_SECONDS = 10.0
_SLOWEST_PROOF_SECONDS = 10.0  # unless the time limit allows more
_CLIMBING_SECONDS = 1.0  # for one puzzle, by estimate
_MOST_STEPS = 200
_SPACED_TRIES = 20


class Unfilled(RuntimeError):
    """`generate` gave up on a request that may still be possible."""


class TooFew(InputError):
    """The board has fewer such puzzles than were asked for."""

    available = 0


def with_minimum(
    board: Board, count: int, minimum: int, random: Random, task: Task, *, sifted: bool = False
) -> Iterator[Pattern]:
    """Presses for puzzles with this minimum: `count` distinct ones, or an endless stream.

    If they are to be `sifted`, the stream ends only when the board has no more.
    """
    if table := quick_table(board):
        yield from _from_table(table, count, minimum, random, sifted)
        return
    _refuse_impossible(board, count, minimum)
    if board.states > 2:  # climbing is all there is
        while True:
            yield from _by_climbing(board, minimum, _MOST_STEPS, random, task)
    seconds = cheapest.proof_seconds(Puzzle(board))
    if seconds > QUICK_PROOF_SECONDS:
        yield from _without_search(board, minimum, random)
    if seconds > _SLOWEST_PROOF_SECONDS and seconds >= task.seconds_left:
        raise Unfilled(
            f"a minimum of {minimum:,} cannot be proven in time on this board, whose nullity is "
            f"{board.nullity:,}: ask for a smaller one"
        )
    steps = climbing_steps(board, _CLIMBING_SECONDS, _MOST_STEPS)
    yield from _by_climbing(board, minimum, steps, random, task)
    if table := table_within(board, _TABLE_SECONDS):
        yield from _from_table(table, count, minimum, random, sifted)
        return
    while True:
        yield from from_hardest(board, minimum, random, task)


def _refuse_impossible(board: Board, count: int, minimum: int) -> None:
    if minimum > (most := first_bound(board)) or minimum > (most := mean_bound(board)):
        raise _too_many_presses(minimum, most)
    # There are no more puzzles than ways to choose the presses, or those that are left out.
    buttons, most_times = len(board.buttons), board.states - 1
    fewer = min(minimum, buttons * most_times - minimum)
    if fewer <= count.bit_length():
        repeats = max(0, fewer - 1) if most_times > 1 else 0
        choices = math.comb(buttons + repeats, fewer)
        refuse_past(count, choices, f"puzzles whose minimum is {minimum:,}", "at most")


def _from_table(
    table: MinimaTable, count: int, minimum: int, random: Random, sifted: bool
) -> Iterator[Pattern]:
    """Uniform over the puzzles with this minimum. These presses make them, maybe wastefully."""
    fitting = table.with_minimum(minimum)
    if not len(fitting):
        raise _too_many_presses(minimum, int(table.minima().max()))
    refuse_past(count, len(fitting), f"puzzles whose minimum is {minimum:,}")
    codes = random.permutation(fitting) if sifted else random.choice(fitting, count, replace=False)
    return map(table.basis_presses, map(int, codes))


def _without_search(board: Board, minimum: int, random: Random) -> Iterator[Cells]:
    """Presses that lie apart, for as long as there is room for them."""
    while True:
        tries = (spaced(board, minimum, random) for _ in range(_SPACED_TRIES))
        if (presses := next((each for each in tries if len(each) == minimum), None)) is None:
            return
        yield presses


def _by_climbing(
    board: Board, minimum: int, steps: int, random: Random, task: Task
) -> Iterator[Pattern]:
    """A fresh climb of so many steps for each puzzle, until one falls short."""
    while True:
        walk = islice(climb(board, empty_pattern(board.states), minimum, random, task), steps)
        if (presses := next((each for each in walk if len(each) >= minimum), None)) is None:
            return
        yield some_of(presses, minimum, random)


class _FarEnough(Exception):
    """The search for the hardest puzzle has come far enough."""

    def __init__(self, best: Hardest) -> None:
        self.best = best


def from_hardest(board: Board, minimum: int, random: Random, task: Task) -> Iterator[Pattern]:
    """Variations on one puzzle that is hard enough, until they begin to repeat."""

    def stop_once_settled(best: Hardest) -> None:
        if not best.minimum < minimum <= best.upper_bound:
            raise _FarEnough(best)

    seed = int(random.integers(2**31))
    try:
        best = hardest(board, task.seconds_left, seed=seed, on_progress=stop_once_settled)
    except _FarEnough as found:
        best = found.best
    if minimum > best.upper_bound:
        raise _too_many_presses(minimum, best.upper_bound)
    if minimum > best.minimum:
        raise OutOfTime
    seen, signatures = set(), button_signatures(board)
    for made, presses in enumerate(climb(board, best.presses, 1, random, task)):
        varied = as_cells(presses)
        if signatures is not None:
            varied = with_group_counts(signatures, group_counts(signatures, varied), random)
        chosen = some_of(varied, minimum, random)
        if len(shortened(board, chosen, task)) != minimum:
            raise ArithmeticError(f"{minimum} presses that should be minimal are not")
        yield chosen
        seen.add(hash(board.press(chosen)))
        if made > 2 * len(seen) + _MOST_STEPS:
            return


def refuse_past(count: int, available: int, what: str, how: str = "only") -> None:
    if count > available:
        refusal = TooFew(
            f"{count:,} {what} were asked for, and this board has {how} {available:,}: "
            "ask for fewer"
            if available
            else f"this board has no {what}: ask for another minimum"
        )
        refusal.available = available
        raise refusal


def _too_many_presses(minimum: int, most: int) -> InputError:
    return InputError(
        f"no puzzle on this board needs more than {most:,} presses, "
        f"so none needs {minimum:,}: ask for a smaller minimum"
    )
