"""What goes into a batch and what comes out. Both are far quicker to make than a `Result`."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lightslab.backends.registry import ALGEBRA
from lightslab.cells import Cells
from lightslab.counts import Digits
from lightslab.puzzle import Puzzle
from lightslab.result import Result, Status

MAX_CELLS = 4096


class Finding(NamedTuple):
    """The checked answer to one puzzle of a batch."""

    status: Status
    presses: list[int] | None
    lower_bound: int
    seconds: float  # its share of the batch's time
    witness: tuple[int, ...] | None = None
    changing: int = 0  # how many of the witness's lights must change
    method: str | None = None

    def result(self, puzzle: Puzzle) -> Result:
        answer = self.status, puzzle, _cells(self.presses), self.lower_bound, _cells(self.witness)
        return Result(*answer, None, ALGEBRA, 0.0, self.seconds, method=self.method)


def changes_of(puzzle: Puzzle) -> bytes | None:
    """1 for each light that must be toggled; None if the puzzle is large, or more than that."""
    board = puzzle.board
    is_large = max(board.button_count, board.light_count) > MAX_CELLS
    if is_large or board.states > 2 or not puzzle.is_plain:
        return None
    changes = puzzle.changes if puzzle.start else puzzle.target
    return changes.to_array(board.light_count).tobytes()


def buttons_in(presses: Digits) -> list[list[int]]:
    """The buttons that each row presses."""
    places = np.flatnonzero(presses.view(np.bool_))
    buttons = (places % presses.shape[1] + 1).tolist()  # those of all the rows, end to end
    ends = np.cumsum(presses.sum(axis=1)).tolist()
    return [buttons[begin:end] for begin, end in pairwise([0, *ends])]


def _cells(numbers: Iterable[int] | None) -> Cells | None:
    return None if numbers is None else Cells.from_int(sum(1 << number for number in numbers) >> 1)
