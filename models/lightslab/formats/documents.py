"""Recognise a file's form by its content, and list its boards."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from lightslab.errors import InputError
from lightslab.formats import arrays, nested
from lightslab.formats.drawings import drawing_of, kinds_of
from lightslab.formats.inline import is_inline, parse_inline
from lightslab.formats.marks import Drawing, Legend
from lightslab.formats.pages import blocks_of
from lightslab.formats.rows import Row, bare, is_comment, is_words, refuse_remark_beside, tidied
from lightslab.formats.source import Line, Source, opened, problem, quoted, read_text
from lightslab.formats.tables import Table, find_table
from lightslab.puzzle import Puzzle

_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 200_000


@dataclass(frozen=True, slots=True)
class Entry:
    """One board of a file. It is parsed on demand, so that a bad one spoils no other."""

    line: int  # in an array, the board's number
    parse: Callable[[], Drawing | Puzzle]
    fields: Sequence[str]  # what a table of answers repeats of it


@dataclass(frozen=True)
class Document:
    """A file's boards, and how to write a table of their answers for the same spreadsheet."""

    entries: list[Entry]
    header: Sequence[str] = ("line",)
    is_table: bool = False
    delimiter: str = ","
    needs_byte_order_mark: bool = False


def read_document(source: Source, legend: Legend, many: bool, column: str | None) -> Document:
    with opened(source) as stream:
        head = stream.read(8)
        if head.startswith(arrays.NPY):
            return _of_drawings(arrays.read_npy(stream, head, legend))
        if head == arrays.PNG:
            return _of_drawings([arrays.read_png(stream, head, legend)])
        lines, encoding = read_text(stream, head)
    if table := find_table(lines, _sample(lines), legend, column):
        # Without the mark, Excel misreads whatever is not ASCII.
        marked = encoding != "utf-8" and not all(line.text.isascii() for line in lines)
        document = _of_table(table, legend, marked)
    else:
        lines = [Line(number, tidied(text, legend)) for number, text in lines]
        document = _of_text(lines, legend, many)
    if not document.entries:
        raise _no_board(lines, legend)
    return document


def _entry(line: int, parse: Callable[[], Drawing]) -> Entry:
    return Entry(line, parse, [str(line)])


def _of_drawings(drawings: list[Drawing]) -> Document:
    numbered = enumerate(drawings, 1)
    return Document([_entry(number, partial(Drawing, *each)) for number, each in numbered])


def _of_table(table: Table, legend: Legend, marked: bool) -> Document:
    boards = [Line(line, tidied(fields[table.column], legend)) for line, fields in table.records]
    entries = _inline(boards, [record.fields for record in table.records], legend)
    delimiter = table.delimiter if table.delimiter in ";\t" else ","
    return Document(entries, table.header, True, delimiter, marked)


def _sample(lines: Iterable[Line]) -> list[Line]:
    """Enough of the first lines to tell the form by."""
    sample, size = [], 0
    for line in islice((line for line in lines if line.text.strip()), _SAMPLE_LINES):
        sample.append(line)
        size += len(line.text)
        if size > _SAMPLE_CHARACTERS and len(sample) > 2:
            break
    return sample


def _of_text(lines: list[Line], legend: Legend, many: bool) -> Document:
    def is_content(line: Line) -> bool:
        if nested.opens_list(line.text, legend):
            return True
        return bool(bare(line.text)) and (
            not is_words(line.text, legend) or is_inline(line.text, legend)
        )

    sample = _sample(filter(is_content, lines))
    if not sample:
        return Document([])
    inline = [is_inline(line.text, legend) for line in sample]
    content = lines[sample[0].number - 1 :]
    if nested.opens_list(sample[0].text, legend) and not inline[0]:
        last = next(line for line in reversed(lines) if is_content(line) or "]" in line.text)
        if not is_inline(last.text, legend):
            return _of_lists(content, legend)
    if 2 * sum(inline) >= len(inline):
        boards = [line for line in content if bare(line.text) and not is_comment(line.text, legend)]
        fields = [(str(number), text.strip()) for number, text in boards]
        return Document(_inline(boards, fields, legend), ("line", "board"))
    blocks = blocks_of(lines, legend, many)
    legend = replace(legend, elsewhere=kinds_of([row for each in blocks for row in each.rows]))
    return Document([_entry(block.line, partial(block.drawing, legend)) for block in blocks])


def _of_lists(lines: list[Line], legend: Legend) -> Document:
    boards = [[Row.of(row, legend) for row in rows] for rows in nested.boards_in(lines, legend)]
    return Document([_entry(rows[0].number, partial(drawing_of, rows, legend)) for rows in boards])


def _inline(boards: list[Line], fields: Sequence[Sequence[str]], legend: Legend) -> list[Entry]:
    marks = frozenset(mark for line in boards for mark in set(line.text))
    legend = replace(legend, elsewhere=marks)
    return [
        Entry(line.number, partial(parse_inline, line, legend), own)
        for line, own in zip(boards, fields, strict=True)
    ]


def _no_board(lines: list[Line], legend: Legend) -> InputError:
    fix = "write a row a line, such as 01101"
    for line in _sample(lines):
        refuse_remark_beside(line, legend)
    for number, text in lines:
        if text.strip():
            return problem(
                number,
                f"found no board, only text such as {quoted(text.strip())}: {fix}, or name the "
                "lit mark with --on CHAR",
            )
    return InputError(f"the file is empty: {fix}")
