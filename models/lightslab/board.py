"""`Board`: which button toggles which lights."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from lightslab.cells import (
    Cells,
    check_cell_count,
    checked_indices,
    first_cells,
    from_words,
    gather,
    to_words,
)
from lightslab.errors import InputError, whole_number
from lightslab.graphs import wire_graph
from lightslab.grid import Grid, Offset, offsets_of, press_plain
from lightslab.wires import Wires, check_wire_count


@dataclass(frozen=True, repr=False)
class Board:
    """The wiring of a puzzle. Make one with `grid`, `wired` or `graph`.

    Buttons are numbered 1..button_count and lights 1..light_count. Missing cells and broken
    buttons keep their numbers, so the other cells keep theirs.
    """

    button_count: int
    light_count: int
    shape: tuple[int, int] | None  # (rows, cols), where the cells lie in a rectangle
    _wiring: Grid | Wires
    labels: tuple[Hashable, ...] | None = field(default=None, compare=False)  # a graph's nodes

    @classmethod
    def grid(
        cls,
        rows: int,
        cols: int | None = None,
        *,
        wrap: bool = False,
        missing: Iterable[int] = (),
        broken: Iterable[int] = (),
        neighbourhood: str | Iterable[Offset] = "plus",
    ) -> Board:
        """A square or rectangle, numbered row by row; with `wrap`, a torus.

        `neighbourhood` is what a press toggles: "plus" (itself and four neighbours), "neighbours"
        (those four only), "diagonals" (itself and four corners), "eight" (itself and all eight),
        "row-column", or (down, right) offsets. A cell that is reached twice toggles once.
        """
        rows = whole_number(rows, "the size of a board", 1)
        cols = rows if cols is None else whole_number(cols, "the size of a board", 1)
        size = rows * cols
        holes = gather(missing, size, "missing cell")
        dead = gather(broken, size, "broken button") - holes
        layout = Grid(rows, cols, bool(wrap), offsets_of(neighbourhood, rows, cols), holes, dead)
        return cls(size, size, (rows, cols), layout)

    @classmethod
    def wired(
        cls, lights: int, buttons: Iterable[Iterable[int]], *, shape: tuple[int, int] | None = None
    ) -> Board:
        """`lights` lights and, for each button, the lights it toggles. `shape` is for drawing."""
        light_count = whole_number(lights, "the number of lights", 1)
        check_wire_count(light_count)
        toggles = [checked_indices(toggled, light_count, "light") for toggled in buttons]
        if not toggles:
            raise InputError("a board needs a button: give the lights of at least one")
        if shape is not None:
            rows, cols = (whole_number(side, "a side of the shape", 1) for side in shape)
            if not rows * cols == light_count == len(toggles):
                raise InputError(f"a {rows} × {cols} shape needs {rows * cols} lights and buttons")
            shape = rows, cols
        owners = np.repeat(np.arange(len(toggles)), [len(toggled) for toggled in toggles])
        check_wire_count(len(owners))
        wires = Wires.joining(len(toggles), light_count, owners, np.concatenate(toggles))
        return cls(len(toggles), light_count, shape, wires)

    @classmethod
    def graph(
        cls,
        graph: Any,
        *,
        nodes: int | Iterable[Hashable] | None = None,
        directed: bool = False,
        toggles_self: bool = True,
    ) -> Board:
        """A button and a light for each node of an edge list or a NetworkX graph.

        A press toggles the node and its neighbours. Nodes numbered from 1 keep their numbers;
        in general, cell i is the node `labels[i - 1]`.
        """
        wires, labels = wire_graph(graph, nodes, directed, toggles_self)
        return cls(len(labels), len(labels), None, wires, labels)

    @property
    def missing(self) -> Cells:
        """Cells with no light and no button."""
        return self._wiring.missing if isinstance(self._wiring, Grid) else Cells()

    @property
    def broken(self) -> Cells:
        """Lights whose button does nothing."""
        return self._wiring.broken if isinstance(self._wiring, Grid) else Cells()

    @property
    def lights(self) -> Cells:
        """Every light there is."""
        return first_cells(self.light_count) ^ self.missing

    @property
    def buttons(self) -> Cells:
        """Every button that may be pressed."""
        return first_cells(self.button_count) ^ self.missing ^ self.broken

    @property
    def nullity(self) -> int:
        """The dimension k of the quiet patterns: a solvable puzzle has 2^k solutions."""
        from lightslab.algebra import algebra_of

        return algebra_of(self).nullity

    @property
    def rank(self) -> int:
        """The dimension of the solvable puzzles."""
        return self.button_count - len(self.missing) - len(self.broken) - self.nullity

    def press(self, presses: Iterable[int]) -> Cells:
        """The lights that these presses toggle. Repeats cancel."""
        check_cell_count(self.button_count)
        pressed = gather(presses, self.button_count, "button", repeats_cancel=True)
        refuse_missing(self, pressed, "button")
        if grid := plain_grid_of(self):
            words = to_words(pressed, self.button_count)
            return from_words(press_plain(words, grid.rows, grid.cols))
        return Cells.from_flags(self._wires.toggled(pressed.to_flags(self.button_count)))

    def toggles(self) -> list[list[int]]:
        """For each button, the lights it toggles: what `Board.wired` takes."""
        return [[light + 1 for light in lights] for lights in self._wires.lights_by_button()]

    @cached_property
    def _wires(self) -> Wires:
        return self._wiring.wires() if isinstance(self._wiring, Grid) else self._wiring

    @cached_property
    def _hash(self) -> int:
        return hash(self._wiring)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the cached values: a hash does not hold in another process.
        return Board, tuple(getattr(self, each.name) for each in fields(self))

    def __repr__(self) -> str:
        grid = grid_of(self)
        if grid is None:
            return f"<Board of {self.button_count:,} buttons and {self.light_count:,} lights>"
        plus = offsets_of("plus", grid.rows, grid.cols)
        options = {
            "wrap": grid.wrap,
            "missing": grid.missing,
            "broken": grid.broken,
            "neighbourhood": grid.offsets != plus and list(grid.offsets),
        }
        extras = "".join(f", {name}={value!r}" for name, value in options.items() if value)
        return f"Board.grid({grid.rows}, {grid.cols}{extras})"


def grid_of(board: Board) -> Grid | None:
    """The grid that a board was made from, if any."""
    return board._wiring if isinstance(board._wiring, Grid) else None


def plain_grid_of(board: Board) -> Grid | None:
    """The board's grid, if it is the classic puzzle on a rectangle."""
    grid = grid_of(board)
    return grid if grid and grid.is_plain else None


def wires_of(board: Board) -> Wires:
    """The board's matrix. Missing cells and broken buttons have no wires."""
    return board._wires


def board_of(wires: Wires) -> Board:
    return Board(wires.button_count, wires.light_count, None, wires)


def refuse_missing(board: Board, cells: Cells, what: str) -> None:
    if absent := cells & board.missing:
        raise InputError(f"there is no {what} {next(iter(absent))}, a missing cell: leave it out")
