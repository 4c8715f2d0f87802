"""`read`: the puzzles in a file."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from lightslab.board import Board
from lightslab.cells import MAX_CELLS, Cells, gather
from lightslab.errors import InputError
from lightslab.grid import Offset, offsets_of
from lightslab.puzzle import Puzzle

if TYPE_CHECKING:
    from lightslab.formats.documents import Entry
    from lightslab.formats.source import Source


def read(
    source: Source,
    *,
    turn: str | None = None,
    on: str | None = None,
    hole: str = "_",
    many: bool = False,
    column: str | None = None,
    size: int | tuple[int, int] | None = None,
    wrap: bool = False,
    missing: Iterable[int] = (),
    broken: Iterable[int] = (),
    neighbourhood: str | Iterable[Offset] = "plus",
) -> list[Puzzle]:
    """The puzzles in a path, an open file or bytes. The form is recognised by content.

    A drawn board is the start, and is to be turned off unless `turn="on"`. Each keyword does what
    the flag of its name does for `lights solve --file`. The first bad board raises `InputError`.
    """
    from lightslab.formats.documents import read_document
    from lightslab.formats.marks import Legend

    size = (size, size) if isinstance(size, int) else size
    rules = Rules.of(turn, wrap, missing, broken, neighbourhood)
    column = None if column is None else str(column)
    document = read_document(source, Legend(on, hole, size), many, column)
    return [rules.puzzle(entry) for entry in document.entries]


@dataclass(frozen=True)
class Rules:
    """What a drawing does not show: the wiring, and the goal."""

    turn: str | None
    wrap: bool
    missing: Cells
    broken: Cells
    neighbourhood: str | tuple[Offset, ...]

    @classmethod
    def of(
        cls,
        turn: str | None,
        wrap: bool,
        missing: Iterable[int],
        broken: Iterable[int],
        neighbourhood: str | Iterable[Offset],
    ) -> Rules:
        if turn not in (None, "off", "on"):
            raise InputError(f"a board is turned 'off' or 'on', not {turn!r}")
        reach = offsets_of(neighbourhood, 1, 1)  # a fault here is no fault of any one board
        return cls(
            turn,
            wrap,
            gather(missing, MAX_CELLS, "missing cell"),
            gather(broken, MAX_CELLS, "broken button"),
            neighbourhood if isinstance(neighbourhood, str) else reach,
        )

    def puzzle(self, entry: Entry) -> Puzzle:
        found = entry.parse()
        try:
            if isinstance(found, Puzzle):
                board, start = self._as_wired(found), found.start
                if found.target:
                    return found
            else:
                holes = Cells() if found.holes is None else Cells.from_flags(found.holes)
                board, start = _grid(self, found.lit.shape, holes), Cells.from_flags(found.lit)
            return Puzzle(board, board.lights if self.turn == "on" else (), start)
        except InputError as error:
            raise type(error)(f"line {entry.line}: {error}") from None

    def _as_wired(self, puzzle: Puzzle) -> Board:
        if self.wrap or self.missing or self.broken or self.neighbourhood != "plus":
            raise InputError(
                "this puzzle has its own wiring: leave out --wrap, --missing, --broken and "
                "--neighbourhood"
            )
        if self.turn is not None and puzzle.board.shape is None:
            raise InputError("a machine line has its own target: leave out --turn")
        return puzzle.board


@lru_cache(maxsize=4)
def _grid(rules: Rules, shape: tuple[int, int], holes: Cells) -> Board:
    """Levels on one board share it, and so its list of wires."""
    return Board.grid(
        *shape,
        wrap=rules.wrap,
        missing=holes | rules.missing,
        broken=rules.broken,
        neighbourhood=rules.neighbourhood,
    )
