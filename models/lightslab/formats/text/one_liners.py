"""A board in one line of a file, or in one field of a table."""

from __future__ import annotations

import math
import re

import numpy as np

from lightslab.algebra.limits import MAX_SIDE
from lightslab.cells import check_cell_count
from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.cell_lists import parse_numbers, parse_size
from lightslab.formats.ledger import ANY_SIZE, SILENT, Suggestion, Unclear
from lightslab.formats.levels import Drawing
from lightslab.formats.numbering import Numbering
from lightslab.formats.source import Line
from lightslab.formats.text import nested_lists
from lightslab.formats.text.drawings import drawing_of, note_if_flat, plain_drawing
from lightslab.formats.text.game_ids import is_game_id, parse_game_id
from lightslab.formats.text.marks import UNREADABLE, Legend, amended, more_states
from lightslab.formats.text.splitting import (
    bare,
    is_comment,
    is_mostly,
    is_words,
    marks_in,
    rows_of,
    unquoted,
)

_TWO_ROWS = re.compile(r"[-01.#*xXoO_]{3}[/|][-01.#*xXoO_]{3}")
_CASE = re.compile(r"([0-9]{1,9}(?:x[0-9]{1,9})?)\s++(\[[^\[\]\"';/|]*+\])")  # 4 [7,10,12]
_CELL_LIST = re.compile(r"[\[({][\d\s,=()\[\]]*+\}?|\d++[\s,=]++\d[\d\s,=]*+")


def is_one_liner(text: str, legend: Legend) -> bool:
    """Whether a line is meant as a whole board, right or wrong."""
    if legend.lit_cells:
        return _CELL_LIST.fullmatch(trimmed(text)) is not None
    if nested_lists.is_whole_list(text, legend):
        return True
    text = trimmed(text)
    if is_game_id(text) or _case_in(text, legend):
        return True
    if _rows_in(text, legend) is None or is_comment(text, legend):
        return False
    return (
        is_mostly(text, legend.known) or bool(_TWO_ROWS.search(text)) or not is_words(text, legend)
    )


def parse_one_liner(line: Line, legend: Legend, stated: tuple[int, int] | None = None) -> Drawing:
    """`stated` is the size in a field of the level, for a board that shows no rows."""
    separator = "/" if "/" in line.text else "|"
    parts = line.text.removesuffix(separator).split(separator, MAX_SIDE)
    if legend.on != separator and (drawing := plain_drawing(parts, legend)):
        return drawing
    text, size = trimmed(line.text), legend.size or stated
    if case := _case_in(text, legend):
        drawing = _of_lit_cells(case[2], parse_size(case[1]), legend.numbering, legend.states)
        return drawing._replace(is_target=True)
    if legend.lit_cells:
        return _of_lit_cells(text, size, legend.numbering, legend.states)
    if is_game_id(text):
        return parse_game_id(Line(line.number, text), legend.states)
    if nested_lists.opens_list(line.text, legend):
        boards = nested_lists.boards_in([line], legend)
        if len(boards) != 1:
            raise InputError(f"this holds {len(boards)} boards: give each a line of its own")
        drawing = drawing_of(rows_of(boards[0], legend), legend)
        note_if_flat(drawing, None, legend)
        return drawing
    if (rows := _rows_in(text, legend)) is None:
        rows, legend = [text], amended(legend, size=size or _square_size(text, legend))
    return drawing_of(rows_of([Line(line.number, row) for row in rows], legend), legend)


def _square_size(text: str, legend: Legend) -> tuple[int, int]:
    """The size of a flat list, which has none but the number of its cells."""
    if not text:
        raise InputError("this level has no board: fill it in, as in 011/100")
    marks = marks_in(text, legend)
    side, has_marks = math.isqrt(len(marks)), all(map(legend.is_mark, set(marks)))
    if text.startswith("[") and has_marks and side**2 == len(marks) > 1:
        legend.ledger.note(None, "A flat list is read as a square.")
        return side, side
    raise Unclear(
        f"{quoted(text)} is not a one-line board: separate its rows with /, as in 011/100",
        Suggestion("if it is square", size=[(side, side)] * (side**2 == len(marks))),
        Suggestion("if the numbers are lit cells", lit_cells=[True] * (not has_marks)),
    )


