"""Puzzles whose minimum is a given number, by the cheapest method that finds them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from lightslab.analysis import many_states
from lightslab.analysis.extremes import QUICK_PROOF_SECONDS, Hardest, hardest
from lightslab.analysis.minimal import (
    ButtonGroups,
    Random,
    climb,
    climbing_steps,
    shortened,
    some_of,
    spaced,
)
from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.counts import Pattern, as_cells
from lightslab.errors import InputError
from lightslab.puzzle import Puzzle
from lightslab.runtime.task import OutOfTime, Task
from lightslab.search import cheapest
from lightslab.search.exact import by_rank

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
    board: Board, count: int, minimum: int, random: Random, task: Task
) -> Iterator[Pattern]:
    """Presses for puzzles with this minimum: `count` distinct ones, or an endless stream."""
    if board.states > 2:
        yield from _with_many_states(board, count, minimum, random, task)
        return
    if board.nullity and by_rank.table_is_quick(board):
        yield from _from_table(board, count, minimum, random)
        return
    if minimum > board.rank:
        raise _too_many_presses(minimum, board.rank)
    buttons = len(board.buttons)
    choices = math.comb(buttons, min(minimum, buttons - minimum, count.bit_length()))
    refuse_past(count, choices, f"puzzles whose minimum is {minimum:,}", "at most")
    groups = ButtonGroups.of(board)
    if groups and minimum > groups.most_presses:
        raise _too_many_presses(minimum, groups.most_presses)
    if cheapest.proof_seconds(Puzzle(board)) > QUICK_PROOF_SECONDS:
        yield from _without_search(board, minimum, random)
    yield from _by_climbing(board, minimum, random, task)
    if by_rank.proof_seconds(board) < _TABLE_SECONDS:
        yield from _from_table(board, count, minimum, random)
        return
    while True:
        yield from _from_hardest(board, groups, minimum, random, task)


def _with_many_states(
    board: Board, count: int, minimum: int, random: Random, task: Task
) -> Iterator[Pattern]:
    wanted = f"puzzles whose minimum is {minimum:,}"
    table = many_states.minima_table(board)
    most = table.largest if table else many_states.most_presses(board)
    if minimum > most:
        raise _too_many_presses(minimum, most)
    if table:
        entries = table.with_minimum(minimum)
        refuse_past(count, len(entries), wanted)
        yield from map(table.presses, random.choice(entries, count, replace=False).tolist())
        return
    if minimum <= count.bit_length():
        multisets = math.comb(max(1, len(board.buttons)) + minimum - 1, minimum)
        refuse_past(count, multisets, wanted, "at most")
    while True:
        walk = islice(many_states.climb(board, minimum, random, task), _MOST_STEPS)
        if (presses := next((each for each in walk if len(each) >= minimum), None)) is not None:
            yield many_states.some_of(presses, minimum, random)


def _from_table(board: Board, count: int, minimum: int, random: Random) -> Iterator[Cells]:
    """Uniform over the puzzles with this minimum. These presses make them, but are not minimal."""
    codes = by_rank.codes_of(board)
    fitting = codes.with_minimum(minimum)
    if not len(fitting):
        raise _too_many_presses(minimum, int(codes.minima().max()))
    refuse_past(count, len(fitting), f"puzzles whose minimum is {minimum:,}")
    return map(codes.basis_presses, random.choice(fitting, count, replace=False).tolist())


def _without_search(board: Board, minimum: int, random: Random) -> Iterator[Cells]:
    """Presses that lie apart, for as long as there is room for them."""
    while True:
        tries = (spaced(board, minimum, random) for _ in range(_SPACED_TRIES))
        if (presses := next((each for each in tries if len(each) == minimum), None)) is None:
            return
        yield presses


def _by_climbing(board: Board, minimum: int, random: Random, task: Task) -> Iterator[Cells]:
    """A fresh climb for each puzzle, until one falls short."""
    seconds = cheapest.proof_seconds(Puzzle(board))
    if seconds > _SLOWEST_PROOF_SECONDS and seconds >= task.seconds_left:
        raise Unfilled(
            f"a minimum of {minimum:,} cannot be proven in time on this board, whose nullity is "
            f"{board.nullity:,}: ask for a smaller one"
        )
    steps = climbing_steps(board, _CLIMBING_SECONDS, _MOST_STEPS)
    while True:
        walk = islice(climb(board, Cells(), minimum, random, task), steps)
        if (presses := next((each for each in walk if len(each) >= minimum), None)) is None:
            return
        yield some_of(presses, minimum, random)


class _Found(Exception):
    """The search for the hardest puzzle has come far enough."""

    def __init__(self, best: Hardest) -> None:
        self.best = best


def _from_hardest(
    board: Board, groups: ButtonGroups | None, minimum: int, random: Random, task: Task
) -> Iterator[Cells]:
    """Variations on one puzzle that is hard enough, until they begin to repeat."""

    def stop_once_settled(best: Hardest) -> None:
        if not best.minimum < minimum <= best.upper_bound:
            raise _Found(best)

    seed = int(random.integers(2**31))
    try:
        best = hardest(board, task.seconds_left, seed=seed, on_progress=stop_once_settled)
    except _Found as found:
        best = found.best
    if minimum > best.upper_bound:
        raise _too_many_presses(minimum, best.upper_bound)
    if minimum > best.minimum:
        raise OutOfTime
    seen = set()
    for made, presses in enumerate(climb(board, as_cells(best.presses), 1, random, task)):
        varied = groups.presses(groups.counts(presses), random) if groups else presses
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
        )
        refusal.available = available
        raise refusal


def _too_many_presses(minimum: int, most: int) -> InputError:
    return InputError(
        f"no puzzle on this board needs more than {most:,} presses, "
        f"so none needs {minimum:,}: ask for a smaller minimum"
    )
