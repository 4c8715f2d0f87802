"""What a capable programmer would write or install instead."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from lightsbench.studies.benchmarks.timing import Ratio, seconds_of
from lightslab import Board, Cells, Counts, Puzzle, bits, solve
from lightslab.algebra import algebra_of
from lightslab.bits import Words
from lightslab.board import wires_of
from lightslab.cells import to_words
from lightslab.runtime.compiled import Kernels

_kernels = Kernels("lightsbench.studies.benchmarks.gray_kernels")
_STEPS_PER_CALL = 1 << 24  # so that Ctrl-C is heard


def gray_minimum(puzzle: Puzzle) -> int:
    gray_walk: Callable[..., int] = _kernels.gray_walk
    patterns = algebra_of(puzzle.board).quiet_patterns()
    start = Cells(solve(puzzle, minimal=False).presses or ())
    presses = bits.aligned(patterns.shape[1], np.uint64)
    presses[:] = to_words(start, puzzle.board.button_count)
    end = 1 << len(patterns)
    calls = ((first, min(end, first + _STEPS_PER_CALL)) for first in range(1, end, _STEPS_PER_CALL))
    return min([len(start), *(gray_walk(presses, patterns, *steps) for steps in calls)])


@cache
def gray_baseline() -> tuple[float, int]:
    """G, the seconds of the Gray-code walk for all-on at n = 39, and the minimum that it finds."""
    gray_minimum(Puzzle.all_on(Board.grid(5)))  # compiles
    minima: list[int] = []
    seconds = seconds_of(lambda: minima.append(gray_minimum(Puzzle.all_on(Board.grid(39)))))
    return seconds, minima[0]


def against_gray(what: str, seconds: float, share: float | None = 1) -> Ratio:
    """A time whose target is at most this share of G, which is measured once a run."""
    gray, _ = gray_baseline()
    return Ratio(what, seconds, "G, the Gray-code walk at n = 39", gray, at_most=share)


def padded_rows(cells: Cells | Counts, n: int) -> Words:
    """An n × n grid with each row packed into whole words."""
    return bits.pack(cells.to_array(n * n).reshape(n, n))


def numpy_replay(presses: Words, n: int) -> Words:
    """The lights that padded rows of presses toggle, by whole-array shifts."""
    one, last = np.uint64(1), np.uint64(63)
    lights: Words = presses ^ presses << one ^ presses >> one
    lights[:, 1:] ^= presses[:, :-1] >> last
    lights[:, :-1] ^= presses[:, 1:] << last
    lights[1:] ^= presses[:-1]
    lights[:-1] ^= presses[1:]
    lights[:, -1] &= ~np.uint64(0) >> np.uint64(-n % 64)
    return lights


def ldpc_solver(puzzle: Puzzle) -> Callable[[], Cells]:
    """A call that factors the board's matrix with the `ldpc` package, and solves."""
    from ldpc.mod2 import PluDecomposition
    from scipy.sparse import csr_matrix

    board: Board = puzzle.board
    wires, ones = wires_of(board), np.ones(len(wires_of(board).lights), np.uint8)
    matrix = csr_matrix(
        (ones, (wires.lights, wires.buttons)), (board.light_count, board.button_count)
    )
    changes = puzzle.changes.to_array(board.light_count)
    return lambda: Cells.from_flags(PluDecomposition(matrix).lu_solve(changes))


def flint_solver(puzzle: Puzzle) -> Callable[[], Counts]:
    """A call that solves with python-flint, for prime states and an invertible matrix.

    Filling the matrix is not part of the call.
    """
    from flint import nmod_mat

    board = puzzle.board
    matrix = nmod_mat(board.light_count, board.button_count, board.states)
    for button, steps in enumerate(board.steps()):
        for light, step in steps.items():
            matrix[light - 1, button] = step
    changes = puzzle.changes.to_array(board.light_count).tolist()
    column = nmod_mat(board.light_count, 1, changes, board.states)
    return lambda: Counts.from_array(np.array([int(x) for x in matrix.solve(column).entries()]))
