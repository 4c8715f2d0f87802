"""Find a table of levels in text: its delimiter, its header and its records."""

from __future__ import annotations

import csv
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from operator import methodcaller

from lightslab.errors import quoted
from lightslab.formats.ledger import Line, problem
from lightslab.formats.options import ReadOptions
from lightslab.formats.source import MAX_TEXT_BYTES, File
from lightslab.formats.tables.packs import (
    BOARD_NAMES,
    MAX_COLUMNS,
    LevelTable,
    Record,
    board_columns,
    check_table_size,
    name_of,
    role_of,
)
from lightslab.formats.text.marks import IGNORED, Legend, amended, bare
from lightslab.formats.text.one_liners import is_one_liner, shows_board, trimmed

_DELIMITERS = ",;\t|: "
_RULE = re.compile(r"(?=.*--)[-:|+ ]+")
_FIELD_LIMIT_LOCK = threading.Lock()


def find_table(file: File, sample: Sequence[Line], legend: Legend) -> LevelTable | None:
    """The table that a file holds, judging by a sample of its first lines."""
    # Digits count as states only where nothing else is a board: they may be dates.
    for trial in [legend, amended(legend, states=10)] if legend.states < 10 else [legend]:
        whole = _whole_boards(sample, trial)
        holds_board = cache(lambda text, trial=trial: shows_board(trial.tidied(text), trial))
        for delimiter in _DELIMITERS if len(whole) < len(sample) else ():
            unsplit = {line: [text] for line, text in whole.items() if delimiter in trimmed(text)}
            split = records_of(sample, delimiter)
            records = [Record(line, unsplit.get(line) or _few(fields)) for line, fields in split]
            if table := _table_in(records, holds_board, trial):
                return _completed(table._replace(delimiter=delimiter), file, trial)
    return None


def _few(fields: list[str]) -> list[str]:
    """A wide drawing repeats two marks, and a table this wide only needs to be recognised."""
    return fields[:MAX_COLUMNS] + list(dict.fromkeys(fields[MAX_COLUMNS:]))


def _whole_boards(sample: Sequence[Line], legend: Legend) -> dict[int, str]:
    """The lines that are boards by themselves, and have separators of their own."""
    if legend.options.lit_cells and any(re.search('[^\\W\\d]|"', line.text) for line in sample):
        return {}
    whole = {number: text for number, text in sample if shows_board(legend.tidied(text), legend, 1)}
    for above, line in pairwise(sample):
        # Under a Markdown header, `|---|---|` is no dark board.
        has_header = above.number not in whole and above.text.count("|") == line.text.count("|") > 0
        if has_header and _RULE.fullmatch(line.text):
            whole.pop(line.number, None)
    return whole


