"""`read`: the puzzles in a file. Its format is decided once, and one reader takes each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lightslab.board import Board
from lightslab.cells import MAX_CELLS, Cells, gather
from lightslab.counts import Pattern
from lightslab.errors import InputError, whole_number
from lightslab.formats.ledger import SILENT
from lightslab.formats.levels import Pack
from lightslab.formats.options import DEFAULTS, ReadOptions
from lightslab.formats.registry import FILE_FORMATS, FOREIGN_OPENINGS, format_signed, loaded
from lightslab.formats.source import REMARK_LINE, Content, File, Source, decoded, read_with
from lightslab.grid import Offset
from lightslab.puzzle import Puzzle


def read(
    source: Source,
    *,
    turn: str | int | None = None,
    on: str | None = None,
    hole: str = "_",
    many: bool = False,
    column: str | None = None,
    keys: Mapping[str, str] | None = None,
    size: int | tuple[int, int] | None = None,
    wrap: bool = False,
    missing: Iterable[int] = (),
    broken: Iterable[int] = (),
    neighbourhood: str | Iterable[Offset] = "plus",
    states: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    header: bool = False,
    lit_cells: bool = False,
    numbering: str | int = "1",
    board: Board | None = None,
) -> list[Puzzle]:
    """The puzzles in a path, an open file or bytes. The format is recognised by content.

    A drawn board is the start, and is to be turned off unless `turn` or the file says otherwise.
    It lies on `board`, if that is given. Every other keyword does what the flag of its name does
    for `lights solve --file`. The first bad board raises `InputError`. Whatever is skipped or
    assumed is a warning of the logger "lightslab".
    """
    # Every other keyword is the option of its name.
    told = {name: value for name, value in locals().items() if name not in ("source", "board")}
    told["missing"] = _numbers(missing, str(numbering), "missing cell")
    told["broken"] = _numbers(broken, str(numbering), "broken button")
    if board and states is None:
        told["states"] = board.states
    return [level.puzzle(board) for level in read_pack(source, ReadOptions(**told), board).levels]


def _numbers(cells: Iterable[Any], numbering: str, what: str) -> list[int]:
    if numbering == "1":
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
            if not level.plain_changes(fitting):
                level.puzzle(fitting)
        return pack

    return read_file(source, options, kind, finish)


def read_pattern(source: Source, board: Board, options: ReadOptions) -> tuple[Pattern, Cells]:
    """One drawing on a known board, such as a target: its states, and its ignored lights."""
    size = options.size or (board.shape if options.lit_cells else None)
    options = replace(options, states=board.states, size=size, turn=None)
    levels = read_pack(source, options, board, "target").levels
    if len(levels) > 1 or (levels[0].start and levels[0].target):
        raise InputError("this takes one drawing, but the file has several: keep one")
    puzzle = levels[0].puzzle(board)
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


def read_file(
    source: Source, options: ReadOptions, kind: str, finish: Callable[[Any, File], Content]
) -> Content:
    """`finish` takes what the reader gives. `kind` is the flag that names the file: "graph"."""

    def read(file: File) -> Content:
        name, file = _recognised(file)
        if trials := file.ledger.trials:  # a workbook is larger than it looks
            trials.file_size = max(trials.file_size, len(file.text))
        form = FILE_FORMATS[name]
        if (reader := getattr(form, kind)) is None:
            flag = next(each for each in ("file", "graph", "matrix") if getattr(form, each))
            raise InputError(f"the format {name} is not read here: it goes with --{flag}")
        return finish(loaded(reader)(file), file)

    # A target is read as a level is, but takes fewer flags.
    flag, kind = f"--{kind}", kind.replace("target", "file")
    return read_with(read, source, options, flag)


def _recognised(file: File) -> tuple[str, File]:
    signed = format_signed(file.stream, or_foreign=file.options.format is None)
    name = file.options.format or signed
    for each in filter(None, (signed, name)):
        if convert := FILE_FORMATS[each].as_text:
            return name or each, file._replace(text=loaded(convert)(file), encoding=each)
    if name and FILE_FORMATS[name].signature:
        return name, file
    file = decoded(file)
    return name or _format_of(file.text), file


def _format_of(text: str) -> str:
    opening = REMARK_LINE.sub("", text[:4096])
    for name, form in FILE_FORMATS.items():
        is_like = form.opening and re.search(form.opening, opening, re.MULTILINE)
        if is_like and (form.is_meant is None or loaded(form.is_meant)(text)):
            return name
    for sign, kind in FOREIGN_OPENINGS.items():
        if re.search(sign, opening, re.MULTILINE):
            raise InputError(f"this looks like {kind}")
    return "text"
