"""Many puzzles on one small board at once, each with the answer that `solve` gives it.

A solution is a linear function of the lights that must change. So one product of matrices solves
a whole batch, a second scores every quiet pattern, and a third replays the presses as a check.
"""

from __future__ import annotations

import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lightslab import bits
from lightslab.algebra import algebra_of
from lightslab.algebra.cache import per_board
from lightslab.algebra.gf2.echelon import Echelon
from lightslab.board import Board, wires_of
from lightslab.cells import Cells
from lightslab.counts import Digits, as_cells
from lightslab.errors import WrongAnswer
from lightslab.result import Claim, Status
from lightslab.solving.many.findings import Finding, buttons_in

MAX_CELLS = 20 * 20
MAX_NULLITY = 10
_SETUP_CELLS_PER_PUZZLE = 4  # setting up for this many cells takes about as long as one `solve`

Matrix = NDArray[np.float32]  # of zeros and ones; NumPy multiplies floats far faster, and exactly


class _Tables(NamedTuple):
    toggles: Matrix  # buttons × lights, straight from the wires
    solver: Matrix  # lights × buttons: the changes times this are a solution, if there is one
    quiet: Digits  # every quiet pattern; bit i of a row's number says if it has basic pattern i


def is_worth_a_batch(board: Board, puzzle_count: int) -> bool:
    cells = max(board.button_count, board.light_count)
    is_small = board.states == 2 and cells <= MAX_CELLS
    repays_setup = puzzle_count > 1 + cells / _SETUP_CELLS_PER_PUZZLE
    return is_small and repays_setup and board.nullity <= MAX_NULLITY


def solve_batch(board: Board, changes: Digits, minimal: bool = True) -> list[Finding]:
    """For each row of `changes`, which has a 1 for each light that must be toggled."""
    started, tables = time.monotonic(), tables_of(board)
    presses = _product(changes, tables.solver)
    if minimal:
        presses ^= tables.quiet[_best_choices(presses, tables.quiet)]
    presses &= board.buttons.to_array(board.button_count)
    left_wrong = _product(presses, tables.toggles) ^ changes

    seconds = (time.monotonic() - started) / len(changes)
    proven = minimal or len(tables.quiet) == 1
    findings = [
        Finding(Status.OPTIMAL, buttons, len(buttons), seconds)
        if proven or not buttons
        else Finding(Status.FEASIBLE, buttons, 0, seconds)
        for buttons in buttons_in(presses)
    ]
    # Puzzles that leave the same lights wrong differ by presses alone, and so share a witness.
    failures: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(left_wrong.any(axis=1)).tolist():
        failures.setdefault(left_wrong[row].tobytes(), []).append(row)
    for rows in failures.values():
        for row, finding in zip(rows, _refuted(board, changes[rows], tables, seconds), strict=True):
            findings[row] = finding
    return findings


def _best_choices(presses: Digits, quiet: Digits) -> NDArray[np.intp]:
    """For each row of presses, the first of the quiet patterns that leave it shortest."""
    # Adding a pattern adds its presses, and takes away twice those that it shares.
    shared = presses.astype(np.float32) @ quiet.T.astype(np.float32)
    growth = quiet.sum(axis=1, dtype=np.float32) - 2 * shared
    choices: NDArray[np.intp] = growth.argmin(axis=1)
    return choices


def _refuted(board: Board, changes: Digits, tables: _Tables, seconds: float) -> list[Finding]:
    """The witness of the first row, checked against the wires and against every row."""
    witness = as_cells(algebra_of(board).witness(Cells.from_flags(changes[0])) or Cells())
    chosen = witness.to_flags(board.light_count)
    changing = changes[:, chosen].sum(axis=1)
    if (tables.toggles[:, chosen].sum(axis=1) % 2).any() or not (changing % 2).all():
        claim = Claim(Status.UNSOLVABLE, witness=witness)
        raise WrongAnswer("a batch gave a wrong answer: it has no solution and no witness", claim)
    lights = tuple(witness)
    return [
        Finding(Status.UNSOLVABLE, None, 0, seconds, lights, count) for count in changing.tolist()
    ]


@per_board
def tables_of(board: Board) -> _Tables:
    algebra, wires = algebra_of(board), wires_of(board)
    toggles = np.zeros((board.button_count, board.light_count), np.float32)
    toggles[wires.buttons, wires.lights] = 1

    # In Gauss-Jordan form, each basic puzzle is the only one that has its pivot light.
    puzzles = Echelon()
    for lights in map(Cells.from_flags, toggles):
        puzzles.add(lights.to_int(), as_cells(algebra.solution(lights) or Cells()).to_int())
    solver = np.zeros((board.light_count, board.button_count), np.float32)
    for light, (_, presses) in puzzles.isolated().items():
        solver[light] = Cells.from_int(presses).to_flags(board.button_count)

    quiet = np.zeros((1, board.button_count), np.uint8)
    for pattern in bits.unpack(algebra.quiet_patterns(), board.button_count):
        quiet = np.concatenate([quiet, quiet ^ pattern])
    return _Tables(toggles, solver, quiet)


def _product(rows: Digits, matrix: Matrix) -> Digits:
    """Modulo 2."""
    return ((rows.astype(np.float32) @ matrix).astype(np.int32) & 1).astype(np.uint8)
