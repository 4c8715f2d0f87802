"""Tables of levels: boards in one column, and the user's own columns beside it."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lightslab.errors import InputError
from lightslab.formats.inline import is_inline, parse_inline
from lightslab.formats.marks import Legend
from lightslab.formats.rows import is_comment, is_words, tidied
from lightslab.formats.source import MAX_TEXT_BYTES, Line, problem, quoted

MAX_COLUMNS = 1_000
_DELIMITERS = ",;\t| "
_BOARD_NAMES = ("board", "boards", "puzzle", "grid")
_RULE = re.compile(r"[-:|+ ]*--[-:|+ ]*")


class Record(NamedTuple):
    line: int
    fields: list[str]


@dataclass(frozen=True)
class Table:
    """The header and every record have the same number of fields."""

    header: list[str]
    records: list[Record]
    column: int
    delimiter: str


def find_table(
    lines: Sequence[Line], sample: Sequence[Line], legend: Legend, column: str | None
) -> Table | None:
    """The table that the lines hold, judging by the first few of them."""
    # The limit belongs to the process. Raising it harms no other reader.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    present = [each for each in _DELIMITERS if any(each in line.text for line in sample)]
    whole = {line.number for line in sample if _is_board(line.text, legend)}
    for delimiter in [*present, ","]:
        records = [each for each in _records(sample, delimiter) if len(each.fields) <= MAX_COLUMNS]
        # A board that fills its line has separators of its own.
        records = [
            Record(line, [lines[line - 1].text] if line in whole else fields)
            for line, fields in records
        ]
        if (layout := _layout(records, legend, column, delimiter in present)) is not None:
            return _table(lines, delimiter, *layout, legend)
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


def _is_board(text: str, legend: Legend) -> bool:
    text = tidied(text, legend)
    if len(text) < 3 or not is_inline(text, legend):
        return False
    try:
        parse_inline(Line(0, text), legend)
    except InputError as error:
        return "--on CHAR" in str(error) and "unknown mark" not in str(error)
    return True


def _layout(
    records: list[Record], legend: Legend, wanted: str | None, delimited: bool
) -> tuple[Record | None, int, int] | None:
    """The header if there is one, the first line of levels, and the column of boards."""
    boards = [
        (index, position)
        for index, record in enumerate(records)
        for position, text in enumerate(record.fields)
        if _is_board(text, legend)
    ]
    first = boards[0][0] if boards else len(records)
    header = _header(records[:first], records[first:], legend, wanted)
    body = [each for each in records if each.line > header.line] if header else records[first:]
    counts = Counter(position for _, position in boards)
    likely = sorted(position for position, count in counts.items() if 2 * count > len(body))
    names = [_name(text) for text in header.fields] if header else []
    named = [position for position, name in enumerate(names) if name in _BOARD_NAMES]
    beside = sum(sum(map(bool, map(str.strip, each.fields))) > 1 for each in body)
    if not body or (len(names) > 1 and not beside and not counts):
        return None
    if wanted is not None and _name(wanted) in names and (len(names) > 1 or not delimited):
        likely = [position for position, name in enumerate(names) if name == _name(wanted)]
    elif len(names) == 1 and named and not beside and counts:
        likely = named
    elif 2 * beside <= len(body):
        return None
    elif wanted is not None and likely:
        likely = [_numbered_column(wanted, header, max(len(each.fields) for each in body))]
    elif len(named) == 1 and (named[0] in counts or _holds_lines(body, named[0], legend)):
        likely = named
    if len(likely) > 1:
        choices = ", ".join(
            quoted(names[each])
            if each < len(names) and names.count(names[each]) == 1
            else str(each + 1)
            for each in likely
        )
        raise problem(
            (header or body[0]).line,
            f"the columns {choices} may each hold the boards: name one with --column",
        )
    return (header, body[0].line, likely[0]) if likely else None


def _holds_lines(body: list[Record], position: int, legend: Legend) -> bool:
    """Whether a column's first entry is meant as a board, though it cannot be read as one."""
    text = "".join(body[0].fields[position : position + 1])
    return len(text) > 8 and (bool(re.search("[/|]", text)) or set(text) <= legend.known)


def _header(
    above: list[Record], below: list[Record], legend: Legend, wanted: str | None
) -> Record | None:
    """The record that names the columns. Any before it is a title."""
    width = _filled(below[0]) if below else 1
    for names in ([_name(wanted)] if wanted else [], _BOARD_NAMES):
        for record in reversed(above):
            is_wide = _filled(record) >= min(2, width) and len(record.fields) >= width - 1
            if is_wide and any(_name(text) in names for text in record.fields):
                return record
    rows = [each for each in above if not is_comment(each.fields[0], legend) and _filled(each) > 1]
    fullest = max(map(_filled, rows), default=0)
    header = next((each for each in rows if _filled(each) >= min(width, fullest)), None)
    return header if header and is_words(" ".join(header.fields), legend) else None


def _filled(record: Record) -> int:
    return sum(bool(text.strip()) for text in record.fields)


def _name(text: str) -> str:
    return " ".join(text.strip(" \t'\"").casefold().split())


def _numbered_column(wanted: str, header: Record | None, width: int) -> int:
    if re.fullmatch("[0-9]{1,4}", wanted) and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    names = "".join(f"{quoted(name)}, " for name in header.fields if name) if header else ""
    raise InputError(f"there is no column {wanted!r}: use {names}or a number from 1 to {width}")


def _table(
    lines: Sequence[Line],
    delimiter: str,
    header: Record | None,
    first: int,
    column: int,
    legend: Legend,
) -> Table:
    names = header.fields if header else []
    if len(names) == 1:
        delimiter = ","
    end = Line(lines[-1].number + 1, "\0")  # an unclosed quote swallows this line
    *records, last = _records([*lines[first - 1 :], end], delimiter)
    if last.line != end.number:
        raise problem(last.line, 'a quote is never closed: add the other ", or remove this one')
    records = [each for each in records if _is_level(each, names, column, legend)]
    width = max(column + 1, len(names), *(len(each.fields) for each in records))
    if width > MAX_COLUMNS:
        raise InputError(f"a table may have {MAX_COLUMNS:,} columns, not {width:,}: drop some")
    for record in records:
        record.fields.extend([""] * (width - len(record.fields)))
    names = names + [f"column {each + 1}" for each in range(len(names), width)]
    return Table(names, records, column, delimiter)


def _is_level(record: Record, names: list[str], column: int, legend: Legend) -> bool:
    """Not the header again, a comment, or the rule under a Markdown header."""
    fields = record.fields
    is_rule = _filled(record) > 1 and all(_RULE.fullmatch(each) for each in fields if each.strip())
    is_remark = is_comment(fields[0], legend) and not is_inline(
        "".join(fields[column:][:1]), legend
    )
    return fields != names and not is_rule and not is_remark