def records_of(lines: Sequence[Line], delimiter: str) -> list[Record]:
    """The records that are not empty."""
    texts = (f"{text.strip() if delimiter == ' ' else text}\n" for _, text in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    records, begin = [], 0
    with _FIELD_LIMIT_LOCK:  # a board may be longer than the limit, which is the whole process's
        limit = csv.field_size_limit(MAX_TEXT_BYTES)
        try:
            for fields in reader:
                if any(map(str.strip, fields)):
                    records.append(Record(lines[begin].number, fields))
                begin = reader.line_num
        finally:
            csv.field_size_limit(limit)
    return records


def _table_in(
    records: list[Record], holds_board: Callable[[str], bool], legend: Legend
) -> LevelTable | None:
    """A table whose records begin with its header, if it has one."""
    with_boards = (at for at, each in enumerate(records) if any(map(holds_board, each.fields)))
    first = next(with_boards, len(records))
    width = records[first].filled if first < len(records) else 2
    above = [each for each in records[:first] if not _is_remark(each, legend)]
    header = _header(above, width, legend)
    names = header.fields if header else []
    if header:
        body = [each for each in records if each.line > header.line]
    else:  # the first levels may be bad ones, and are no title
        body = [each for each in above if each.filled >= width > 1] + records[first:]
    body = [each for each in body if _is_level(each, names, legend)]
    # A header and its levels split alike, unlike a title and the drawing below it.
    split = sum((len(each.fields) if names else each.filled) > 1 for each in body)
    if not body or (2 * split > len(body)) != (len(names) != 1):
        return None
    # `01,10/11` is more likely a slip than the table of a single level.
    is_lone = len(body) == 1 and len(names) != len(body[0].fields)
    has_only_marks = set(bare("".join(body[0].fields))) <= legend.known
    has_only_marks &= IGNORED not in body[0].fields  # which is more likely the user's remark
    if is_lone and has_only_marks and not _names_boards(names, legend.options):
        return None
    columns = board_columns(names, body, holds_board, legend)
    return LevelTable(names, [header, *body] if header else body, columns) if columns else None


def _names_boards(names: list[str], options: ReadOptions) -> bool:
    wanted = name_of(options.start_column or "start")
    roles = (*BOARD_NAMES, "start", "target")
    return any(name_of(name) == wanted or role_of(name, options) in roles for name in names)


def _header(above: list[Record], width: int, legend: Legend) -> Record | None:
    """The record that names the columns. Any before it is a title."""
    for record in reversed(above):
        is_wide = record.filled >= min(2, width) and len(record.fields) >= width - 1
        if is_wide and _names_boards(record.fields, legend.options):
            return record
    if legend.options.header:
        return above[0] if above else None
    worded = [
        each
        for each in above
        if each.filled > 1
        and legend.is_words(" ".join(each.fields))
        and not any(text.strip().isdigit() for text in each.fields)
    ]
    fullest = min(width, max((each.filled for each in worded), default=0))
    return next((each for each in worded if each.filled >= fullest), None)


def _completed(start: LevelTable, file: File, legend: Legend) -> LevelTable:
    """The whole table, from that of the first few lines."""
    top, header, options = start.records[0].line, start.header, file.options
    _check_size(file.text, start.delimiter)
    lines = file.lines()
    end = Line(lines[-1].number + 1, "\0")  # an unclosed quote swallows this line
    records = records_of([*lines[top - 1 :], end], start.delimiter)
    if records[-1].line != end.number:
        raise problem(records[-1].line, 'a quote is never closed: add the other ", or remove it')
    levels, used = [], set(range(top, end.number))
    for record, following in pairwise(records):
        if following.line - record.line > 1:
            _refuse_swallowed(lines[record.line - 1 : following.line - 1], start, legend)
        if _is_level(record, header, legend):
            levels.append(record)
        elif _is_remark(record, legend):
            used -= set(range(record.line, following.line))
    file.ledger.use_lines(used)
    if header and not options.header and not _names_boards(header, options):
        file.ledger.note(top, f"{quoted(lines[top - 1].text)} is read as the header.")
    return start._replace(records=levels)


def _check_size(text: str, delimiter: str) -> None:
    """By the delimiters outside quotes, which is far quicker than splitting the records."""
    text = re.sub(r'"[^"]*+"', "", text)
    text = re.sub("  +", " ", text) if delimiter == " " else text
    counts = list(filter(None, map(methodcaller("count", delimiter), text.splitlines())))
    check_table_size(max(counts, default=0) + 1, len(counts))


def _refuse_swallowed(lines: Sequence[Line], table: LevelTable, legend: Legend) -> None:
    """Two stray quotes make one record of all the levels between them."""
    split = (Record(number, text.split(table.delimiter)) for number, text in lines)
    boards = [each.line for each in split if shows_board(each.at(table.columns[0]), legend)]
    if len(boards) > 1:
        raise problem(
            lines[0].number,
            f'a quote here runs on over the level in line {boards[1]}: close it, or remove the "',
        )


def _is_level(record: Record, header: list[str], legend: Legend) -> bool:
    """Not the header again, a comment, or the rule under a Markdown header."""
    if record.fields[0].isalnum():  # most records, and quick
        return record.fields != header
    is_rule = all(map(_RULE.fullmatch, filter(str.strip, record.fields))) and record.filled > 1
    is_rule = is_rule and not any(shows_board(each, legend) for each in record.fields)  # `--|--`
    return record.fields != header and not is_rule and not _is_remark(record, legend)


def _is_remark(record: Record, legend: Legend) -> bool:
    """A level may be called `#12`, so a record with a board in it is no comment."""
    is_marked = legend.is_comment(" ".join(record.fields))
    return is_marked and not any(is_one_liner(each, legend) for each in record.fields)
