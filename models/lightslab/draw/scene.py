"""`Scene`: what a picture shows, whatever it is drawn with."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lightslab import bits
from lightslab.bits import Flags
from lightslab.board import Board, grid_of
from lightslab.cells import Cells, to_words
from lightslab.errors import InputError
from lightslab.puzzle import Puzzle
from lightslab.result import Result, Status


@dataclass(frozen=True)
class Scene:
    board: Board
    lit: Cells
    lit_means: str
    verdict: str = ""
    presses: Cells = field(default_factory=Cells)
    witness: Cells = field(default_factory=Cells)
    proof: str = ""  # why the witness proves that there is no solution

    @property
    def title(self) -> str:
        return ": ".join(filter(None, (_board_name(self.board), self.verdict)))

    def layers(self) -> list[Layer]:
        """The lights and the marks apart, for a board that is too large to draw them together."""
        lights, buttons = self.board.light_count, self.board.button_count
        found = [
            (self.lit_means, self.lit, lights),
            ("presses", self.presses, buttons),
            ("witness", self.witness, lights),
        ]
        return [
            Layer(name, cells, self.board.shape or _folded(count))
            for index, (name, cells, count) in enumerate(found)
            if cells or index == 0
        ]


@dataclass(frozen=True)
class Layer:
    """Cells that are laid out in rows."""

    name: str
    cells: Cells
    shape: tuple[int, int]

    def rows(self, top: int, bottom: int) -> Flags:
        """Some rows, without unpacking the rest."""
        cols = self.shape[1]
        begin, end = top * cols, bottom * cols
        words = to_words(self.cells, self.cells.highest)[begin // 64 : bits.words_for(end)]
        return bits.unpack(words, begin % 64 + end - begin)[begin % 64 :].reshape(-1, cols)

    def shares(self, down: int, across: int) -> NDArray[np.float64]:
        """The share of each block of `down` × `across` cells that is in the set."""
        rows, cols = self.shape
        lefts = np.arange(0, cols, across)
        widths = np.diff(lefts, append=cols)
        bands = (self.rows(top, min(top + down, rows)) for top in range(0, rows, down))
        return np.array([np.add.reduceat(band.mean(axis=0), lefts) / widths for band in bands])


Subject = Puzzle | Result | Scene


def scene_of(subject: Subject) -> Scene:
    if isinstance(subject, Scene):
        return subject
    if isinstance(subject, Puzzle):
        return Scene(subject.board, *_lights_shown(subject))
    if not isinstance(subject, Result):
        raise InputError(f"give a Puzzle or a Result to draw, not {type(subject).__name__}")
    puzzle, witness = subject.puzzle, subject.witness or Cells()
    proof = why_unsolvable(puzzle, witness, "the marked lights") if witness else ""
    return Scene(
        puzzle.board,
        *_lights_shown(puzzle),
        _verdict(subject),
        subject.presses or Cells(),
        witness,
        f"{proof[:1].upper()}{proof[1:]}." if proof else "",
    )


def why_unsolvable(puzzle: Puzzle, witness: Cells, lights: str) -> str:
    """One sentence on a witness, which it calls `lights`."""
    changing = len(witness & puzzle.changes)
    return (
        f"every button toggles an even number of {lights}, "
        f"but an odd number of them ({changing:,}) must change"
    )


def counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def cell_names(board: Board) -> list[str]:
    """What to call each light: by its node, or else by its number."""
    labels = board.labels or range(1, board.light_count + 1)
    return ["".join(filter(str.isprintable, str(label))) for label in labels]


def _lights_shown(puzzle: Puzzle) -> tuple[Cells, str]:
    if not puzzle.start:
        return puzzle.target, "wanted on"
    if not puzzle.target:
        return puzzle.start, "lit, to be turned off"
    if puzzle.target == puzzle.board.lights:
        return puzzle.start, "lit, with the rest to be turned on"
    return puzzle.changes, "must change"


def _verdict(result: Result) -> str:
    if result.count is None:
        return "unsolvable" if result.status is Status.UNSOLVABLE else "no solution found yet"
    proven = "the fewest" if result.status is Status.OPTIMAL else "not proven the fewest"
    return f"{counted(result.count, 'press', 'presses')}, {proven}"


def _board_name(board: Board) -> str:
    if board.shape is not None:
        grid = grid_of(board)
        return "{:,} × {:,}".format(*board.shape) + (" torus" if grid and grid.wrap else "")
    if board.labels is not None:
        return f"Graph of {counted(board.light_count, 'node', 'nodes')}"
    buttons = counted(board.button_count, "button", "buttons")
    return f"{buttons}, {counted(board.light_count, 'light', 'lights')}"


def _folded(count: int) -> tuple[int, int]:
    cols = math.isqrt(count - 1) + 1
    return -(-count // cols), cols
