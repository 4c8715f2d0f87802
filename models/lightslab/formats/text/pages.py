"""A page of boards that are drawn a row a line, among titles, size lines, rules and gaps."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from string import ascii_uppercase

from lightslab.errors import quoted
from lightslab.formats.levels import Drawing, Level
from lightslab.formats.source import Line, problem
from lightslab.formats.text.drawings import (
    drawing_of,
    kinds_of,
    note_if_flat,
    plain_drawing,
    shape_of,
)
from lightslab.formats.text.marks import DARK, EMPTY, GIVE_STATES, UNREADABLE, Legend, amended
from lightslab.formats.text.splitting import (
    Row,
    bare,
    is_comment,
    is_mostly,
    is_words,
    note_skipped,
    rows_of,
    split_cells,
    unquoted,
)

_SIZE = re.compile(r"[\s,;]*+([1-9]\d{0,8})(?:(?:\s*+[x×X*,;]\s*+|\s++)([1-9]\d{0,8}))?[\s,;]*+")
_RULE = re.compile(r"[-=+|:~\s\u2500-\u257f]{3,}")
_JOINTS = re.compile(r"[=+:~\u2500-\u257f]")
_AFTER_SEPARATOR = re.compile(r"(?<=[\s,;])[^\s,;]+")


@dataclass(slots=True)
class Block:
    """Rows that follow one another, and the words around them."""

    rows: list[Row] = field(default_factory=list)
    above: list[Row] = field(default_factory=list)
    below: list[Row] = field(default_factory=list)


def read_page(lines: Sequence[Line], legend: Legend, many: bool) -> list[Level]:
    """Without `many`, a gap between boards is refused: it may as well lie within one."""
    blocks = list(_blocks(_unframed(rows_of(lines, legend), legend), legend, many))
    if len(blocks) > 1 and not many:
        blocks = [_joined(blocks, legend)]
    blocks = _separated(blocks, legend, many) if blocks else []
    legend = amended(legend, elsewhere=kinds_of([row for each in blocks for row in each.rows]))
    skipped = [row for block in blocks for row in block.above + block.below]
    if len(blocks) == 1 and skipped:  # so that no line gets both a note and an error
        _refuse_damaged_rows(skipped, _cells_of(blocks[0], legend), legend)
    note_skipped(Line(row.number, row.text) for row in skipped)
    return levels_of(blocks, legend)


def levels_of(blocks: list[Block], legend: Legend) -> list[Level]:
    """A level for each block or, where every row is as long as a whole board, for each row."""
    height, width = legend.size or (0, 0)
    levels = []
    for block in blocks:
        is_flat = height > 1 and all(len(r.marks.strip()) == height * width for r in block.rows)
        title = block.above[-1].text.strip(" \t,;#/") if block.above else None
        for each in [Block([row]) for row in block.rows] if is_flat else [block]:
            line, parse = each.rows[0].number, partial(_drawing, each, legend)
            levels.append(Level(line, (str(line),), legend, parse, name=title))
    return levels


def _distinct(rows: list[Row]) -> Collection[Row]:
    """One row for each text. A pack of small boards has only a few."""
    return {row.text: row for row in rows}.values()


def _unframed(framed: list[Row], legend: Legend) -> list[Row]:
    """The rows without a frame: `+--+--+`, Markdown's `|---|---|`, and bars at both ends."""
    frame = {row.text for row in _distinct(framed) if _is_frame(row, legend)}
    rows: list[Row] = []
    for row in framed:
        if row.text not in frame:
            rows.append(row)
        elif len(rows) == 1 and rows[0].is_empty:  # Markdown's blank header
            rows.clear()
    barred = [row.text.strip() for row in rows if "|" in row.text]
    if barred and all(text[0] == text[-1] == "|" and "||" not in text for text in barred):
        return [row.with_marks(row.marks[1:-1]) if _has_bars(row) else row for row in rows]
    return rows


def _is_frame(row: Row, legend: Legend) -> bool:
    if row.is_empty or not _RULE.fullmatch(row.text):
        return False
    has_joints = not legend.known.issuperset(_JOINTS.findall(row.text))
    return has_joints or ("|" in row.text and UNREADABLE in row.kinds)


def _has_bars(row: Row) -> bool:
    return "|" in row.text and row.marks[:1] == row.marks[-1:] == EMPTY


