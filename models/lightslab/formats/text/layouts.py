"""Plain text holds a table, a board a line, nested lists or a page of drawings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np

from lightslab.algebra.limits import MAX_SIDE
from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.ledger import SILENT, Line, problem
from lightslab.formats.levels import Level, Pack
from lightslab.formats.registry import TEXT_LAYOUTS
from lightslab.formats.source import File, check_line_count, lines_of
from lightslab.formats.tables.delimited import find_table
from lightslab.formats.tables.packs import SAMPLE, pack_of
from lightslab.formats.tables.structured import read_json
from lightslab.formats.text import nested_lists
from lightslab.formats.text.labels import without_header, without_labels
from lightslab.formats.text.marks import UNREADABLE, Legend, amended, bare, meanings_of
from lightslab.formats.text.one_liners import is_one_liner, shows_board
from lightslab.formats.text.pages import Block, levels_of, read_page

_SAMPLE_CHARACTERS = 200_000
_MOST_TITLE_LINES = 10_000
_THREE_LINES = re.compile(r"(?:[^\n]*+\n){3}")
_NAMED_ROW = re.compile(r"\s*+[\w.]++\s*+=\s*+(\[[^\[\];]{7,}+\]);?\s*+")  # b = [1 1 0 1]
_TARGET_LABEL = re.compile(r"(?im)^[#/ \t]*+(target|goal)[ \t:,;]*+(?:=|\r|$)")


def read_text(file: File) -> Pack:
    text, options, legend = file.text, file.options, file.legend()
    if options.lit_cells and not options.format and re.match(r"\s*\[\s*[\[\d]", text):
        return read_json(file)
    check_line_count(text)
    legend = _with_word_for_dark(legend, text)
    layout = options.format if options.format in TEXT_LAYOUTS else None
    # A table that is too large is refused before all its lines are split.
    head = _THREE_LINES.match(text, 2 * _SAMPLE_CHARACTERS)
    sample = _sample(lines_of(text[: head.end()] if head else text))
    if layout in (None, "table") and (table := find_table(file, sample, legend)):
        return pack_of(table, legend, file)
    if layout == "table" or options.column is not None or options.keys:
        names = [options.column, *(options.keys or {}).values()]
        wanted = "".join(f" with a column {name!r}" for name in list(filter(None, names))[:1])
        raise InputError(f"there is no table of levels{wanted}: check the file's header")
    lines = _tidied_lines(file, legend)
    top = _sample(lines)
    if layout in (None, "drawing") and without_labels(top, amended(legend, ledger=SILENT)) != top:
        lines, layout = without_labels(lines, legend), "drawing"
    elif options.header:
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
        pack = Pack(levels_of([Block(legend.rows_of(rows)) for rows in boards], legend))
    else:
        if not (options.many or options.size):
            _check_height(lines)
        pack = Pack(read_page(lines, legend))
    if not pack.levels:
        raise _no_board(lines, legend)
    if len(pack.levels) > 1 and (label := _TARGET_LABEL.search(text)):
        fix = "For a start and its target, give the target with --target"
        file.ledger.note(
            None, f"The board called {quoted(label[1])} is read as a level of its own. {fix}."
        )
    return pack


def _tidied_lines(file: File, legend: Legend) -> list[Line]:
    """The lines without remarks, and without the name that a program gives a flat list."""
    lines = file.lines()
    if not file.text.isascii() or re.search(r"[^\S\n](#|//) ?[^\W\d_]", file.text):
        lines = [Line(number, legend.tidied(text)) for number, text in lines]
    for at, line in enumerate(lines if "=" in file.text else ()):
        if (named := _NAMED_ROW.fullmatch(line.text)) and set(bare(named[1])) <= legend.known:
            lines[at] = Line(line.number, named[1])
    return lines


def _check_height(lines: list[Line]) -> None:
    """Refuse a board that is far too tall before its rows are parsed. Half may be rules."""
    gaps = [0, *(number for number, text in lines if not text.strip(" \t,;")), len(lines)]
    if max(np.diff(gaps)) > 2 * MAX_SIDE + _MOST_TITLE_LINES:
        raise TooLarge(f"a board may have {MAX_SIDE:,} rows: part several by gaps")


def _with_word_for_dark(legend: Legend, text: str) -> Legend:
    """With `--on WAAR`, the file's commonest other word means dark."""
    if not (legend.on and legend.on.isalpha() and legend.mark(legend.on) == UNREADABLE):
        return legend
    words = Counter(re.findall(r"[^\W\d_]{2,}", text[:_SAMPLE_CHARACTERS].lower()))
    del words[legend.on.lower()]
    off = max(words, key=words.__getitem__, default="")
    if off:
        legend.ledger.note(None, f"{quoted(off)} is read as dark.")
    return amended(legend, off=off)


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
    return bool(bare(text)) and not legend.is_words(text)


def _layout_of(content: list[Line], lines: list[Line], legend: Legend) -> str:
    whole = [is_one_liner(line.text, legend) for line in content]
    if legend.options.lit_cells:
        return "lines"
    is_list = nested_lists.opens_list(content[0].text, legend)
    is_sized_list = is_list and legend.size and len(content) == 1
    if is_sized_list and not shows_board(content[0].text, legend, 1):
        return "lists"  # whose rows may each be a whole board
    if is_list and not whole[0]:
        last = next(text for _, text in reversed(lines) if _is_content(text, legend) or "]" in text)
        if not is_one_liner(last, legend):
            return "lists"
    return "lines" if 2 * sum(whole) >= len(whole) else "drawing"


def _read_one_liners(lines: list[Line], first: int, legend: Legend) -> Pack:
    """From the line `first` on, whatever is no comment is a level, good or bad."""
    filled = (line for line in lines[first - 1 :] if line.text.strip(" \t,;|/\"'"))
    boards = [line for line in filled if not legend.is_comment(line.text)]
    legend.ledger.use_lines(line.number for line in boards)
    legend = amended(legend, elsewhere=frozenset("".join(line.text for line in boards)))
    levels = [Level(number, (str(number), text.strip()), legend, text) for number, text in boards]
    return Pack(levels, ("line", "board"))


def _no_board(lines: list[Line], legend: Legend) -> InputError:
    fix = "write a row a line, such as 01101"
    if not (sample := _sample(lines)):
        return InputError(f"the file is empty: {fix}")
    found = f"found no board, only text such as {quoted(sample[0].text.strip())}"
    cells = Counter(cell for line in sample for cell in legend.split_cells(line.text))
    repeats = cells.total() > len(cells)  # unlike the names in a header
    commonest = [cell for cell, _ in cells.most_common(2) if len(cells) <= 3 and repeats]
    fix += ", with a space and // before any remark"
    return problem(sample[0].number, f"{found}: {fix}", meanings_of(commonest)[0])
