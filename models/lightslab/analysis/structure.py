"""What the algebra says about a board: its counts, its quiet patterns, and every solution."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from lightslab.algebra import algebra_of
from lightslab.board import Board
from lightslab.cells import Cells, check_cell_count, from_words
from lightslab.errors import InputError
from lightslab.puzzle import Puzzle


@dataclass(frozen=True)
class Analysis:
    """The counts of a board. Missing cells are not counted, nor are broken buttons."""

    buttons: int
    lights: int
    rank: int
    nullity: int

    @property
    def solutions_per_puzzle(self) -> int:
        """How many solutions each solvable puzzle has."""
        return 1 << self.nullity

    @property
    def solvable_share(self) -> Fraction:
        """The share of all patterns of lights that can be made."""
        return Fraction(1, 1 << self.lights - self.rank)


def analyze(board: Board) -> Analysis:
    """The rank and nullity of a board, and what follows from them."""
    check_board(board)
    lights = board.light_count - len(board.missing)
    return Analysis(board.rank + board.nullity, lights, board.rank, board.nullity)


def quiet_patterns(board: Board) -> Iterator[Cells]:
    """A basis of the presses that change nothing, built only as far as it is read."""
    check_board(board)
    check_cell_count(board.button_count)
    return _basis(board)


def all_solutions(puzzle: Puzzle) -> Iterator[Cells]:
    """Each of the 2^k solutions once, lazily and in no order of length; none if unsolvable."""
    if not isinstance(puzzle, Puzzle):
        raise InputError(f"give a Puzzle, such as Puzzle(board, target), not {puzzle!r}")
    return _solutions(puzzle)


def check_board(board: object) -> None:
    if not isinstance(board, Board):
        raise InputError(f"give a Board, such as Board.grid(5), not {board!r}")


def _basis(board: Board) -> Iterator[Cells]:
    algebra, given = algebra_of(board), 0
    while given < algebra.nullity:
        patterns = algebra.quiet_patterns(2 * given + 1)
        yield from (from_words(pattern.copy()) for pattern in patterns[given:])
        given = len(patterns)


def _solutions(puzzle: Puzzle) -> Iterator[Cells]:
    presses = algebra_of(puzzle.board).solution(puzzle.changes)
    if presses is None:
        return
    yield presses
    earlier: list[Cells] = []
    for pattern in _basis(puzzle.board):  # Gray code: each solution is one pattern from the last
        presses ^= pattern
        yield presses
        for step in range(1, 1 << len(earlier)):
            presses ^= earlier[(step & -step).bit_length() - 1]
            yield presses
        earlier.append(pattern)
