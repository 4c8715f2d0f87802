"""What a capable programmer would write or install instead."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from lightsbench.studies.benchmarks.timing import Ratio, seconds_of, timed
from lightslab import Board, Cells, Counts, Puzzle, bits, solve
from lightslab.algebra import algebra_of
from lightslab.bits import Words
from lightslab.board import wires_of
from lightslab.cells import to_words
from lightslab.counts import Digits, Pattern
from lightslab.runtime.compiled import Kernels
from lightslab.runtime.isolation import Ending, run_isolated

Solver = Callable[[], Pattern]

PEER_LIMIT = 20  # seconds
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
    """The seconds of the Gray-code walk for all-on at n = 39, and the minimum that it finds."""
    gray_minimum(Puzzle.all_on(Board.grid(5)))  # compiles
    return timed(partial(gray_minimum, Puzzle.all_on(Board.grid(39))))


def against_gray(what: str, seconds: float) -> Ratio:
    return Ratio(what, seconds, "brute force at n = 39", gray_baseline()[0])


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


def timed_peer(
    name: str,
    prepare: Callable[[Puzzle], Solver],
    puzzle: Puzzle,
    minimum: int | None = None,
    repeats: int = 1,
) -> tuple[str, float]:
    """A peer's name, with how it fell short if it did, and its seconds. Preparing is not timed."""

    def work(_: object) -> tuple[float, Pattern]:
        seconds, presses = timed(solver := prepare(puzzle))
        # A second or more is steady enough.
        return seconds_of(solver, repeats) if seconds < 1 else seconds, presses

    outcome = run_isolated(work, seconds=PEER_LIMIT, memory_mb=8192)
    if outcome.ending in (Ending.TIME, Ending.MEMORY):
        return f"{name}, stopped unfinished", outcome.usage.wall_seconds
    if outcome.value is None or not puzzle.is_solved_by(outcome.value[1]):
        raise RuntimeError(f"{name} gave no solution on {puzzle.board}. {outcome.error}")
    seconds, presses = outcome.value
    is_longer = minimum is not None and len(presses) > minimum
    return f"{name}, with {len(presses):,} presses" if is_longer else name, seconds


def ldpc_elimination(puzzle: Puzzle) -> Solver:
    from ldpc.mod2 import PluDecomposition

    matrix, changes = _sparse_system(puzzle)
    return lambda: Cells.from_flags(PluDecomposition(matrix).lu_solve(changes))


def ldpc_decoder(share: float, puzzle: Puzzle) -> Solver:
    """Belief propagation with ordered statistics, which is told the share of presses."""
    from ldpc import BpOsdDecoder

    matrix, changes = _sparse_system(puzzle)
    settings = {"error_rate": share, "max_iter": 50, "bp_method": "product_sum"}
    build = partial(BpOsdDecoder, matrix, schedule="serial", **settings)
    return lambda: Cells.from_flags(build().decode(changes))


def _sparse_system(puzzle: Puzzle) -> tuple[object, Digits]:
    from scipy.sparse import csr_matrix

    board, wires = puzzle.board, wires_of(puzzle.board)
    entries = np.ones(len(wires.lights), np.uint8), (wires.lights, wires.buttons)
    matrix = csr_matrix(entries, (board.light_count, board.button_count))
    return matrix, puzzle.changes.to_array(board.light_count)


def flint_elimination(puzzle: Puzzle) -> Solver:
    """For prime states and an invertible matrix."""
    from flint import nmod_mat

    board = puzzle.board
    matrix = nmod_mat(board.light_count, board.button_count, board.states)
    for button, steps in enumerate(board.steps()):
        for light, step in steps.items():
            matrix[light - 1, button] = step
    changes = puzzle.changes.to_array(board.light_count).tolist()
    column = nmod_mat(board.light_count, 1, changes, board.states)
    return lambda: Counts.from_array(np.array([int(x) for x in matrix.solve(column).entries()]))
