"""A board in one line or field: its rows, its lit cells, a game id of Flip, or a machine line."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from lightslab.algebra.limits import MAX_SIDE
from lightslab.board import Board, board_of, wires_of
from lightslab.cells import check_cell_count
from lightslab.counts import Digits
from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.cell_lists import parse_numbers, parse_size
from lightslab.formats.ledger import ANY_SIZE, SILENT, Line, Suggestion, Unclear
from lightslab.formats.text import nested_lists
from lightslab.formats.text.drawings import Drawing, drawing_of, note_if_flat, plain_drawing
from lightslab.formats.text.marks import (
    UNREADABLE,
    Legend,
    amended,
    bare,
    is_mostly,
    more_states,
    unquoted,
)
from lightslab.wires import Wires

MAX_FLIP_CELLS = 10_000

_FLIP = re.compile(
    r"(?:\S*\.html#|game id:\s*)?(?P<cols>\d{1,9})(?:x(?P<rows>\d{1,9}))?[cr]?\s*"
    r"(?::\s*(?P<matrix>[0-9a-z]+)[,;\s]\s*(?P<lights>\w*)|#\d+)",
    re.IGNORECASE,
)
_HEX = re.compile("[0-9a-fA-F]+")
_MACHINE = re.compile(r"\[[^\[\](){}]*+\]\s*+[({]\s*+[-\d)]")
_BUTTONS = re.compile(r"(?:\((?:[\s,;]|[0-9]{1,18}+(?![0-9]))*+\)[\s,;]*+)*+")
_BRACES = re.compile(r"(\{[^{}]*+\})?")
_TWO_ROWS = re.compile(r"[-01.#*xXoO_]{3}[/|][-01.#*xXoO_]{3}")
_CASE = re.compile(r"([0-9]{1,9}(?:x[0-9]{1,9})?)\s++(\[[^\[\]\"';/|]*+\])")  # 4 [7,10,12]
_CELL_LIST = re.compile(r"[\[({][\d\s,=()\[\]]*+\}?|\d++[\s,=]++\d[\d\s,=]*+")


def is_one_liner(text: str, legend: Legend) -> bool:
    """Whether a line is meant as a whole board, right or wrong."""
    if legend.options.lit_cells:
        return _CELL_LIST.fullmatch(trimmed(text)) is not None
    if nested_lists.is_whole_list(text, legend):
        return True
    text = trimmed(text)
    if _is_game_id(text) or _case_in(text, legend):
        return True
    if _rows_in(text, legend) is None or legend.is_comment(text):
        return False
    return (
        is_mostly(text, legend.known) or bool(_TWO_ROWS.search(text)) or not legend.is_words(text)
    )


def parse_one_liner(line: Line, legend: Legend, stated: tuple[int, int] | None = None) -> Drawing:
    """`stated` is the size in a field of the level, for a board that shows no rows."""
    separator = "/" if "/" in line.text else "|"
    parts = line.text.removesuffix(separator).split(separator, MAX_SIDE)
    if legend.on != separator and (drawing := plain_drawing(parts, legend)):
        return drawing
    text, size = trimmed(line.text), legend.size or stated
    if case := _case_in(text, legend):
        drawing = _of_lit_cells(case[2], parse_size(case[1]), legend)
        return drawing._replace(is_target=True)
    if legend.options.lit_cells:
        return _of_lit_cells(text, size, legend)
    if _is_game_id(text):
        flip = _FLIP.fullmatch(text)
        return (
            _flip(flip, legend.states) if flip else _machine(Line(line.number, text), legend.states)
        )
    if nested_lists.opens_list(line.text, legend):
        boards = nested_lists.boards_in([line], legend)
        if len(boards) != 1:
            raise InputError(f"this holds {len(boards)} boards: give each a line of its own")
        drawing = drawing_of(legend.rows_of(boards[0]), legend)
        note_if_flat(drawing, None, legend)
        return drawing
    if (rows := _rows_in(text, legend)) is None:
        rows, legend = [text], amended(legend, size=size or _square_size(text, legend))
    return drawing_of(legend.rows_of([Line(line.number, row) for row in rows]), legend)


def _square_size(text: str, legend: Legend) -> tuple[int, int]:
    """The size of a flat list, which has none but the number of its cells."""
    if not text:
        raise InputError("this level has no board: fill it in, as in 011/100")
    marks = legend.marks_in(text)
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
    return case if case and ("(" not in text or legend.options.numbering.uses_pairs) else None


def _of_lit_cells(text: str, size: tuple[int, int] | None, legend: Legend) -> Drawing:
    """From `[1, 5]`, or with states `[1=2, 5]`."""
    numbering, states = legend.options.numbering, legend.states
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
    return legend.options.lit_cells


def _is_game_id(text: str) -> bool:
    if not (flip := _FLIP.fullmatch(text)):
        return _MACHINE.match(text) is not None
    digits = f"{flip['matrix']}{flip['lights']}"
    if flip["rows"]:  # `3x3: easy level` is a title
        return bool(not flip["matrix"] or re.search(r"\d", digits) or _HEX.fullmatch(digits))
    # A square may give one side only. Then nothing but its length tells it from a numbered row.
    is_whole = len(flip["matrix"] or "") == -(-(int(flip["cols"]) ** 4) // 4)
    return is_whole and bool(_HEX.fullmatch(digits)) and "," in text


def _flip(flip: re.Match[str], states: int) -> Drawing:
    """`WIDTHxHEIGHT:MATRIX,LIGHTS`, from Simon Tatham's Flip. The lights are the start."""
    if flip["matrix"] is None:
        raise InputError("this is a random seed of Flip: give the game id, which has a colon")
    rows, cols = shape = int(flip["rows"] or flip["cols"]), int(flip["cols"])
    size = rows * cols
    if not 0 < size <= MAX_FLIP_CELLS:
        raise TooLarge(f"a Flip id may have 1 to {MAX_FLIP_CELLS:,} cells, not {size:,}")
    toggles = _bits(flip["matrix"], size * size, "matrix").reshape(size, size)
    board = Board.from_matrix(toggles.T, states=states, shape=shape)
    if wires_of(board) == wires_of(grid := Board.grid(rows, cols, states=states)):
        board = grid
    return Drawing(_bits(flip["lights"], size, "list of lights").reshape(shape), board=board)


