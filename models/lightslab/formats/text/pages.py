"""A page of boards that are drawn a row a line, among titles, size lines, rules and gaps."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from lightslab.errors import quoted
from lightslab.formats.ledger import Line, Suggestion, problem
from lightslab.formats.levels import Level
from lightslab.formats.text.drawings import (
    Drawing,
    drawing_of,
    kinds_of,
    note_if_flat,
    plain_drawing,
    shape_of,
)
from lightslab.formats.text.labels import is_counting
from lightslab.formats.text.marks import (
    DARK,
    EMPTY,
    RULE,
    UNREADABLE,
    Legend,
    Row,
    amended,
    bare,
    is_mostly,
    meanings_of,
    more_states,
    unquoted,
)

_SIZE = re.compile(r"[\s,;]*+([1-9]\d{0,8})(?:(?:\s*+[x×X*,;]\s*+|\s++)([1-9]\d{0,8}))?[\s,;]*+")
_JOINTS = re.compile(r"[=+:~\u2500-\u257f]")
_MARKDOWN_RULE = re.compile(r"\s*+\|(-\|)++\s*+")
_WIDE_GAP = re.compile(r"(?<!\S)[^\s|] [^\s|](?:\s\s++|\t| \| )[^\s|] [^\s|](?!\S)")


@dataclass(slots=True)
class Block:
    """Rows that follow one another, and the words around them."""

    rows: list[Row] = field(default_factory=list)
    above: list[Row] = field(default_factory=list)
    below: list[Row] = field(default_factory=list)


def read_page(lines: Sequence[Line], legend: Legend) -> list[Level]:
    """Without --many, a gap between boards is refused: it may as well lie within one."""
    blocks = list(_blocks(_unframed(legend.rows_of(lines), legend), legend))
    legend.ledger.use_lines(row.number for block in blocks for row in block.rows)
    if len(blocks) > 1 and not legend.options.many:
        blocks = [_joined(blocks, legend)]
    blocks = _separated(blocks, legend) if blocks else []
    legend = amended(legend, elsewhere=kinds_of([row for each in blocks for row in each.rows]))
    skipped = [row for block in blocks for row in block.above + block.below]
    if len(blocks) == 1 and skipped:  # so that no line gets both a note and an error
        _refuse_damaged_rows(skipped, _cells_of(blocks[0], legend), legend)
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
    frame, certain = _frame_of(_distinct(framed), legend)
    rows: list[Row] = []
    for row in framed:
        if row.text not in frame:
            rows.append(row)
        elif len(rows) == 1 and rows[0].is_empty:  # Markdown's blank header
            rows.clear()
    legend.ledger.use_lines(row.number for row in framed if row.text in certain)
    top = [row for row in rows[:20] if "|" in row.text][:2]
    if len(top) == 2 and _MARKDOWN_RULE.fullmatch(top[1].text):
        if "| " in top[0].text:  # the rows are padded, and the rule is not
            rows.remove(top[1])
            legend.ledger.use_lines([top[1].number])
        else:
            legend.ledger.note(top[1].number, "this is read as a dark row, not as a table's rule.")
    barred = [row.text.strip() for row in rows if "|" in row.text]
    if barred and all(text[0] == text[-1] == "|" and "||" not in text for text in barred):
        return [row.with_marks(row.marks[1:-1]) if _has_bars(row) else row for row in rows]
    return rows


def _frame_of(distinct: Collection[Row], legend: Legend) -> tuple[set[str], set[str]]:
    """The texts that are no rows but a frame, and those among them that could be nothing else."""
    rules = {row.text: row for row in distinct if _is_rule(row, legend)}
    drawn = [row for row in distinct if rules and row.text not in rules and not row.is_empty]
    drawn = [row for row in drawn if not legend.is_words(row.text)]
    drawn = [row for row in drawn if row.kinds <= legend.known or not _size_in(row)]
    widths, own = {len(row.marks.strip()) for row in drawn}, kinds_of(drawn) - {EMPTY}
    has_bars = any("|" in row.text for row in drawn)
    frame, certain = set(), set()
    for text, row in rules.items():
        can_be_row = UNREADABLE not in row.kinds and has_bars == ("|" in text)
        fits = can_be_row and len(row.marks.strip()) in (widths or [len(row.marks.strip())])
        is_alike = can_be_row and (not drawn or row.kinds == {"+"} or bool(row.kinds & own))
        if not (fits and is_alike):  # `+---` above `----` is a row, with a mark that we don't know
            frame.add(text)
        if not (fits or is_alike):
            certain.add(text)
    return frame, certain


def _is_rule(row: Row, legend: Legend) -> bool:
    if row.is_empty or not RULE.fullmatch(row.text):
        return False
    has_joints = not legend.known.issuperset(_JOINTS.findall(row.text))
    return has_joints or ("|" in row.text and UNREADABLE in row.kinds)


def _has_bars(row: Row) -> bool:
    return "|" in row.text and row.marks[:1] == row.marks[-1:] == EMPTY


def _blocks(rows: list[Row], legend: Legend) -> Iterator[Block]:
    distinct = _distinct(rows)
    odd = [row for row in distinct if not row.kinds <= legend.known]
    sizes = {row.text for row in odd if _size_in(row)}
    titles = {row.text for row in odd if legend.is_words(row.text)} - sizes
    blanks = {row.text for row in distinct if row.is_empty}
    unlit = (row.text for row in distinct if row.kinds.isdisjoint(("+", legend.on)))
    rules = set(filter(RULE.fullmatch, unlit)) - blanks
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
        if has_cells and (is_gap or is_title or (legend.options.many and row.text in sizes)):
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
        "this gap may separate two boards: remove it",
        Suggestion("if gaps separate boards", many=True),
    )


def _separated(blocks: list[Block], legend: Legend) -> list[Block]:
    """Contest files begin with the number of boards, and may leave no gap between them."""
    first, *others = blocks
    top, *body = first.rows
    count, many = bare(top.text), legend.options.many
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
        if all(_WIDE_GAP.search(row.text) for row in rows):
            legend.ledger.note(rows[0].number, "the cells on both sides of the gap are one board.")
    if len(rows) == len(block.rows):  # else a size line or a heading has shown the shape
        note_if_flat(drawing, rows[0].number, legend)
    return drawing


def _has_title(block: Block) -> bool:
    return any(not RULE.fullmatch(row.text) for row in block.above)


def _cells_of(block: Block, legend: Legend) -> Sequence[Row]:
    rows = _without_size_line(block.rows, legend)
    top, cells = rows[0], legend.split_cells(rows[0].text)
    if len(rows) > 1 and is_counting(cells) and cells[0].isdigit():
        heading = Suggestion("if it numbers the columns", header=True)
        if not top.kinds <= legend.known:
            cause = f"{quoted(top.text)} is no row of lit and dark cells: remove it"
            raise problem(top.number, cause, heading, more_states(int(cells[-1])))
        if len(rows) > 2 and not isinstance(cells, str):
            legend.ledger.note(top.number, f"{quoted(top.text)} is read as a row.", heading)
    return rows


def _refuse_damaged_rows(skipped: Sequence[Row], rows: Sequence[Row], legend: Legend) -> None:
    """A title gets only a note, but a line that resembles a row is more likely one with a slip."""
    own, (_, width) = kinds_of(rows) - {EMPTY, UNREADABLE}, shape_of(rows, legend)
    for words in skipped:
        text, start = words.text.strip(), bare(words.text)[:width]
        if (text == "#" and width > 1) or (legend.is_comment(text) and text[0] not in own):
            continue
        cells = legend.split_cells(text)
        is_below = words.number == rows[-1].number + 1
        is_above = words.number == rows[0].number - 1
        # The names in a header differ from each other, unlike marks.
        has_repeats = isinstance(cells, list) and len(set(cells)) < len(cells) and "" not in cells
        is_unspaced = " " not in text or max(map(len, cells)) == 1
        fits = (is_below and is_unspaced) or ((is_below or is_above) and has_repeats)
        if not RULE.fullmatch(text) and (
            (fits and len(words.marks) == width)
            or is_mostly(text, own)
            or 2 * sum(map(words.marks.count, own)) > len(words.marks.strip())
            or (len(start) == width > 2 and set(start) <= own)
        ):
            raise problem(
                words.number,
                f"{quoted(text)} may be a title or a row with wrong marks or a remark: correct "
                "the row, or put a space and // before the words",
                meanings_of(list(dict.fromkeys(cells)))[0],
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
            legend.ledger.note(
                top.number, f"{quoted(top.text)} is skipped as a size line, for --size."
            )
        return body
    if size == shape and has_marks and fits_as_row:
        either = Suggestion("to say which", size=[shape, (height + 1, width)])
        raise problem(top.number, "this may be the size or a row: write a size as 1x1", either)
    if size == shape:
        return body
    if has_marks and (fits_as_row or len(top.marks) == width or len(top.marks.strip()) > 2):
        return rows
    raise problem(
        top.number,
        f"the size line says {size[0]} × {size[1]}, but the board below is {height} × {width}: "
        "correct one",
        Suggestion("if each board has a size line", many=True),
        Suggestion(
            "if it counts boards", size=[(height // size[0], width)] * (height % size[0] == 0)
        ),
        Suggestion("if the board is right", size=shape),
        more_states(max(map(int, re.findall("[0-9]", top.text)))),
    )
