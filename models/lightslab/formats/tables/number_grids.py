"""Rows of whole numbers, as a matrix and a file of costs hold them."""

from __future__ import annotations

import re
from itertools import dropwhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightslab.errors import InputError, quoted
from lightslab.formats.options import ReadOptions
from lightslab.formats.source import File, Line, lines_of, note, problem
from lightslab.formats.text import nested_lists
from lightslab.formats.text.layouts import without_header
from lightslab.formats.text.marks import Legend
from lightslab.formats.text.pages import is_counting
from lightslab.formats.text.splitting import (
    bare,
    is_comment,
    is_words,
    note_skipped,
    tidied,
    unquoted,
)

# Not 1.000 or 1,000, which may be one or a thousand.
_NUMBER = re.compile(
    r"(?![1-9]\d{0,2}[.,]\d{3}$)[-+]?[0-9]{1,15}([.,][0-9]*)?([eE][-+]?[0-9]{1,2})?"
)
_LIKE_A_ROW = re.compile(r"^\W*+\d|[,;]\s*+\d++\W*+$")


def read_numbers(file: File, count: int | None = None) -> NDArray[Any]:
    """A file's numbers, with NaN for a missing cell.

    A row without separators has a digit for each cell, unless the rows already are `count`.
    """
    options = file.options
    lines = _rows_in(file.text, options)
    if not lines:
        raise InputError("the file has no numbers: write a row a line, such as 1 0 2")
    rows = [_cells(line.text) for line in lines]
    if len(rows) != count and all(len(row) == 1 and row[0].isdigit() for row in rows):
        rows = [list(row[0]) for row in rows]
    elif count is None and len(rows) > 2 and is_counting(rows[0]):
        note(f"line {lines[0].number}: this is read as a row. If it is none, give --header.")
    array = np.empty((len(rows), len(rows[0])))
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(row) != len(rows[0]):
            cause = f"this row has {len(row)} numbers, but the first has {len(rows[0])}"
            raise problem(line.number, f"{cause}: correct it, or give --header for a first line")
        values = {cell: _number(cell, line.number, options.hole) for cell in set(row)}
        array[index] = [values[cell] for cell in row]
    return array


def _rows_in(text: str, options: ReadOptions) -> list[Line]:
    legend = Legend()
    lines = [Line(number, tidied(each, legend)) for number, each in lines_of(text)]
    lines = without_header(lines, legend) if options.header else lines
    lines = [line for line in lines if line.text.strip(" \t,;")]
    if any(nested_lists.opens_list(line.text, legend) for line in lines):
        lists = nested_lists.lists_in(lines, legend)
        return [row for each in lists for row in nested_lists.rows_in(each, legend)]
    body = [line for line in without_titles(lines) if not is_comment(line.text, legend)]
    return [Line(number, row) for number, text in body for row in text.split("/") if bare(row)]


def without_titles(lines: list[Line]) -> list[Line]:
    """The lines from the first row of numbers on. Those before it are named in a note."""
    rows = list(dropwhile(_is_title, lines))
    note_skipped(lines[: len(lines) - len(rows)])
    return rows


def _is_title(line: Line) -> bool:
    """Unlike `n/a,2,30`, which is a row with a slip."""
    cells = _cells(line.text)
    is_row = _LIKE_A_ROW.search(line.text) or 2 * sum(map(str.isdigit, cells)) > len(cells)
    return is_comment(line.text, Legend()) or (is_words(line.text, Legend()) and not is_row)


def _cells(text: str) -> list[str]:
    text = unquoted(text).strip(" ,;|").strip("[]() ")
    separator = next((each for each in ";\t|," if each in text), None)
    return [cell.strip() for cell in text.split(separator)]


def _number(cell: str, line: int, hole: str) -> float:
    if cell == hole:
        return np.nan
    if cell.lower() in ("false", "true"):
        return cell.lower() == "true"
    if not _NUMBER.fullmatch(cell):
        raise problem(line, f"{quoted(cell)} is no plain number: write one such as 1000")
    return float(cell.replace(",", "."))
