"""The costs of the buttons, from a file that is shaped like the board."""

from __future__ import annotations

import numpy as np

from lightslab.board import Board
from lightslab.errors import InputError
from lightslab.formats.options import DEFAULTS, ReadOptions
from lightslab.formats.recognising import read_file
from lightslab.formats.source import Source


def read_costs(source: Source, board: Board, options: ReadOptions = DEFAULTS) -> dict[int, int]:
    """Each button's cost. One row or column lists them in order, on any board."""
    costs = np.atleast_2d(read_file(source, options, "costs", board.button_count))
    is_shaped = board.shape in (None, costs.shape) or min(costs.shape) == 1
    if costs.size != board.button_count or not is_shaped:
        found = " × ".join(map(str, costs.shape))
        wanted = " × ".join(map(str, board.shape or [board.button_count]))
        raise InputError(f"the costs are {found}, but the buttons are {wanted}: give each a cost")
    listed = costs.ravel().tolist()
    for button in board.buttons:
        if listed[button - 1] < 0 or not float(listed[button - 1]).is_integer():
            row, column = divmod(button - 1, costs.shape[-1])
            raise InputError(
                f"the cost in row {row + 1}, column {column + 1} must be a whole number from 0, "
                f"not {listed[button - 1]:g}"
            )
    return {button: int(listed[button - 1]) for button in board.buttons}
