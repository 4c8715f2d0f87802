"""`read`: the puzzles in a file. One reader takes each format, and all give a `Pack`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from lightslab.board import Board
from lightslab.cells import MAX_CELLS, Cells, gather
from lightslab.counts import Pattern
from lightslab.errors import InputError, whole_number
from lightslab.formats.ledger import SILENT
from lightslab.formats.levels import Pack
from lightslab.formats.numbering import Numbering
from lightslab.formats.options import DEFAULTS, LevelOptions, ReadOptions
from lightslab.formats.puzzles import plain_changes, puzzle_of
from lightslab.formats.recognising import read_file
from lightslab.formats.source import File, Source
from lightslab.puzzle import Puzzle


def read(source: Source, *, board: Board | None = None, **keywords: Any) -> list[Puzzle]:
    """The puzzles in a path, an open file or bytes. The format is recognised by content.

    A drawn board is the start, and is to be turned off unless `turn` or the file says otherwise.
    It lies on `board`, if that is given. Every other keyword does what the flag of its name does
    for `lights solve --file`. The first bad board raises `InputError`. Whatever is skipped or
    assumed is a warning of the logger "lightslab".
    """
    _SIGNATURE.bind(source, **keywords)
    numbering = Numbering(str(keywords.get("numbering", 1)))
    for name, what in (("missing", "missing cell"), ("broken", "broken button")):
        keywords[name] = _numbers(keywords.get(name, ()), numbering, what)
    if board and keywords.get("states") is None:
        keywords["states"] = board.states
    options = ReadOptions(**keywords)
    return [puzzle_of(level, options, board) for level in read_pack(source, options, board).levels]


# So that `help` and editors show each keyword.
_SOURCE, _BOARD, _ = signature(read).parameters.values()
_KEYWORDS = signature(LevelOptions).parameters.values()
_SIGNATURE = signature(read).replace(parameters=[_SOURCE, *_KEYWORDS, _BOARD])
vars(read)["__signature__"] = _SIGNATURE


def _numbers(cells: Iterable[Any], numbering: Numbering, what: str) -> list[int]:
    if numbering.name == "1":
        return list(gather(cells, MAX_CELLS, what))
    return [whole_number(number, f"a {what}", 0) for number in np.ravel(list(cells)).tolist()]


def read_pack(
    source: Source, options: ReadOptions, board: Board | None = None, kind: str = "file"
) -> Pack:
    """The levels, not yet parsed. A suggested flag must make each of them a puzzle on `board`."""

    def finish(pack: Pack, file: File) -> Pack:
        # With other states, the command would build another board.
        fitting = board if file.options.states == options.states else None
        for level in pack.levels if file.ledger is SILENT else ():
            if not plain_changes(level, file.options, fitting):
                puzzle_of(level, file.options, fitting)
        return pack

    return read_file(source, options, kind, finish)


def read_pattern(source: Source, board: Board, options: ReadOptions) -> tuple[Pattern, Cells]:
    """One drawing on a known board, such as a target: its states, and its ignored lights."""
    size = options.size or (board.shape if options.lit_cells else None)
    options = replace(options, states=board.states, size=size, turn=None)
    levels = read_pack(source, options, board, "target").levels
    if len(levels) > 1 or (levels[0].start and levels[0].target):
        raise InputError("this takes one drawing, but the file has several: keep one")
    puzzle = puzzle_of(levels[0], options, board)
    return puzzle.target or puzzle.start, puzzle.ignore


def read_costs(source: Source, board: Board, options: ReadOptions = DEFAULTS) -> dict[int, int]:
    """Each button's cost. One row or column lists them in order, on any board."""
    options = replace(options, size=board.shape or (1, board.button_count))
    costs = np.atleast_2d(read_file(source, options, "costs", lambda costs, _: costs))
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
                f"not {listed[button - 1]:g}".replace("nan", "a blank or missing cell")
            )
    return {button: int(listed[button - 1]) for button in board.buttons}
