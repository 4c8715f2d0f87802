"""Puzzles as one line of text, and text for spreadsheets."""

from __future__ import annotations

import re

import numpy as np

from lightslab.board import grid_of
from lightslab.puzzle import Puzzle

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?%?")
FORMULA_STARTS = ("=", "+", "-", "@")


def one_line(puzzle: Puzzle) -> str:
    """The lights to change, in a form that `read` takes back.

    A grid is `011/1_0`, with `_` for a missing cell: wrapping, broken buttons and the neighbourhood
    are not written. Any other board is a machine line, `[.#] (0,1) (1)`, with all its wiring.
    """
    board = puzzle.board
    lit = puzzle.changes.to_flags(board.light_count)
    if (grid := grid_of(board)) is None:
        buttons = (",".join(str(light - 1) for light in lights) for lights in board.toggles())
        target = np.where(lit, b"#", b".").tobytes().decode()
        return f"[{target}] " + " ".join(f"({lights})" for lights in buttons)
    marks = np.where(lit, b"1", b"0")
    marks[board.missing.to_flags(board.light_count)] = b"_"
    rows = [row.tobytes().decode() for row in marks.reshape(grid.rows, grid.cols)]
    # Without a separator, single rows on successive lines would read as one board.
    return "/".join(rows) if len(rows) > 1 else f"{rows[0]}/"


def spreadsheet_safe(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would take it for a formula."""
    risky = text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and not _PLAIN_NUMBER.fullmatch(text.strip(" ")) else text
