"""Plain text holds a table, a board a line, nested lists or a page of drawings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from lightslab.algebra.limits import MAX_SIDE
from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.levels import Level, Pack
from lightslab.formats.registry import TEXT_LAYOUTS
from lightslab.formats.source import File, Line, lines_of, note, problem
from lightslab.formats.tables.delimited import find_table
from lightslab.formats.tables.packs import SAMPLE, pack_of
from lightslab.formats.tables.structured import read_json
from lightslab.formats.text import nested_lists
from lightslab.formats.text.marks import UNREADABLE, Legend, amended
from lightslab.formats.text.one_liners import is_one_liner, shows_board
from lightslab.formats.text.pages import Block, levels_of, read_page, refuse_remark_beside
from lightslab.formats.text.splitting import (
    bare,
    is_comment,
    is_words,
    legend_of,
    note_skipped,
    rows_of,
    tidied,
)

_SAMPLE_CHARACTERS = 200_000
_MOST_TITLE_LINES = 10_000
_TARGET_LABEL = re.compile(r"(?im)^[#/ \t]*+(target|goal)[ \t:,;]*+(?:=|\r|$)")


def read_text(file: File) -> Pack:
    text, options, legend = file.text, file.options, legend_of(file)
    if options.lit_cells and not options.format and re.match(r"\s*\[\s*[\[\d]", text):
        return read_json(file)
    lines = lines_of(text)
    legend = _with_word_for_dark(legend, text)
    layout = options.format if options.format in TEXT_LAYOUTS else None
    if layout in (None, "table") and (table := find_table(lines, _sample(lines), legend, options)):
        return pack_of(table, legend, file)
    if options.column is not None:
        raise InputError(f"there is no table with a column {options.column!r}: leave out --column")
    if layout == "table":
        raise InputError("found no table of levels: name its column of boards with --column")
    if not text.isascii() or re.search(r"[^\S\n](#|//) ?[^\W\d_]", text):
        lines = [Line(number, tidied(each, legend)) for number, each in lines]
    if options.header:
        lines = without_header(lines, legend)
    opening = islice((line for line in lines if line.text.strip()), _MOST_TITLE_LINES)
    content = _sample(line for line in opening if _is_content(line.text, legend))
    if not content:
        raise _no_board(lines, legend)
    layout = layout or _layout_of(content, lines, legend)
    if layout == "lines":
        pack = _read_one_liners(lines, content[0].number, legend)
    elif layout == "lists":
        boards = nested_lists.boards_in(lines, legend)
        pack = Pack(levels_of([Block(rows_of(rows, legend)) for rows in boards], legend))
    else:
        if not (options.many or options.size):
            _check_height(lines)
        pack = Pack(read_page(lines, legend, options.many))
    if not pack.levels:
        raise _no_board(lines, legend)
    if len(pack.levels) > 1 and (label := _TARGET_LABEL.search(text)):
        fix = "For a start and its target, give the target with --target"
        note(f"The board called {quoted(label[1])} is read as a level of its own. {fix}.")
    return pack


def _check_height(lines: list[Line]) -> None:
    """Refuse a board that is far too tall before its rows are parsed. Half may be rules."""
    if sum(bool(text.strip()) for _, text in lines) > 2 * MAX_SIDE + _MOST_TITLE_LINES:
        raise TooLarge(f"a board may have {MAX_SIDE:,} rows: for several, give --many or --size")


def _with_word_for_dark(legend: Legend, text: str) -> Legend:
    """With `--on WAAR`, the file's commonest other word means dark."""
    if not (legend.on and legend.on.isalpha() and legend.mark(legend.on) == UNREADABLE):
        return legend
    words = Counter(re.findall(r"[^\W\d_]{2,}", text[:_SAMPLE_CHARACTERS].lower()))
    del words[legend.on.lower()]
    off = max(words, key=words.__getitem__, default="")
    if off:
        note(f"{quoted(off)} is read as dark.")
    return amended(legend, off=off)


def without_header(lines: list[Line], legend: Legend) -> list[Line]:
    """Blank the first line that is no comment. Above row numbers, a page knows it by its corner."""
    for number, text in lines:
        if bare(text) and not is_comment(text, legend):
            is_known = re.match(r"[,;\t]\W?[01A]\b", text)
            return [
                line if line.number != number or is_known else Line(number, "") for line in lines
            ]
    return lines


def _sample(lines: Iterable[Line]) -> list[Line]:
    """Enough of the first lines to tell the layout by."""
    sample, size = [], 0
    for line in islice((line for line in lines if line.text.strip()), SAMPLE):
        sample.append(line)
        size += len(line.text)
        if size > _SAMPLE_CHARACTERS and len(sample) > 2:
            break
    return sample


def _is_content(text: str, legend: Legend) -> bool:
    if nested_lists.opens_list(text, legend) or is_one_liner(text, legend):
        return True
    return bool(bare(text)) and not is_words(text, legend)


def _layout_of(content: list[Line], lines: list[Line], legend: Legend) -> str:
    whole = [is_one_liner(line.text, legend) for line in content]
    if legend.lit_cells:
        return "lines"
    is_list = nested_lists.opens_list(content[0].text, legend)
    if (
        is_list
        and legend.size
        and len(content) == 1
        and not shows_board(content[0].text, legend, 1)
    ):
        return "lists"  # whose rows may each be a whole board
    if is_list and not whole[0]:
        last = next(text for _, text in reversed(lines) if _is_content(text, legend) or "]" in text)
        if not is_one_liner(last, legend):
            return "lists"
    return "lines" if 2 * sum(whole) >= len(whole) else "drawing"


def _read_one_liners(lines: list[Line], first: int, legend: Legend) -> Pack:
    """From the line `first` on, whatever is no comment is a level, good or bad."""
    boards: list[Line] = []
    skipped = lines[: first - 1]
    for line in lines[first - 1 :]:
        is_level = line.text.strip(" \t,;|/\"'") and not is_comment(line.text, legend)
        (boards if is_level else skipped).append(line)
    note_skipped(skipped)
    legend = amended(legend, elsewhere=frozenset("".join(line.text for line in boards)))
    levels = [Level(number, (str(number), text.strip()), legend, text) for number, text in boards]
    return Pack(levels, ("line", "board"))


def _no_board(lines: list[Line], legend: Legend) -> InputError:
    fix = "write a row a line, such as 01101"
    if not (sample := _sample(lines)):
        return InputError(f"the file is empty: {fix}")
    for line in sample:
        refuse_remark_beside(line, legend)
    found = f"found no board, only text such as {quoted(sample[0].text.strip())}"
    return problem(sample[0].number, f"{found}: {fix}, or name the lit mark or word with --on")
