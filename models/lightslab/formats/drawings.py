"""The rows of one board, checked and turned into a `Drawing`."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from lightslab.cells import check_cell_count
from lightslab.errors import InputError
from lightslab.formats.marks import EMPTY, Drawing, Legend, unknown_mark
from lightslab.formats.rows import Row, split_cells
from lightslab.formats.source import problem

_log = logging.getLogger("lightslab")


def drawing_of(rows: Sequence[Row], legend: Legend, *, titled: bool = False) -> Drawing:
    """`titled` says that words stand above the rows."""
    rows = _without_headings(rows, legend)
    kinds = kinds_of(rows)
    for row in rows if not all(map(legend.is_mark, kinds)) else ():
        refuse_unknown_marks(row, legend)
    if EMPTY in kinds and legend.leaves_dark_empty(kinds):
        rows = _sheet(rows, legend, titled)
    elif EMPTY in kinds:
        rows = _without_margins(rows)
    lit = _lit_marks(rows, legend)
    _refuse_blank_cells(rows)
    rows = _fitted(rows, legend.size) if legend.size else _even(rows)
    codes = {ord(mark): "_" if mark in legend.holes else "01"[mark in lit] for mark in kinds}
    cells = np.frombuffer("".join(row.marks for row in rows).translate(codes).encode(), np.uint8)
    cells = cells.reshape(len(rows), -1)
    return Drawing(cells == ord("1"), cells == ord("_") if kinds & legend.holes else None)


def kinds_of(rows: Sequence[Row]) -> frozenset[str]:
    return frozenset().union(*(row.kinds for row in rows))


def shape_of(rows: Sequence[Row], legend: Legend) -> tuple[int, int]:
    """The number of rows, and the width of the widest."""
    in_sheet = legend.leaves_dark_empty(kinds_of(rows))
    widths = (len(row.marks if in_sheet else row.marks.strip(EMPTY)) for row in rows)
    return len(rows), max(widths, default=0)


def refuse_unknown_marks(row: Row, legend: Legend) -> None:
    if unknown := [mark for mark in row.kinds if not legend.is_mark(mark)]:
        first = min(map(row.marks.index, unknown))
        cells = split_cells(row.text, legend)
        raise problem(row.number, unknown_mark(cells[first + len(cells) - len(row.marks)]))


def _lit_marks(rows: Sequence[Row], legend: Legend) -> frozenset[str]:
    kinds = kinds_of(rows)
    if not kinds:
        raise problem(rows[0].number, "the board has no cells: draw at least one")
    try:
        lit = frozenset(legend.lit_among(kinds))
    except InputError as error:
        # The line where the last kind of mark joins is where the reading breaks down.
        line = max(next(row.number for row in rows if mark in row.kinds) for mark in kinds)
        raise problem(line, str(error)) from None
    if lit == kinds and any(_gaps(row) != _gaps(rows[0]) for row in rows):
        line = next(row.number for row in rows if _gaps(row) != _gaps(rows[0]))
        raise problem(line, "spaces may be dark cells or padding: write . for a dark cell")
    return lit


def _gaps(row: Row) -> list[str]:
    """The runs of spaces before each mark, in a row that has only marks and spaces."""
    if len(row.kinds) != 1 or not set(row.text) <= row.kinds | {" "} or row.kinds == {"1"}:
        return []
    return row.text.split(row.marks[0])[:-1]


def _without_headings(rows: Sequence[Row], legend: Legend) -> Sequence[Row]:
    """Drop the numbers of rows and columns that pandas and spreadsheets write."""
    if len(rows) < 2:
        return rows
    top, body = rows[0], rows[1:]
    cells = list(split_cells(top.text, legend))
    has_corner = top.marks.startswith(EMPTY)
    # With spaces between the cells, the empty corner leaves no trace but a shorter line.
    is_shorter = len(cells) > 2 and all(len(row.marks) == len(cells) + 1 for row in body)
    if (has_corner or is_shorter) and _counts(cells[has_corner:]):
        return without_row_numbers(body, legend) or rows
    return rows


def is_heading(row: Row, below: Row, legend: Legend) -> bool:
    """Whether a line names the columns A, B, C… as a spreadsheet does, all but the first."""
    letters = "".join(split_cells(row.text, legend)).upper()
    return len(letters) == len(below.marks) - 1 > 1 and ascii_uppercase.startswith(letters)


def without_row_numbers(rows: Sequence[Row], legend: Legend) -> list[Row] | None:
    """The rows without their first cells, if those count them."""
    firsts = ["".join(split_cells(row.text, legend)[:1]) for row in rows]
    return [row.with_marks(row.marks[1:]) for row in rows] if _counts(firsts) else None


def _counts(cells: list[str]) -> bool:
    return len(cells) > 1 and any(
        cells == [str(first + step) for step in range(len(cells))] for first in (0, 1)
    )


def _without_margins(rows: Sequence[Row]) -> list[Row]:
    """Drop the empty cells around a board that has a mark for dark."""
    margin = min(len(row.marks) - len(row.marks.lstrip(EMPTY)) for row in rows)
    rows = [row.with_marks(row.marks[margin:].rstrip(EMPTY)) for row in rows]
    for row in rows:
        if EMPTY in row.kinds:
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
    left = min(len(row.marks) - len(row.marks.lstrip(EMPTY)) for row in rows if not row.is_empty)
    right = max(len(row.marks.rstrip(EMPTY)) for row in rows)
    if legend.size:
        height, width = legend.size
        check_cell_count(height * width)
        line, widest = rows[0].number, max(len(row.marks) for row in rows)
        down = _offset(top, bottom, len(rows), height, line, "rows")
        across = _offset(left, right, widest, width, line, "columns")
        rows = [row.with_marks(row.marks[across:][:width].ljust(width)) for row in rows]
        return [*rows[down:], *[rows[-1].with_marks(EMPTY * width)] * height][:height]
    height, width = len(_even(rows)), len(rows[0].marks)
    if height == width:
        return rows
    may_be_square = max(bottom - top, right - left) <= min(height, width)
    if may_be_square or (titled and top > 0):
        raise problem(
            rows[0].number,
            f"empty cells at the edge of these {height} × {width} may be dark or lie outside the "
            "board: give its size with --size ROWSxCOLS",
        )
    _log.warning(
        "Read a sheet of %d × %d cells. If it left out a dark edge, give --size.", height, width
    )
    return rows


def _offset(begin: int, end: int, total: int, wanted: int, line: int, what: str) -> int:
    """The first of `wanted` rows among `total`, which must take in those from `begin` to `end`."""
    least, most = max(0, end - wanted), min(begin, max(0, total - wanted))
    if least > most:
        raise problem(line, f"the lit cells span {end - begin} {what}, not {wanted}: raise --size")
    if least < most:
        raise problem(line, f"the board may begin in several places: delete the {what} around it")
    return least


def _refuse_blank_cells(rows: Sequence[Row]) -> None:
    """A short row with spaces where the widest has cells is not short at its end."""
    widest = max(rows, key=lambda row: len(row.marks))
    for row in rows:
        if len(row.marks) == len(widest.marks) or not set(row.text) <= row.kinds | {" "}:
            continue
        pairs = zip(row.text.rstrip(), widest.text, strict=False)
        if any(own == " " and other in widest.kinds - {" "} for own, other in pairs):
            raise problem(
                row.number,
                "spaces stand where another row has cells: write _ for a missing cell and a mark "
                "for a dark one, or line the rows up",
            )


def _even(rows: Sequence[Row]) -> Sequence[Row]:
    widths = [len(row.marks) for row in rows]
    if len(set(widths)) > 1:
        [(usual, _)] = Counter(widths).most_common(1)
        odd = next(index for index, width in enumerate(widths) if width != usual)
        raise problem(
            rows[odd].number,
            f"row {odd + 1} has {widths[odd]} cells, but row {widths.index(usual) + 1} has "
            f"{usual}: correct it, or give --size ROWSxCOLS to end short rows with dark cells",
        )
    return rows


def _fitted(rows: Sequence[Row], size: tuple[int, int]) -> list[Row]:
    height, width = size
    check_cell_count(height * width)
    if len(rows) == 1 and len(flat := rows[0].marks) == height * width:
        return [rows[0].with_marks(flat[at : at + width]) for at in range(0, len(flat), width)]
    widest = max(rows, key=lambda row: len(row.marks))
    if len(rows) != height or len(widest.marks) != width:
        raise problem(
            widest.number,
            f"the board is {len(rows)} × {len(widest.marks)}, but --size says {height} × {width}: "
            "correct one of them",
        )
    return [row.with_marks(row.marks.ljust(width)) for row in rows]


def warn_if_flat(rows: Sequence[Row], legend: Legend) -> None:
    """A lone row of 25 cells is read as it stands, but may have been meant as 5 × 5."""
    count = len(rows[0].marks)
    side = math.isqrt(count)
    if len(rows) == 1 and side > 2 and side**2 == count and not legend.size:
        _log.warning("Read one row of %d cells. For a square, give --size %d.", count, side)
