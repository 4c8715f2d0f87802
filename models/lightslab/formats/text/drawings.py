"""The rows of one board, checked and turned into a `Drawing`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from lightslab.bits import Flags
from lightslab.board import Board
from lightslab.cells import check_cell_count
from lightslab.counts import Digits
from lightslab.errors import InputError
from lightslab.formats.ledger import Suggestion, Unclear, problem
from lightslab.formats.text.marks import EMPTY, IGNORED, Legend, Row, states_of

_PLAIN_MARKS = frozenset("-01.#*xXoO")


class Drawing(NamedTuple):
    """Lights as they were drawn, in arrays of rows."""

    states: Digits
    holes: Flags | None = None
    ignored: Flags | None = None
    board: Board | None = None  # if the text carries its own wiring
    is_target: bool = False  # if the text's form says so; other drawings are the start


def plain_drawing(rows: Sequence[str], legend: Legend) -> Drawing | None:
    """A short cut for rows such as `011` and `100`, of which a file may hold millions.

    None for any other rows, and for faulty ones: `drawing_of` takes those.
    """
    cells, shape = "".join(rows), (len(rows), len(rows[0]))
    kinds = frozenset(cells)
    is_plain = kinds <= _PLAIN_MARKS and legend.hole == "_" and not legend.options.lit_cells
    is_even = min(shape) > 1 and len(set(map(len, rows))) == 1
    if not (is_plain and is_even and legend.size in (None, shape)):
        return None
    try:
        return Drawing(_array_of(cells, states_of(kinds, legend), shape))
    except InputError:
        return None


def drawing_of(rows: Sequence[Row], legend: Legend, *, titled: bool = False) -> Drawing:
    """`titled` says that words stand above the rows."""
    kinds = kinds_of(rows)
    if unknown := {mark for mark in kinds - legend.known if not legend.is_mark(mark)}:
        row = next(row for row in rows if row.kinds & unknown)
        from_end = min(map(row.marks.index, row.kinds & unknown)) - len(row.marks)
        cells = {cell for text in {each.text for each in rows} for cell in legend.split_cells(text)}
        raise _in_line(row.number, legend.unknown(legend.split_cells(row.text)[from_end], cells))
    if kinds <= {EMPTY} or (kinds == {IGNORED} and legend.ignores(kinds)):
        raise problem(rows[0].number, "the board has no lit or dark cell: draw at least one")
    if EMPTY in kinds:
        is_sheet = legend.leaves_dark_empty(kinds)
        rows = _sheet(rows, legend, titled) if is_sheet else _without_margins(rows)
        kinds = kinds_of(rows)
    try:
        states = states_of(kinds, legend)
    except Unclear as error:
        # The line where the last kind of mark joins is where the reading breaks down.
        line = max(next(row.number for row in rows if mark in row.kinds) for mark in kinds)
        raise _in_line(line, error) from None
    if any(" " in row.text for row in rows):
        _refuse_spaces_for_cells(rows, all_lit=all(states[ord(mark)] for mark in kinds))
    marks, shape = _fitted(rows, legend.size, legend) if legend.size else _even(rows)

    def where(wanted: Set[str]) -> Flags:
        table = {code: int(chr(code) in wanted) for code in states}
        return _array_of(marks, table, shape).view(np.bool_)

    holes = where(legend.holes) if kinds & legend.holes else None
    ignored = where({IGNORED}) if legend.ignores(kinds) else None
    return Drawing(_array_of(marks, states, shape), holes, ignored)


def _in_line(line: int, error: Unclear) -> Unclear:
    return problem(line, str(error), *error.suggestions)


def note_if_flat(drawing: Drawing, line: int | None, legend: Legend) -> None:
    """Rows of 25 cells are read as they stand, but each may have been meant as 5 × 5."""
    height, width = drawing.states.shape
    count = height if width == 1 else width
    side = math.isqrt(count)
    if side > 2 and side**2 == count and height != width and not legend.size:
        square = Suggestion(f"if {count} cells make a square board", size=(side, side))
        legend.ledger.note(line, f"read a board of {height} × {width}.", square)


def _array_of(cells: str, table: dict[int, int], shape: tuple[int, int]) -> Digits:
    return np.ndarray(shape, np.uint8, cells.translate(table).encode("latin-1"))


def kinds_of(rows: Sequence[Row]) -> frozenset[str]:
    return frozenset().union(*{row.kinds for row in rows})


def shape_of(rows: Sequence[Row], legend: Legend) -> tuple[int, int]:
    """The number of rows, and the width of the widest."""
    in_sheet = legend.leaves_dark_empty(kinds_of(rows))
    widths = (len(row.marks if in_sheet else row.marks.strip(EMPTY)) for row in rows)
    return len(rows), max(widths, default=0)


def _margin(rows: Sequence[Row]) -> int:
    return min(len(row.marks) - len(row.marks.lstrip(EMPTY)) for row in rows if not row.is_empty)


def _without_margins(rows: Sequence[Row]) -> list[Row]:
    """Drop the empty cells around a board that has a mark for dark."""
    margin = _margin(rows)
    rows = [row.with_marks(row.marks[margin:].rstrip(EMPTY)) for row in rows]
    for row in (row for row in rows if EMPTY in row.kinds):
        raise problem(
            row.number,
            f"cell {row.marks.index(EMPTY) + 1} is empty, while other dark cells have a mark: "
            "fill it in, with _ if it is missing",
        )
    return rows


def _sheet(rows: Sequence[Row], legend: Legend, titled: bool) -> Sequence[Row]:
    """Where empty cells are dark, an empty edge may be the board's or the sheet's."""
    used = [index for index, row in enumerate(rows) if not row.is_empty]
    top, bottom = used[0], used[-1] + 1
    left, right = _margin(rows), max(len(row.marks.rstrip(EMPTY)) for row in rows)
    line = rows[0].number
    if legend.size:
        height, width = legend.size
        check_cell_count(height * width)
        down = _offset(top, bottom, len(rows), height, line, "rows")
        across = _offset(left, right, max(len(row.marks) for row in rows), width, line, "columns")
        rows = [row.with_marks(row.marks[across:][:width].ljust(width)) for row in rows]
        return [*rows[down:], *[rows[-1].with_marks(EMPTY * width)] * height][:height]
    _, (height, width) = _even(rows)
    if height == width:
        return rows
    if max(bottom - top, right - left) <= min(height, width) or (titled and top > 0):
        raise problem(
            line,
            f"empty cells at the edge of these {height} × {width} may be dark or lie outside the "
            "board: write 0 in the dark ones",
            Suggestion("to state its size", size=[(height, width), (min(height, width),) * 2]),
        )
    square = Suggestion("if it lacks a dark edge", size=(max(height, width),) * 2)
    legend.ledger.note(line, f"read a sheet of {height} × {width}.", square)
    return rows


def _offset(begin: int, end: int, total: int, wanted: int, line: int, what: str) -> int:
    """The first of `wanted` rows among `total`, which must take in those from `begin` to `end`."""
    least, most = max(0, end - wanted), min(begin, max(0, total - wanted))
    if least > most:
        raise problem(
            line, f"the lit cells span {end - begin} {what}, not {wanted}: correct the size"
        )
    if least < most:
        raise problem(line, f"the board may begin in several places: delete the {what} around it")
    return least


def _refuse_spaces_for_cells(rows: Sequence[Row], all_lit: bool) -> None:
    """Spaces separate cells, so a space that was meant as a cell would shift its row."""
    widest = max(rows, key=lambda row: len(row.marks))
    has_only_spaces = all_lit and widest.kinds != {"1"}  # nothing else could be dark
    for row in rows:
        is_suspect = has_only_spaces or len(row.marks) < len(widest.marks)
        if not is_suspect or not set(row.text + widest.text) <= row.kinds | widest.kinds | {" "}:
            continue
        pairs = zip(row.text.rstrip(), widest.text, strict=False)
        if any(own == " " != other for own, other in pairs):
            cause = (
                "may be dark cells or padding" if all_lit else "stand where another row has cells"
            )
            raise problem(
                row.number,
                f"spaces {cause}: write . for a dark cell and _ for a missing one, or line them up",
            )


def _even(rows: Sequence[Row]) -> tuple[str, tuple[int, int]]:
    """All the cells of some rows that must be equally long, and their shape."""
    widths = [len(row.marks) for row in rows]
    if len(set(widths)) > 1:
        [(usual, _)] = Counter(widths).most_common(1)
        odd = next(index for index, width in enumerate(widths) if width != usual)
        raise problem(
            rows[odd].number,
            f"row {odd + 1} has {widths[odd]} cells, but row {widths.index(usual) + 1} has "
            f"{usual}: correct it",
            Suggestion("to end short rows with dark cells", size=(len(rows), max(widths))),
        )
    return "".join(row.marks for row in rows), (len(rows), widths[0])


def _fitted(
    rows: Sequence[Row], size: tuple[int, int], legend: Legend
) -> tuple[str, tuple[int, int]]:
    """All the cells of a board of this size. One long row or column is folded."""
    height, width = size
    check_cell_count(height * width)
    widest = max(rows, key=lambda row: len(row.marks))
    found = len(rows), len(widest.marks)
    if found not in (size, (1, height * width), (height * width, 1)):
        raise problem(
            widest.number,
            f"the board is {found[0]} × {found[1]}, but its size is given as {height} × {width}: "
            "correct one",
            Suggestion("if these are several boards", many=True),
        )
    for row in rows:
        if len(row.marks) < found[1]:
            legend.ledger.note(row.number, "a short row is ended with dark cells, to fit --size.")
    return "".join(row.marks.ljust(found[1]) for row in rows), size