def _blocks(rows: list[Row], legend: Legend, many: bool) -> Iterator[Block]:
    distinct = _distinct(rows)
    odd = [row for row in distinct if not row.kinds <= legend.known]
    sizes = {row.text for row in odd if _size_in(row)}
    titles = {row.text for row in odd if is_words(row.text, legend)} - sizes
    blanks = {row.text for row in distinct if row.is_empty}
    rules = {row.text for row in distinct if _RULE.fullmatch(row.text)} - blanks
    words = {row.number for row in rows if row.text in titles}
    # A line of only "#" belongs to the comment beside it.
    hashes = [row.number for row in rows if row.text.strip() == "#"]
    words |= {number for number in hashes if words & {number - 1, number + 1}}
    drawn = [row for row in rows if row.number not in words and row.text not in blanks]
    cells = _distinct(drawn[1:] if drawn and _size_in(drawn[0]) else drawn)
    kinds = kinds_of([row for row in cells if row.text not in rules and row.text not in sizes])
    if rules and kinds & DARK and "-" not in kinds:  # so dashes underline a title, or part boards
        words |= {row.number for row in rows if row.text in rules}
    width = max((len(row.marks) for row in [*drawn[:1], *cells]), default=0)
    empty_is_dark = legend.leaves_dark_empty(kinds) and width > 1
    dark_rows = {row.text for row in distinct if empty_is_dark and len(row.marks) == width}
    gaps = blanks - dark_rows
    block, last, has_cells = Block(), None, False
    for row in rows:
        is_gap, is_title = row.text in gaps, row.number in words
        if has_cells and (is_gap or is_title or (many and row.text in sizes)):
            yield (last := block)
            block, has_cells = Block(), False
        if is_title:
            block.rows.clear()
            block.above.append(row)
        elif not is_gap:
            block.rows.append(row)
            has_cells = has_cells or row.text not in blanks
    if has_cells:
        yield block
    elif last is not None:
        last.below = block.above


def _joined(blocks: list[Block], legend: Legend) -> Block:
    """The one board that some blocks form, if its size or its even spacing shows that."""
    rows = [row for block in blocks for row in block.rows]
    size = _size_in(rows[0])
    is_sized = size == shape_of(rows[1:], legend) or legend.size == shape_of(rows, legend)
    is_size_and_board = size is not None and len(blocks) == 2 and len(blocks[0].rows) == 1
    is_spaced = len(rows) == len(blocks) > 2 and not any(map(_has_title, blocks[1:]))
    if is_sized or is_size_and_board or is_spaced:
        return Block(rows, [words for block in blocks for words in block.above], blocks[-1].below)
    _refuse_damaged_rows(blocks[1].above, blocks[0].rows, legend)
    raise problem(
        blocks[0].rows[-1].number + 1,
        "this gap may separate two boards: give --many if it does, or else remove it",
    )


def _separated(blocks: list[Block], legend: Legend, many: bool) -> list[Block]:
    """Contest files begin with the number of boards, and may leave no gap between them."""
    first, *others = blocks
    top, *body = first.rows
    count = bare(top.text)
    height = legend.size[0] if legend.size else 0
    if not body and count == str(len(others)) and others:
        return others
    if height and not others and count == f"{len(body) / height:g}" and len(body) > height:
        first.rows, many = body, True
    elif others and count == str(len(blocks)) and shape_of(body, legend)[1] != len(top.marks):
        first.rows = body or first.rows
    if not (many and height and len(first.rows) > height and not others):
        return blocks
    if len(first.rows) % height or shape_of(first.rows[:height], legend) != legend.size:
        return blocks
    stacked = [Block(first.rows[at : at + height]) for at in range(0, len(first.rows), height)]
    stacked[0].above, stacked[-1].below = first.above, first.below
    return stacked


def _drawing(block: Block, legend: Legend) -> Drawing:
    rows: Sequence[Row] = block.rows
    texts, skipped = [row.text for row in rows], block.above + block.below
    is_bare = not skipped and texts == [row.marks for row in rows]
    drawing = plain_drawing(texts, legend) if is_bare else None
    if drawing is None:
        rows = _cells_of(block, legend)
        if skipped:
            _refuse_damaged_rows(skipped, rows, legend)
        drawing = drawing_of(rows, legend, titled=_has_title(block))
    if len(rows) == len(block.rows):  # else a size line or a heading has shown the shape
        note_if_flat(drawing, rows[0].number, legend)
    return drawing


def _has_title(block: Block) -> bool:
    return any(not _RULE.fullmatch(row.text) for row in block.above)


def _cells_of(block: Block, legend: Legend) -> Sequence[Row]:
    return _without_headings(_without_size_line(block.rows, legend), block.above, legend)


def _without_headings(rows: Sequence[Row], above: list[Row], legend: Legend) -> Sequence[Row]:
    """Drop the numbers or letters of rows and columns that pandas and spreadsheets write."""
    top, body = rows[0], rows[1:]
    letters = "".join(split_cells(above[-1].text, legend)).upper() if above else ""
    if len(letters) == len(top.marks) - 1 > 1 and ascii_uppercase.startswith(letters):
        return _without_row_numbers(rows, legend) or rows
    cells = split_cells(top.text, legend)
    has_corner = top.marks.startswith(EMPTY)
    if not body or not is_counting(cells[has_corner:]):
        return rows
    # With spaces between the cells, the empty corner leaves no trace but a shorter line.
    if has_corner or (len(cells) > 2 and all(len(row.marks) == len(cells) + 1 for row in body)):
        return _without_row_numbers(body, legend) or rows
    if not top.kinds <= legend.known:
        fix = f"give --header if it does. If it is a row: {GIVE_STATES}"
        raise problem(top.number, f"{quoted(top.text)} may number the columns: {fix}")
    if len(body) > 1 and not isinstance(cells, str):
        legend.note(
            top.number, f"{quoted(top.text)} is read as a row. If it is none, give --header."
        )
    return rows


