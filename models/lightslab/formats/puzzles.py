"""From a `Level` of any format to its `Puzzle`."""

from __future__ import annotations

import re
from functools import lru_cache

from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.counts import Pattern, checked_states, pattern_of
from lightslab.errors import InputError, quoted
from lightslab.formats.ledger import Suggestion, Unclear
from lightslab.formats.levels import Drawing, Level
from lightslab.formats.options import ReadOptions, all_in_state
from lightslab.formats.source import Line
from lightslab.formats.tables.packs import SIZE_FIELD, WHOLE_FIELD
from lightslab.formats.text.marks import Legend, amended
from lightslab.formats.text.one_liners import parse_one_liner
from lightslab.puzzle import Puzzle


def puzzle_of(level: Level, options: ReadOptions, board: Board | None = None) -> Puzzle:
    """The level on its own wiring, on `board`, or else on the grid that it draws."""
    try:
        return _puzzle(level, options, board)
    except InputError as error:
        if level.unit != "line" or not str(error).startswith("line "):
            error.args = (f"{level.place}: {re.sub(r'^line [0-9]+: ', '', str(error))}",)
        raise level.legend.ledger.advised(error) from None


def _puzzle(level: Level, options: ReadOptions, board: Board | None) -> Puzzle:
    legend = _legend_of(level, options)
    start = _drawing(level, legend) if level.start or not level.target else None
    target = _drawing(level._replace(start=level.target), legend) if level.target else None
    if start is not None and start.is_target:
        if target is not None:
            raise InputError("this level has two targets: keep one")
        start, target = None, start
    board = _board_of(next(filter(None, (start, target))), legend.states, options, board)
    lit, ignored = _laid_on(board, start) if start else (Cells(), Cells())
    if target is None:
        goal = all_in_state(board, options.turn)
        return Puzzle(board, goal, lit, ignore=ignored or (), same=options.turn == "same")
    if options.turn is not None:
        raise InputError("this level has its own target: leave out --turn")
    goal, also_ignored = _laid_on(board, target)
    return Puzzle(board, goal, lit, ignore=ignored | also_ignored)


def _board_of(drawing: Drawing, states: int, options: ReadOptions, given: Board | None) -> Board:
    if drawing.board is not None:
        has_grid_flags = options.wrap or options.missing or options.broken
        if given or has_grid_flags or options.neighbourhood != "plus":
            raise InputError(
                "this puzzle has its own wiring: leave out any other, and --wrap, --missing, "
                "--broken and --neighbourhood"
            )
        return drawing.board
    if given is None:
        holes = None if drawing.holes is None else Cells.from_flags(drawing.holes)
        return _grid(options, drawing.states.shape, states, holes)
    if given.states != states:
        cause = f"this level has {states} states, and its wiring {given.states}: correct the level"
        raise Unclear(cause, Suggestion("for both", states=states))
    return given


def plain_changes(
    level: Level, options: ReadOptions, board: Board | None = None
) -> tuple[Board, bytes] | None:
    """A quick way for an ordinary level: its grid, and 1 for each light that must change.

    None where there is more to the level, or anything wrong with it: `puzzle_of` takes those.
    """
    if level.target or level.states or board or options.missing or level.legend.states > 2:
        return None
    try:
        drawing = _drawing(level, level.legend)
        has_more = drawing.holes is not None or drawing.ignored is not None or drawing.board
        if has_more or options.turn not in ((None,) if drawing.is_target else (None, "off", "on")):
            return None
        changes = drawing.states ^ 1 if options.turn == "on" else drawing.states
        return _grid(options, changes.shape, 2, None), changes.tobytes()
    except InputError:
        return None


def _laid_on(board: Board, drawing: Drawing) -> tuple[Pattern, Cells]:
    """A drawing's states on a board, and its ignored lights. Its cells count row by row."""
    rows, cols = shape = drawing.states.shape
    if rows * cols != board.light_count or (board.shape not in (None, shape) and min(shape) > 1):
        own = f"{board.light_count:,}" if board.shape is None else "{} × {}".format(*board.shape)
        raise InputError(f"the drawing is {rows} × {cols}, but the board has {own} lights: fit it")
    if drawing.holes is not None and Cells.from_flags(drawing.holes) - board.missing:
        raise InputError("the drawing has a missing cell where the board has a light: draw it")
    ignored = Cells() if drawing.ignored is None else Cells.from_flags(drawing.ignored)
    return pattern_of(drawing.states, board.states), ignored


def _legend_of(level: Level, options: ReadOptions) -> Legend:
    if not level.states:
        return level.legend
    if not (number := WHOLE_FIELD.fullmatch(level.states)):
        raise InputError(f"the states must be a whole number from 2, not {quoted(level.states)}")
    states = checked_states(int(number[1]))
    if options.states not in (None, states):
        raise InputError(f"this level has {states} states: leave out --states {options.states}")
    return amended(level.legend, states=states)


def _drawing(level: Level, legend: Legend) -> Drawing:
    if not isinstance(level.start, str):
        return level.start()
    size = level.size and SIZE_FIELD.fullmatch(level.size)
    stated = (int(size[1]), int(size[2] or size[1])) if size else None
    drawing = parse_one_liner(Line(level.line, level.start), legend, stated)
    if level.size and stated != drawing.states.shape and level.size != str(drawing.states.size):
        legend.ledger.note(
            None, "A board differs from the size in its level, and is read as it is drawn."
        )
    return drawing


@lru_cache(maxsize=16)
def _grid(options: ReadOptions, shape: tuple[int, int], states: int, holes: Cells | None) -> Board:
    """Levels on one grid share its `Board`, and so its wires and its algebra."""
    missing = Cells(options.numbering.cells(options.missing, shape, "missing cell"))
    return Board.grid(
        *shape,
        wrap=options.wrap,
        missing=missing if holes is None else holes | missing,
        broken=options.numbering.cells(options.broken, shape, "broken button"),
        neighbourhood=options.neighbourhood,
        states=states,
    )
