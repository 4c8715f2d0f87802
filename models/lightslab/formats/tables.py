"""Tables of levels: boards in one column, and the user's own columns beside it."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from lightslab.errors import InputError, TooLarge
from lightslab.formats.inline import is_inline, parse_inline, trimmed
from lightslab.formats.marks import Drawing, Legend
from lightslab.formats.rows import bare, is_comment, is_words, tidied
from lightslab.formats.source import MAX_TEXT_BYTES, Line, Record, problem, quoted

MAX_COLUMNS = 1_000
_DELIMITERS = ",;\t|: "
_BOARD_NAMES = ("board", "boards", "puzzle", "grid")
_RULE = re.compile(r"(?=.*--)[-:|+ ]+")


@dataclass(frozen=True)
class Table:
    header: list[str]  # empty if there is none
    records: list[Record]
    column: int
    delimiter: str


def find_table(
    lines: Sequence[Line], sample: Sequence[Line], legend: Legend, column: str | None
) -> Table | None:
    """The table that the lines hold, judging by the first few of them."""
    # The limit belongs to the process. Raising it harms no other reader.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    # A board that fills its line has separators of its own.
    whole = {number: text for number, text in sample if _parse(text, legend) is not None}
    for above, line in pairwise(sample):
        # Under a Markdown header, `|---|---|` is no dark board.
        has_header = above.number not in whole and above.text.count("|") == line.text.count("|") > 0
        if has_header and _RULE.fullmatch(line.text):
            whole.pop(line.number, None)
    for delimiter in _DELIMITERS if len(whole) < len(sample) else ():
        records = [
            Record(line, [whole[line]] if delimiter in trimmed(whole.get(line, "")) else fields)
            for line, fields in _records(sample, delimiter)
            if len(fields) <= MAX_COLUMNS
        ]
        if table := _table_in(records, delimiter, legend, column):
            return _completed(table, lines, legend)
    if column is not None:
        raise InputError(f"there is no table with a column {column!r}: leave out --column")
    return None


def _records(lines: Sequence[Line], delimiter: str) -> Iterator[Record]:
    texts = (f"{text.strip() if delimiter == ' ' else text}\n" for _, text in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    begin = 0
    for fields in reader:
        if any(map(str.strip, fields)):
            yield Record(lines[begin].number, fields)
        begin = reader.line_num


def _parse(text: str, legend: Legend) -> object:
    """The board in a text, if it is one under some choice of the lit mark."""
    if len(text) < 3 or not is_inline(text := tidied(text, legend), legend):
        return None
    for on in (legend.on, *bare(text).strip(legend.hole)[:1]):
        try:
            return parse_inline(Line(0, text), replace(legend, on=on))
        except InputError:
            continue
    return None


def _is_board(text: str, legend: Legend) -> bool:
    """A single column does not count: that is what a wrong split leaves of `0 1/1 0`."""
    found = _parse(text, legend)
    return found.lit.shape[1] > 1 if isinstance(found, Drawing) else found is not None


def _table_in(
    records: list[Record], delimiter: str, legend: Legend, wanted: str | None
) -> Table | None:
    boards = [
        (index, position)
        for index, record in enumerate(records)
        for position, text in enumerate(record.fields)
        if _is_board(text, legend)
    ]
    first = boards[0][0] if boards else len(records)
    width = records[first].filled if boards else 2
    above = [each for each in records[:first] if not _is_remark(each, legend)]
    header = _header(above, width, legend, wanted)
    names = header.fields if header else []
    if header:
        body = [each for each in records if each.line > header.line]
    else:  # the first levels may be bad ones, and are no title
        body = [each for each in above if each.filled >= width > 1] + records[first:]
    body = [each for each in body if _is_level(each, names, legend)]
    counts = Counter(position for _, position in boards)
    column = _column(header, body, counts, legend, wanted) if body else None
    return None if column is None else Table(names, body, column, delimiter)


def _header(above: list[Record], width: int, legend: Legend, wanted: str | None) -> Record | None:
    """The record that names the columns. Any before it is a title."""
    for names in ([_name(wanted)] if wanted else [], _BOARD_NAMES):
        for record in reversed(above):
            is_wide = record.filled >= min(2, width) and len(record.fields) >= width - 1
            if is_wide and any(_name(text) in names for text in record.fields):
                return record
    worded = [
        each
        for each in above
        if each.filled > 1
        and is_words(" ".join(each.fields), legend)
        and not any(text.strip().isdigit() for text in each.fields)
    ]
    fullest = min(width, max((each.filled for each in worded), default=0))
    return next((each for each in worded if each.filled >= fullest), None)


def _column(
    header: Record | None,
    body: list[Record],
    counts: Counter[int],
    legend: Legend,
    wanted: str | None,
) -> int | None:
    """Which column holds the boards, given how many each has; None if this is no table."""
    names = [_name(text) for text in header.fields] if header else []
    # A header and its levels split alike, unlike a title and the drawing below it.
    split = sum((len(each.fields) if names else each.filled) > 1 for each in body)
    alike = (2 * split > len(body)) == (len(names) != 1)
    named = [
        position
        for position, name in enumerate(names)
        if name in ([_name(wanted)] if wanted else _BOARD_NAMES)
        and (wanted or position in counts or _is_meant_as_board(body[0].at(position), legend))
    ]
    likely = named or sorted(each for each, count in counts.items() if 2 * count > len(body))
    # `01,10/11` is more likely a slip than the table of a single level.
    is_slip = len(body) == 1 and not named and len(names) != len(body[0].fields)
    is_slip &= set(bare("".join(body[0].fields))) <= legend.known
    if not alike or not likely or is_slip:
        return None
    if wanted is not None and not named:
        return _numbered_column(wanted, header, max(len(each.fields) for each in body))
    if len(likely) > 1:
        unique = {names.index(name): quoted(name) for name in names if names.count(name) == 1}
        choices = ", ".join(unique.get(each, str(each + 1)) for each in likely)
        raise problem(
            (header or body[0]).line,
            f"the columns {choices} may each hold the boards: name one with --column",
        )
    return likely[0]


def _is_meant_as_board(text: str, legend: Legend) -> bool:
    return len(text) > 3 and (bool(re.search("[/|]", text)) or set(text) <= legend.known)


def _name(text: str) -> str:
    return " ".join(text.strip(" \t'\"").casefold().split())


def _numbered_column(wanted: str, header: Record | None, width: int) -> int:
    if re.fullmatch("[0-9]{1,4}", wanted) and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    names = "".join(f"{quoted(name)}, " for name in header.fields if name) if header else ""
    raise InputError(f"there is no column {wanted!r}: use {names}or a number from 1 to {width}")


def _completed(start: Table, lines: Sequence[Line], legend: Legend) -> Table:
    """The whole table, with as many fields in each record as in the header."""
    end = Line(lines[-1].number + 1, "\0")  # an unclosed quote swallows this line
    *records, last = _records([*lines[start.records[0].line - 1 :], end], start.delimiter)
    if last.line != end.number:
        raise problem(last.line, 'a quote is never closed: add the other ", or remove this one')
    records = [each for each in records if _is_level(each, start.header, legend)]
    width = max(start.column + 1, len(start.header), *(len(each.fields) for each in records))
    if width > MAX_COLUMNS or width * len(records) > MAX_TEXT_BYTES // 8:
        raise TooLarge(f"a table may have {MAX_COLUMNS:,} columns and 32 million cells: split it")
    for record in records:
        record.fields.extend([""] * (width - len(record.fields)))
    added = [f"column {each + 1}" for each in range(len(start.header), width)]
    return replace(start, header=start.header + added, records=records)


def _is_level(record: Record, header: list[str], legend: Legend) -> bool:
    """Not the header again, a comment, or the rule under a Markdown header."""
    cells = [text for text in record.fields if text.strip()]
    is_rule = len(cells) > 1 and all(_RULE.fullmatch(text) for text in cells)
    return record.fields != header and not is_rule and not _is_remark(record, legend)


def _is_remark(record: Record, legend: Legend) -> bool:
    """A level may be called `#12`, so a record with a board in it is no comment."""
    text = " ".join(record.fields)
    return is_comment(text, legend) and not any(is_inline(each, legend) for each in record.fields)