def _bits(digits: str, count: int, what: str) -> Digits:
    needed = -(-count // 4)
    if len(digits) != needed or not _HEX.fullmatch(digits):
        raise InputError(
            f"the {what} of this Flip id must be {needed} hex digits, not {quoted(digits)} "
            f"({len(digits)}): copy the whole id"
        )
    flags = np.unpackbits(np.frombuffer(bytes.fromhex(digits + "0" * (needed % 2)), np.uint8))
    if flags[count:].any():
        raise InputError(f"the {what} of this Flip id runs past its size: copy the id again")
    return flags[:count]


def _machine(line: Line, states: int) -> Drawing:
    """`[.#] (0,1) (1) {3,4}`: the target, then each button's lights, counted from 0."""
    drawn, _, rest = line.text[1:].partition("]")
    if not re.fullmatch(r"[\s#.?]*|[\s\d,?]*|\d+\.0", drawn):
        raise InputError(f"the target {quoted(drawn)} must be made of # for lit and . for dark")
    legend = Legend(states=states, elsewhere=frozenset("."))
    target = drawing_of(legend.rows_of([Line(line.number, "".join(drawn.split()))]), legend)
    count, rest = target.states.size, rest.strip()
    after = _BUTTONS.sub("", rest, count=1)
    *lists, _ = rest.removesuffix(after).split(")")
    buttons = [[int(light) + 1 for light in re.findall("[0-9]+", each)] for each in lists]
    if not buttons or not _BRACES.fullmatch(after):
        raise InputError(f"expected a button's lights, such as (0,2), at {quoted(after)}")
    if (highest := max((light for lights in buttons for light in lights), default=0)) > count:
        raise InputError(
            f"light {highest - 1} is out of range: a machine line counts from 0 to {count - 1}"
        )
    return target._replace(board=wired_board(count, buttons, states), is_target=True)


def wired_board(light_count: int, buttons: Sequence[Sequence[int]], states: int) -> Board:
    """With more than two states, a light that a button lists twice takes two steps."""
    board = Board.wired(light_count, buttons, states=states)
    if states == 2:
        return board
    owners = np.repeat(np.arange(len(buttons)), [len(each) for each in buttons])
    lights = np.array([light - 1 for each in buttons for light in each], np.int64)
    wires = Wires.summing(len(buttons), light_count, owners, lights, np.ones_like(lights), states)
    return board_of(wires, states)
