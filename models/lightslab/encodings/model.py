"""`Model`: the middle form. Presolves transform it; encodings and exports consume it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from lightslab import bits
from lightslab.bits import Flags, Indices, Words
from lightslab.board import Board, wires_of
from lightslab.cells import Cells
from lightslab.encodings.equations import Equations
from lightslab.errors import TooLarge
from lightslab.puzzle import Puzzle

MAX_BUTTONS = 1500**2
MAX_TERMS = 12_000_000  # occurrences of variables in equations


@dataclass(frozen=True, eq=False)
class Objective:
    """The number of presses: `offset`, plus the weight of every true variable.

    `definitions` give values to the variables that exist only to be counted. They rule out no
    solution, so a solver can find its first one without them.
    """

    weights: Mapping[int, int]  # signed, and never 0
    offset: int = 0
    definitions: Equations = field(default_factory=Equations.none)

    @property
    def floor(self) -> int:
        """The value if every variable could go its cheaper way: a lower bound."""
        return self.offset + sum(weight for weight in self.weights.values() if weight < 0)

    @property
    def costs(self) -> dict[int, int]:
        """What each true literal adds to `floor`. The literal -v is "not v"."""
        return {
            variable if weight > 0 else -variable: abs(weight)
            for variable, weight in self.weights.items()
        }


@dataclass(frozen=True, eq=False)
class Substitution:
    """The way back from a presolve. Variable v is the button `kept[v - 1]`, as far as those go."""

    kept: Indices
    forms: Words  # for each button, its XOR of the kept variables: see `Equations.from_forms`

    def pressed(self, values: Flags) -> Flags:
        chosen = bits.pack(np.concatenate([[True], values[: len(self.kept)]]))
        pressed = np.empty(len(self.forms), np.bool_)
        step = 1 << 14  # a temporary as large as the forms would double the memory
        for begin in range(0, len(self.forms), step):
            folded = np.bitwise_xor.reduce(self.forms[begin : begin + step] & chosen, axis=1)
            pressed[begin : begin + step] = np.bitwise_count(folded) & 1
        return pressed


@dataclass(frozen=True, eq=False)
class Model:
    """XOR equations on the variables 1..variable_count, an objective, and a map to presses."""

    variable_count: int
    equations: Equations
    objective: Objective | None  # None when any solution will do
    substitution: Substitution | None = None  # None when variable i is button i

    @property
    def all_equations(self) -> Equations:
        """With the objective's definitions."""
        return self.equations + self.objective.definitions if self.objective else self.equations

    def presses(self, values: Flags) -> Cells:
        """The presses of an assignment, in which `values[v - 1]` is variable v."""
        if self.substitution is None:
            return Cells.from_flags(values[: self.variable_count])
        return Cells.from_flags(self.substitution.pressed(values))


def plain_model(puzzle: Puzzle, minimal: bool) -> Model:
    """One equation for each light, and one that rules out each missing or broken button."""
    board = puzzle.board
    check_board(board)
    wires = wires_of(board)
    check_terms(len(wires.buttons))
    changes = puzzle.changes.to_flags(board.light_count)
    dead = np.fromiter(board.missing | board.broken, np.int64)
    equations = Equations.from_terms(wires.lights, wires.buttons + 1, changes)
    objective = Objective(dict.fromkeys(board.buttons, 1)) if minimal else None
    return Model(board.button_count, equations + Equations.fixing(dead, False), objective)


def check_board(board: Board) -> None:
    if (size := max(board.button_count, board.light_count)) > MAX_BUTTONS:
        raise TooLarge(
            f"a model may have at most {MAX_BUTTONS:,} buttons or lights, not {size:,}: "
            "use a smaller board"
        )


def check_terms(count: int, limit: int = MAX_TERMS, advice: str = "use a smaller board") -> None:
    if count > limit:
        raise TooLarge(f"the model may have at most {limit:,} terms, not {count:,}: {advice}")
