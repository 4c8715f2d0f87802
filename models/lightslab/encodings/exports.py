"""`export`: a puzzle's model as a file for other solvers, with comments that lead back to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from lightslab import bits
from lightslab.board import grid_of
from lightslab.encodings import writers
from lightslab.encodings.model import Model, Substitution
from lightslab.encodings.presolves import MAX_OBJECTIVE_TERMS, model_of
from lightslab.encodings.writers import Lines
from lightslab.errors import InputError, TooLarge
from lightslab.puzzle import Puzzle

MAX_MAP_TERMS = 1_000_000


@dataclass(frozen=True)
class Format:
    write: Callable[[Model, Lines], Lines]
    suffix: str
    has_objective: bool = True


FORMATS = {
    "dimacs": Format(writers.dimacs, ".cnf", has_objective=False),
    "xcnf": Format(writers.xcnf, ".xcnf", has_objective=False),
    "wcnf": Format(writers.wcnf, ".wcnf"),
    "opb": Format(writers.opb, ".opb"),
    "smtlib": Format(writers.smtlib, ".smt2"),
    "mps": Format(writers.mps, ".mps"),
}


def export(puzzle: Puzzle, format: str, *, presolve: str = "none", minimal: bool = True) -> str:
    """The text of the puzzle's model in "dimacs", "xcnf", "wcnf", "opb", "smtlib" or "mps".

    The optimum is the fewest presses. There is no objective without `minimal`, nor in the first two
    formats. With no presolve, variable i is button i.
    """
    if not isinstance(puzzle, Puzzle):
        raise InputError(f"export needs a Puzzle, such as Puzzle(board, target), not {puzzle!r}")
    chosen = format_named(format)
    minimal = minimal and chosen.has_objective
    model = model_of(puzzle, presolve, minimal)
    if minimal and model.objective is None:
        raise TooLarge(
            f"after {presolve}, counting the presses takes more than {MAX_OBJECTIVE_TERMS:,} "
            "terms: ask for any solution (--any), or use presolve none"
        )
    return "\n".join(chosen.write(model, _notes(puzzle, model, presolve))) + "\n"


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"unknown format {name!r}: use {', '.join(FORMATS)}")
    return FORMATS[name]


def _notes(puzzle: Puzzle, model: Model, presolve: str) -> Iterator[str]:
    board = puzzle.board
    if grid := grid_of(board):
        kind = "torus" if grid.wrap else "grid"
        yield f"Lights Out on a {grid.rows} x {grid.cols} {kind}, numbered row by row from 1"
    else:
        yield f"Lights Out with {board.button_count} buttons and {board.light_count} lights"
    goal = "the objective is the number of presses" if model.objective else "any solution will do"
    yield f"presolve {presolve}; {goal}"
    if model.substitution is None:
        yield f"variable i is button i, for i = 1 to {board.button_count}; true means pressed"
    elif not model.variable_count and model.equations.odd.any():
        yield "the presolve leaves no variable, and a contradiction"
    else:
        yield from _map(model.substitution)
    yield "any other variable is auxiliary"


def _map(substitution: Substitution) -> Iterator[str]:
    for variable, button in enumerate(substitution.kept.tolist(), 1):
        yield f"variable {variable} is button {button}"
    if np.bitwise_count(substitution.forms).sum() > MAX_MAP_TERMS:
        yield "these decide the other buttons, whose formulas are too long to list"
        return
    yield "a button is pressed when its formula is 1, where xN is variable N and ^ is XOR"
    for button, form in enumerate(substitution.forms, 1):
        terms = np.flatnonzero(bits.unpack(form, len(substitution.kept) + 1)).tolist()
        yield f"button {button} = {' ^ '.join(f'x{v}' if v else '1' for v in terms) or 0}"
