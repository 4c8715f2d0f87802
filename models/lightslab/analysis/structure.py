"""What the algebra says about a board: its counts, its quiet patterns, and every solution."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from lightslab.algebra import algebra_of
from lightslab.board import Board
from lightslab.cells import Cells, check_cell_count
from lightslab.counts import Pattern, add, subtract
from lightslab.errors import InputError
from lightslab.puzzle import Puzzle
from lightslab.solving.reductions import Reduction


@dataclass(frozen=True)
class Analysis:
    """The counts of a board. Missing cells are not counted, nor are broken buttons."""

    buttons: int
    lights: int
    rank: int
    nullity: int
    states: int = field(default=2, repr=False)
    # With a composite number of states, some quiet patterns come round sooner: after these repeats.
    short_orders: tuple[int, ...] = field(default=(), repr=False)

    @property
    def solutions_per_puzzle(self) -> int:
        """How many solutions each solvable puzzle has."""
        full_orders = self.nullity - len(self.short_orders)
        return math.prod([self.states**full_orders, *self.short_orders])

    @property
    def solvable_share(self) -> Fraction:
        """The share of all patterns of lights that can be made."""
        return Fraction(self.states) ** (self.buttons - self.lights) / self.solutions_per_puzzle

    @property
    def all_solvable(self) -> bool:
        return self.rank == self.lights


def analyze(board: Board) -> Analysis:
    """The rank and nullity of a board, and what follows from them."""
    check_board(board)
    lights, states = board.light_count - len(board.missing), board.states
    short = tuple(order for order in algebra_of(board).orders if order < states)
    return Analysis(board.rank + board.nullity, lights, board.rank, board.nullity, states, short)


def quiet_patterns(board: Board) -> Iterator[Pattern]:
    """The fewest quiet patterns whose sums are all of them, built only as far as they are read."""
    check_board(board)
    check_cell_count(board.button_count, board.states)
    return _generators(board)


def all_solutions(puzzle: Puzzle) -> Iterator[Pattern]:
    """Each valid answer once, lazily and in no order of cost; none if there is none."""
    if not isinstance(puzzle, Puzzle):
        raise InputError(f"give a Puzzle, such as Puzzle(board, target), not {puzzle!r}")
    return _valid_answers(Reduction(puzzle))


def start_for(board: Board, presses: Pattern) -> Pattern:
    """The lights that these presses turn off."""
    return subtract(Cells(), board.press(presses), board.states)


def check_board(board: object) -> None:
    if not isinstance(board, Board):
        raise InputError(f"give a Board, such as Board.grid(5), not {board!r}")


def _generators(board: Board) -> Iterator[Pattern]:
    algebra, given = algebra_of(board), 0
    while given < algebra.nullity:
        wanted = min(2 * given + 1, algebra.nullity)
        yield from algebra.patterns(given, wanted)
        given = wanted


def _valid_answers(reduction: Reduction) -> Iterator[Pattern]:
    if reduction.rules_conflict:
        return
    for presses in _solutions(reduction.puzzle):
        if not reduction.puzzle.broken_rules(presses):
            yield reduction.lift_presses(presses)
        if reduction.renumbers and not len(reduction.buttons):
            return  # the plainer puzzle's one button is a placeholder


def _solutions(puzzle: Puzzle) -> Iterator[Pattern]:
    """In Gray-code order: each is the last plus one pattern, that of the odometer's last carry."""
    board = puzzle.board
    algebra = algebra_of(board)
    presses = algebra.solution(puzzle.changes)
    if presses is None:
        return
    orders, unread = algebra.orders, _generators(board)
    patterns: list[Pattern] = []
    odometer = [0] * len(orders)
    while True:
        yield presses
        wheel = 0
        while wheel < len(orders) and odometer[wheel] == orders[wheel] - 1:
            odometer[wheel] = 0
            wheel += 1
        if wheel == len(orders):
            return
        odometer[wheel] += 1
        if wheel == len(patterns):
            patterns.append(next(unread))
        presses = add(presses, patterns[wheel], board.states)
