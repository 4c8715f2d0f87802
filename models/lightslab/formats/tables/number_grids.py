"""Rows of whole numbers, as a matrix and a file of costs hold them. A blank keeps its place."""

from __future__ import annotations

import math
import re
from functools import cache
from itertools import dropwhile, filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightslab.errors import InputError, quoted
from lightslab.formats.ledger import HEADER, Line, problem
from lightslab.formats.source import File
from lightslab.formats.text import nested_lists
from lightslab.formats.text.labels import is_counting, without_header
from lightslab.formats.text.marks import USUAL, Legend, bare, unquoted

# Not 1.000 or 1,000, which may be one or a thousand.
_NUMBER = re.compile(
    r"(?![1-9]\d{0,2}[.,]\d{3}$)[-+]?[0-9]{1,15}([.,][0-9]*)?([eE][-+]?[0-9]{1,2})?"
)
_LIKE_A_ROW = re.compile(r"^\W*+\d|[,;]\s*+\d++\W*+$")
_AROUND_A_ROW = re.compile(r"^ *+(?:\||[\[( ]++)|(?:\||[\])]++[ ,;]*+) *+$")
_ROW_END = re.compile("(?<![A-DF-Za-df-z])/")  # in 10/01 or TRUE/FALSE, but not in n/a or #DIV/0!

NumberRow = tuple[int, list[str]]  # its line and its cells


def read_matrix_rows(file: File) -> NDArray[Any]:
    whole = _rows_in(file)
    rows = _by_digit(_trimmed(whole))
    cells = {cell for _, row in rows for cell in row}
    has_blanks = "" in cells or any(len(row) > 1 and not row[0] for _, row in whole)
    if has_blanks and not any(re.fullmatch(r"(?i)0[0.,e+]*|false", cell) for cell in cells):
        # Nothing else stands for 0, so even a blank edge is part of the matrix.
        rows = [(line, [cell or "0" for cell in row]) for line, row in whole if len(row) > 1]
        rows = rows if len(rows) >= len(_trimmed(whole)) else whole
        shape = f"{len(rows)} × {len(rows[0][1])}"
        file.ledger.note(None, f"Blank cells are read as 0, in a matrix of {shape}.")
    elif len(rows) > 2 and is_counting(rows[0][1]):
        file.ledger.note(rows[0][0], "this is read as a row.", HEADER)
    for line in {line for line, row in whole if len(row) > 1} - {line for line, _ in rows}:
        if rows[0][0] < line < rows[-1][0]:
            file.ledger.note(line, "a row of blank cells is skipped: write its zeros to keep it.")
    return _array(rows, "a matrix has a row for each light and a column for each button")


def read_cost_rows(file: File) -> NDArray[Any]:
    """NaN stands for a missing cell, or a blank one. The options' size is that of the board."""
    rows, count = _trimmed(_rows_in(file)), math.prod(file.options.size or ())
    if len(rows[0][1]) == 2 and is_counting([row[0] for _, row in rows]):
        if re.search(r"(?im)^\W*+(button|cell|node|id|index|number)\b", file.text):
            fix = "keep only the costs, or list them as in --costs 1=50,2=70"
            raise problem(rows[0][0], f"the first column may number the buttons: {fix}")
        file.ledger.note(None, "The first column is read as costs, not as the buttons' numbers.")
    rows = rows if len(rows) == count else _by_digit(rows)
    return _array(rows, "costs are shaped like the board", ("", file.options.hole))


def _rows_in(file: File) -> list[NumberRow]:
    legend = Legend(ledger=file.ledger)
    # A large matrix repeats its rows, so each text is looked at once.
    tidy = cache(lambda text: legend.tidied(text))
    lines = [Line(number, tidy(text)) for number, text in file.lines()]
    lines = without_header(lines, legend) if file.options.header else lines
    lines = [line for line in lines if line.text.strip(" ")]
    texts = {line.text for line in lines}
    if any(nested_lists.opens_list(text, legend) for text in texts):
        lists = nested_lists.lists_in(lines, legend)
        lines = [row for each in lists for row in nested_lists.rows_in(each, legend)]
    else:
        comments = {text for text in texts if legend.is_comment(text)}
        lines = [line for line in without_titles(lines) if line.text not in comments]
        file.ledger.use_lines(line.number for line in lines)
    split = cache(lambda text: list(map(_cells, _ROW_END.split(text))))
    return [(number, row) for number, text in lines for row in split(text)]


def without_titles(lines: list[Line]) -> list[Line]:
    """The lines from the first row of numbers on, with the blank rows just above it."""
    first = len(lines) - len(list(dropwhile(_is_title_or_blank, lines)))
    while first and not bare(lines[first - 1].text):
        first -= 1
    return lines[first:]


def _is_title_or_blank(line: Line) -> bool:
    """Unlike `n/a,2,30`, which is a row with a slip."""
    cells = list(filter(None, _cells(line.text)))
    is_row = _LIKE_A_ROW.search(line.text) or 2 * sum(map(str.isdigit, cells)) > len(cells)
    is_title = USUAL.is_comment(line.text) or (USUAL.is_words(line.text) and not is_row)
    return is_title or not cells


def _cells(text: str) -> list[str]:
    text = _AROUND_A_ROW.sub("", unquoted(text))
    inner = text.strip(" ,;|")
    # A row of `1 0 1,` is split at its spaces, and one of `1,,` at its commas.
    for part in (inner, "" if " " in inner else text):
        if separator := next((each for each in ";\t|," if each in part), None):
            return [cell.strip(" \t,;") for cell in text.split(separator)]
    return inner.split()


def _trimmed(rows: list[NumberRow]) -> list[NumberRow]:
    """Without the blank rows, and the blank columns at either side."""
    if not (rows := [(line, row) for line, row in rows if any(row)]):
        raise InputError("the file has no numbers: write a row a line, such as 1 0 2")
    filled = {at for row in {tuple(row) for _, row in rows} for at, cell in enumerate(row) if cell}
    left, right = min(filled), max(filled) + 1
    return [(line, row[left:right]) for line, row in rows]


def _by_digit(rows: list[NumberRow]) -> list[NumberRow]:
    """A row without separators has a digit for each cell."""
    has_no_separators = all(len(row) == 1 and row[0].isdigit() for _, row in rows)
    return [(line, list(row[0])) for line, row in rows] if has_no_separators else rows


def _array(rows: list[NumberRow], form: str, missing: tuple[str, ...] = ()) -> NDArray[Any]:
    width = len(rows[0][1])
    for line, row in (each for each in rows if len(each[1]) != width):
        cause = f"this row has {len(row)} numbers, but the first has {width}"
        raise problem(line, f"{cause}: {form}, so make the rows equally long", HEADER)
    array, values = np.empty((len(rows), width)), dict.fromkeys(missing, np.nan)
    for index, (line, row) in enumerate(rows):
        if "" in row and not missing:
            raise problem(line, f"cell {row.index('') + 1} is blank: write its number, such as 0")
        for cell in filterfalse(values.__contains__, row):
            values[cell] = _number(cell, line)
        array[index] = [values[cell] for cell in row]
    return array


def _number(cell: str, line: int) -> float:
    if cell.lower() in ("false", "true"):
        return cell.lower() == "true"
    if not _NUMBER.fullmatch(cell):
        raise problem(line, f"{quoted(cell)} is no plain number: write one such as 1000", HEADER)
    return float(cell.replace(",", "."))