def _without_row_numbers(rows: Sequence[Row], legend: Legend) -> list[Row] | None:
    firsts = ["".join(split_cells(row.text, legend)[:1]) for row in rows]
    return [row.with_marks(row.marks[1:]) for row in rows] if is_counting(firsts) else None


def is_counting(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and any(
        all(cell == str(number) for number, cell in enumerate(cells, first)) for first in (0, 1)
    )


def _refuse_damaged_rows(skipped: Sequence[Row], rows: Sequence[Row], legend: Legend) -> None:
    """A title gets only a note, but a line that resembles a row is more likely one with a slip."""
    own, (_, width) = kinds_of(rows) - {EMPTY, UNREADABLE}, shape_of(rows, legend)
    for words in skipped:
        text, start = words.text.strip(), bare(words.text)[:width]
        if (text == "#" and width > 1) or (is_comment(text, legend) and text[0] not in own):
            continue
        cells = split_cells(text, legend)
        is_below = words.number == rows[-1].number + 1
        is_above = words.number == rows[0].number - 1
        # The names in a header differ from each other, unlike marks.
        has_repeats = isinstance(cells, list) and len(set(cells)) < len(cells) and "" not in cells
        is_unspaced = " " not in text or max(map(len, cells)) == 1
        fits = (is_below and is_unspaced) or ((is_below or is_above) and has_repeats)
        if not _RULE.fullmatch(text) and (
            (fits and len(words.marks) == width)
            or is_mostly(text, own)
            or 2 * sum(map(words.marks.count, own)) > len(words.marks.strip())
            or (len(start) == width > 2 and set(start) <= own)
        ):
            refuse_remark_beside(Line(words.number, text), legend)
            raise problem(
                words.number,
                f"{quoted(text)} may be a title or a row with wrong marks: correct the row, name "
                "the lit mark with --on, or put // before the title",
            )


def refuse_remark_beside(line: Line, legend: Legend) -> None:
    """Words after three or more cells are a remark that was not marked as one."""
    start = line.text[:10_000]
    for word in _AFTER_SEPARATOR.finditer(start):
        cells, remark = bare(start[: word.start()]), start[word.start() :].strip(" \t,;")
        if not set(cells) <= legend.known:
            return
        if len(cells) > 2 and not set(bare(word[0])) <= legend.known and is_words(remark, legend):
            raise problem(
                line.number,
                f"{quoted(remark)} stands beside the cells: remove it, or put a space and // "
                "before it. If the whole line is a title, begin it with //",
            )


def _size_in(row: Row) -> tuple[int, int] | None:
    could_be = not row.marks.startswith("0") and len(row.text) < 10_000
    size = _SIZE.fullmatch(unquoted(row.text)) if could_be else None
    return (int(size[1]), int(size[2] or size[1])) if size else None


def _without_size_line(rows: Sequence[Row], legend: Legend) -> Sequence[Row]:
    top, body = rows[0], rows[1:]
    is_plain_row = len(top.marks) > 3 and top.text == top.marks and top.kinds <= {"0", "1"}
    if not body or (is_plain_row and len(top.marks) == len(body[0].marks)):
        return rows
    if (size := _size_in(top)) is None:
        return rows
    height, width = shape = shape_of(body, legend)
    fits_as_row, has_marks = len(top.marks.strip()) == width, top.kinds <= legend.known
    if legend.size:
        if fits_as_row and len(rows) in (legend.size[0], legend.size[0] * legend.size[1]):
            return rows
        if size != legend.size:
            legend.note(top.number, f"{quoted(top.text)} is skipped as a size line, for --size.")
        return body
    if size == shape and has_marks and fits_as_row:
        raise problem(top.number, "this may be the size or a row: give --size ROWSxCOLS")
    if size == shape:
        return body
    if has_marks and (fits_as_row or len(top.marks) == width or len(top.marks.strip()) > 2):
        return rows
    fix = f"correct one, or give --size {height}x{width}"
    if top.text.strip().isdigit() and size[0] > 1 and height % size[0] == 0:
        fix = f"if it counts boards, give --size {height // size[0]}x{width}; else {fix}"
    raise problem(
        top.number,
        f"the size line says {size[0]} × {size[1]}, but the board below is {height} × {width}: "
        + (f"{fix}. If this line is a row: {GIVE_STATES}" if fits_as_row else fix),
    )
