"""A board in one line of a file, or in one cell of a table."""

from __future__ import annotations

import re

from lightslab.errors import InputError, TooLarge
from lightslab.formats import nested, wired
from lightslab.formats.drawings import drawing_of
from lightslab.formats.marks import UNREADABLE, Drawing, Legend
from lightslab.formats.rows import Row, is_comment, is_mostly, is_words, unquoted
from lightslab.formats.source import MAX_LINES, Line, problem, quoted
from lightslab.puzzle import Puzzle

_TWO_ROWS = re.compile(r"[-01.#*xXoO_]{3}[/|][-01.#*xXoO_]{3}")


def is_inline(text: str, legend: Legend) -> bool:
    """Whether a line is meant as a whole board, right or wrong."""
    if nested.is_whole_list(text, legend):
        return True
    text = trimmed(text)
    if wired.is_flip(text) or wired.is_machine(text):
        return True
    if _rows_in(text, legend) is None or is_comment(text, legend):
        return False
    return (
        is_mostly(text, legend.known) or bool(_TWO_ROWS.search(text)) or not is_words(text, legend)
    )


def parse_inline(line: Line, legend: Legend) -> Drawing | Puzzle:
    number, text = line.number, trimmed(line.text)
    if wired.is_flip(text) or wired.is_machine(text):
        return _wired_puzzle(number, text)
    if nested.opens_list(line.text, legend):
        boards = nested.boards_in([line], legend)
        if len(boards) != 1:
            raise problem(number, f"this line holds {len(boards)} boards: give each its own")
        rows = [row.text for row in boards[0]]
    elif (found := _rows_in(text, legend)) is not None:
        rows = found
    elif legend.size and text:
        rows = [text]
    elif not text:
        raise problem(number, "this level has no board: fill it in, as in 011/100")
    else:
        raise problem(
            number,
            f"{quoted(text)} is not a one-line board: separate its rows with /, as in 011/100, "
            "or give --size ROWSxCOLS",
        )
    return drawing_of([Row.of(Line(number, row), legend) for row in rows], legend)


def _wired_puzzle(number: int, text: str) -> Puzzle:
    try:
        return wired.flip_puzzle(text) if wired.is_flip(text) else wired.machine_puzzle(text)
    except InputError as error:
        raise type(error)(f"line {number}: {error}") from None


def trimmed(text: str) -> str:
    return unquoted(text).strip(" \t,;")


def _rows_in(text: str, legend: Legend) -> list[str] | None:
    """The rows of a one-line board. `X | . | X` is one row's cells, not three rows."""
    if len(text) > MAX_LINES and max(map(text.count, "/|")) > MAX_LINES:
        raise TooLarge(f"a board may have {MAX_LINES:,} rows: use a smaller one")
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
