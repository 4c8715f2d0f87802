"""A page of boards that are drawn a row a line, among titles, size lines, rules and gaps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lightslab.formats.drawings import (
    drawing_of,
    is_heading,
    kinds_of,
    shape_of,
    warn_if_flat,
    without_row_numbers,
)
from lightslab.formats.marks import DARK, EMPTY, STATES, UNREADABLE, Drawing, Legend
from lightslab.formats.rows import (
    Row,
    bare,
    is_comment,
    is_mostly,
    is_words,
    refuse_remark_beside,
    unquoted,
)
from lightslab.formats.source import Line, problem, quoted

_SIZE = re.compile(r"[\s,;]*+([1-9]\d{0,8})(?:(?:\s*+[x×X*,;]\s*+|\s++)([1-9]\d{0,8}))?[\s,;]*+")
_RULE = re.compile(r"[-=+|:~\s\u2500-\u257f]{3,}")
_JOINTS = re.compile(r"[=+:~\u2500-\u257f]")


@dataclass
class Block:
    """Rows that follow one another, and the words around them."""

    rows: list[Row] = field(default_factory=list)
    above: list[Row] = field(default_factory=list)
    below: list[Row] = field(default_factory=list)

    @property
    def line(self) -> int:
        return self.rows[0].number

    def drawing(self, legend: Legend) -> Drawing:
        rows = _without_size_line(self.rows, legend)
        if self.above and is_heading(self.above[-1], rows[0], legend):
            rows = without_row_numbers(rows, legend) or rows
        _refuse_damaged_rows(self.above + self.below, rows, legend)
        warn_if_flat(rows, legend)
        return drawing_of(rows, legend, titled=bool(self.above))


def blocks_of(lines: Sequence[Line], legend: Legend, many: bool) -> list[Block]:
    """Each board of a page. Without `many`, there must be just one."""
    blocks = list(_blocks(lines, legend, many))
    if len(blocks) > 1 and many:
        return _without_count_line(blocks, legend)
    if len(blocks) <= 1:
        return blocks
    rows = [row for block in blocks for row in block.rows]
    whole = Block(rows, [words for block in blocks for words in block.above], blocks[-1].below)
    size = _size_in(rows[0])
    sized = size is not None and size == shape_of(rows[1:], legend)
    spaced = all(len(block.rows) == 1 for block in blocks) and len(blocks) > 2
    only_size = size is not None and len(blocks) == 2 and len(blocks[0].rows) == 1
    titled = any(block.above for block in blocks[1:])
    if sized or only_size or legend.size == shape_of(rows, legend) or (spaced and not titled):
        return [whole]
    _refuse_damaged_rows(blocks[1].above, blocks[0].rows, legend)
    raise problem(
        blocks[0].rows[-1].number + 1,
        "this gap may separate two boards: give --many if it does, or else remove it",
    )


def _blocks(lines: Sequence[Line], legend: Legend, many: bool) -> Iterator[Block]:
    rows = [Row.of(line, legend) for line in lines]
    words = {row.number for row in rows if _is_title(row, legend)}
    # A line of only "#" belongs to the comment beside it.
    words |= {
        row.number
        for row in rows
        if row.text.strip() == "#" and words & {row.number - 1, row.number + 1}
    }
    rules = {row.number for row in rows if _RULE.fullmatch(row.text) and not row.is_empty}
    drawn = [row for row in rows if row.number not in words and not row.is_empty]
    kinds = kinds_of([row for row in drawn if row.number not in rules and not _size_in(row)])
    width = max((len(row.marks) for row in drawn), default=0)
    empty_is_dark = legend.leaves_dark_empty(kinds) and width > 1
    block, last = Block(), None
    for row in rows:
        if row.number in rules and _is_frame(row, legend):
            continue
        is_gap = row.is_empty and not (empty_is_dark and len(row.marks) == width)
        is_gap |= row.number in rules and bool(kinds & DARK) and "-" not in kinds
        is_size = many and not row.kinds <= legend.known and _size_in(row) is not None
        ends_block = is_gap or is_size or row.number in words
        if ends_block and not all(each.is_empty for each in block.rows):
            yield (last := block)
            block = Block()
        if row.number in words:
            block.rows.clear()
            block.above.append(row)
        elif not is_gap:
            block.rows.append(row)
    if not all(each.is_empty for each in block.rows):
        yield block
    elif last is not None:
        last.below = block.above


def _is_title(row: Row, legend: Legend) -> bool:
    return not row.kinds <= legend.known and not _size_in(row) and is_words(row.text, legend)


def _is_frame(rule: Row, legend: Legend) -> bool:
    """Whether a rule, such as `+--+--+` or Markdown's `|---|---|`, cannot be a row of dashes."""
    joints = set(_JOINTS.findall(rule.text)) - legend.known
    return bool(joints) or ("|" in rule.text and UNREADABLE in rule.kinds)


def _refuse_damaged_rows(skipped: Sequence[Row], rows: Sequence[Row], legend: Legend) -> None:
    """Skipping a row with a slip in it would give the answer to another board."""
    own, (_, width) = kinds_of(rows) - {EMPTY, UNREADABLE}, shape_of(rows, legend)
    for words in skipped:
        text, start = words.text.strip(), bare(words.text)[:width]
        if (text == "#" and width > 1) or (is_comment(text, legend) and text[0] not in own):
            continue
        is_next = len(words.marks) == width and words.number == rows[-1].number + 1
        if (
            is_mostly(text, own)
            or 2 * sum(map(words.marks.count, own)) > len(words.marks.strip())
            or (is_next and " " not in text)
            or (len(start) == width > 2 and set(start) <= own)
        ):
            refuse_remark_beside(Line(words.number, text), legend)
            raise problem(
                words.number,
                f"{quoted(text)} may be a title or a row with wrong marks: correct the row, or "
                "put // before the title",
            )


def _size_in(row: Row) -> tuple[int, int] | None:
    size = _SIZE.fullmatch(unquoted(row.text)) if len(row.text) < 10_000 else None
    return (int(size[1]), int(size[2] or size[1])) if size else None


def _without_size_line(rows: Sequence[Row], legend: Legend) -> Sequence[Row]:
    top, body = rows[0], rows[1:]
    if (size := _size_in(top)) is None or not body:
        return rows
    height, width = shape = shape_of(body, legend)
    fits_as_row = len(top.marks.strip()) == width
    if legend.size:
        return rows if len(rows) == legend.size[0] and fits_as_row else body
    if top.kinds <= legend.known and fits_as_row:
        if size != shape:
            return rows
        raise problem(top.number, "this may be the size or a row: give --size ROWSxCOLS")
    if size == shape:
        return body
    if top.kinds <= legend.known and len(top.marks.strip()) > 2:
        return rows  # a row of zeros and ones, of the wrong length
    raise problem(
        top.number,
        f"the size line says {size[0]} × {size[1]}, but the board below is {height} × {width}: "
        f"correct one, or give --size {height}x{width}"
        + (f" (if this line is a row: {STATES})" if fits_as_row else ""),
    )


def _without_count_line(blocks: list[Block], legend: Legend) -> list[Block]:
    """Contest files begin with the number of boards."""
    first, *others = blocks
    count = bare(first.rows[0].text)
    if len(first.rows) == 1 and count == str(len(others)):
        return others
    shape = shape_of(first.rows[1:], legend)
    if count == str(len(blocks)) and first.rows[1:] and shape[1] != len(first.rows[0].marks):
        first.rows.pop(0)
    return blocks