def _case_in(text: str, legend: Legend) -> re.Match[str] | None:
    """A size and the target's lights. Without pairs, inner brackets would hold rows."""
    case = _CASE.fullmatch(text)
    return case if case and ("(" not in text or legend.numbering.uses_pairs) else None


def _of_lit_cells(
    text: str, size: tuple[int, int] | None, numbering: Numbering, states: int
) -> Drawing:
    """From `[1, 5]`, or with states `[1=2, 5]`."""
    if not text:
        raise InputError("this level is blank: write [] if no cell is lit")
    if numbering.first and re.search(r"(?<![\d=])(?<!= )0+\b", text):
        counting = "pairs0" if numbering.uses_pairs else "0"
        from_zero = Suggestion("if it counts from 0", numbering=counting)
        raise Unclear("found a light 0: count from 1", from_zero)
    if size is None:
        sized = Suggestion("for all levels", size=ANY_SIZE)
        raise Unclear(
            "a list of lit cells does not show the board's size: state it in the level", sized
        )
    check_cell_count(size[0] * size[1])
    if numbering.uses_pairs:
        text = re.sub(r"[\[\]()]", " ", text)
    lights = np.zeros(size, np.uint8)
    # Each state belongs to the last cell of the list before it.
    parts = re.split(r"=\s*([0-9]{1,9})", text)
    for listed, state in zip(parts[::2], [*parts[1::2], "1"], strict=True):
        if int(state) >= states:
            cause = f"found the state {state} of {states}: correct it"
            raise Unclear(cause, more_states(int(state)))
        numbers = parse_numbers(listed, "light")
        cells = numbering.cells(numbers, size, "light")
        for index, cell in enumerate(cells, 1):
            if lights.flat[cell - 1]:
                [written] = numbering.written([cell], size)
                raise InputError(
                    f"light {written} is listed twice: list it once, or as LIGHT=STATE"
                )
            lights.flat[cell - 1] = int(state) if index == len(cells) else 1
    return Drawing(lights)


def trimmed(text: str) -> str:
    return unquoted(text).strip(" \t,;")


def _rows_in(text: str, legend: Legend) -> list[str] | None:
    """The rows of a one-line board. `X | . | X` is one row's cells, not three rows."""
    if len(text) > MAX_SIDE and max(map(text.count, "/|")) > MAX_SIDE:
        raise TooLarge(f"a board may have {MAX_SIDE:,} rows: use a smaller one")
    for separator in "/\n":
        if separator in text and separator not in legend.known:
            return text.removesuffix(separator).split(separator)
    if "|" in text:
        rows = [row.strip() for row in text.strip("|").split("|")]
        lone = len(rows) == 1 and text.startswith("|")
        return None if lone or _are_cells(rows, legend) else rows
    # Rows are also run together with other separators, but then only a square is unmistakable.
    rows = re.split(r"[,;\s]+", text) if len(text) < 10_000 else []
    square = len(rows) > 2 and all(len(row) == len(rows) for row in rows)
    return rows if square and not _are_cells(rows, legend) else None


def _are_cells(pieces: list[str], legend: Legend) -> bool:
    return all(legend.mark(piece) != UNREADABLE and piece != "1." for piece in set(pieces))


def shows_board(text: str, legend: Legend, least_width: int = 2) -> bool:
    """Whether a text is a good board under some choice of the lit mark.

    In a table a single column does not count: that is what a wrong split leaves of `0 1/1 0`.
    """
    if len(text) < 2 or not is_one_liner(text, legend):
        return False
    for on in (legend.on, *bare(text).strip(legend.hole)[:1]):
        try:
            drawing = parse_one_liner(Line(0, text), amended(legend, on=on, ledger=SILENT))
        except InputError:
            continue
        return drawing.states.shape[1] >= least_width or drawing.board is not None
    return legend.lit_cells
