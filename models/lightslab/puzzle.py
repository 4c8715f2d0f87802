"""`Puzzle`: a board, a start and a target."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lightslab import bits
from lightslab.board import Board, refuse_missing
from lightslab.cells import Cells, check_cell_count, from_words, gather
from lightslab.errors import InputError, whole_number


@dataclass(frozen=True, init=False)
class Puzzle:
    """Get from the lights `start` to exactly the lights `target`."""

    board: Board
    target: Cells
    start: Cells

    def __init__(self, board: Board, target: Iterable[int] = (), start: Iterable[int] = ()) -> None:
        if not isinstance(board, Board):
            raise InputError(f"a puzzle needs a Board, such as Board.grid(5), not {board!r}")
        check_cell_count(board.light_count)
        object.__setattr__(self, "board", board)
        for name, given in (("target", target), ("start", start)):
            lights = gather(given, board.light_count, "light")
            refuse_missing(board, lights, "light")
            object.__setattr__(self, name, lights)

    @classmethod
    def all_on(cls, board: Board) -> Puzzle:
        """Light the whole board from dark."""
        return cls(board, board.lights)

    @classmethod
    def random(cls, board: Board, seed: int | None = None) -> Puzzle:
        """Uniform over the solvable puzzles. A seed gives the same puzzle in every release."""
        check_cell_count(board.button_count)
        seed = secrets.randbits(64) if seed is None else whole_number(seed, "the seed", 0)
        presses = from_words(bits.random_words(board.button_count, f"presses {seed}"))
        return cls(board, board.press(presses - board.missing))

    @property
    def changes(self) -> Cells:
        """The lights that must be toggled: the b of A x = b."""
        return self.start ^ self.target

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from lightslab.draw import mime_bundle

        return mime_bundle(self)
