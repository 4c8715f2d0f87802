"""A table of levels, from any format: which of its columns mean something, and its `Pack`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.levels import Level, Pack
from lightslab.formats.source import File, note
from lightslab.formats.text.marks import Legend, amended
from lightslab.formats.text.one_liners import shows_board
from lightslab.formats.text.splitting import tidied

MAX_COLUMNS = 1_000
MAX_TABLE_CELLS = 32_000_000
SAMPLE = 60  # lines or levels: enough to tell a file's layout by
BOARD_NAMES = ("board", "boards", "puzzle", "grid")
WHOLE_FIELD = re.compile(r"([1-9][0-9]{0,8})(?:[.,]0*)?(?:[eE]\+?0+)?")  # spreadsheets write 3.0
SIZE_FIELD = re.compile(rf"\[?{WHOLE_FIELD.pattern}(?: ?[x×X*,] ?([1-9][0-9]{{0,8}}))?\]?")
_TITLE_NAMES = ("name", "title", "level", "id")
_FLAG_NAMES = ("wrap", "neighbourhood", "missing", "broken", "ignore", "costs")


class Record(NamedTuple):
    line: int
    fields: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(text.strip()) for text in self.fields)

    def at(self, position: int) -> str:
        return self.fields[position] if position < len(self.fields) else ""


class Table(NamedTuple):
    header: list[str]  # empty if there is none
    records: list[Record]
    columns: list[int]  # those that may hold the boards
    delimiter: str = ","
    unit: str = "line"


def name_of(heading: str) -> str:
    return " ".join(heading.strip(" \t'\"").casefold().split())


def check_table_size(width: int, height: int) -> None:
    if width > MAX_COLUMNS or width * height > MAX_TABLE_CELLS:
        raise TooLarge(f"a table may have {MAX_COLUMNS:,} columns and 32 million cells: split it")


def is_board(text: str, legend: Legend) -> bool:
    """Whether a field is a good board, under some number of states."""
    text = tidied(text, legend)
    return shows_board(text, legend) or shows_board(text, amended(legend, states=10))


def board_columns(
    header: list[str],
    sample: Sequence[Record],
    wanted: str | None,
    holds_board: Callable[[str], bool],
    legend: Legend,
) -> list[int]:
    """The columns that may hold the boards: by the user's word, by name, or else by content."""
    names = list(map(name_of, header))
    boards = set(filter(holds_board, {text for record in sample for text in record.fields}))
    counts = Counter(at for each in sample for at, text in enumerate(each.fields) if text in boards)
    likely = sorted(at for at, count in counts.items() if 2 * count > len(sample))

    def named(*among: str) -> list[int]:
        found = (at for at, name in enumerate(names) if name in among)
        return [at for at in found if at in counts or _is_meant(sample[0].at(at), legend)]

    if wanted is not None:
        found = [at for at, name in enumerate(names) if name == name_of(wanted)]
        return found or ([_numbered_column(wanted, header, sample)] if likely else [])
    targets = named("target")
    others = [at for at in likely if at not in targets]
    starts = [at for at in named("start") if targets and (at in counts or not others)]
    return named(*BOARD_NAMES) or starts or others or named("start") or targets


def _is_meant(text: str, legend: Legend) -> bool:
    """Whether a field is meant as a board, right or wrong."""
    return len(text) > 3 and (bool(re.search("[/|]", text)) or set(text) <= legend.known)


def _numbered_column(wanted: str, header: list[str], sample: Sequence[Record]) -> int:
    width = max(len(record.fields) for record in sample)
    if re.fullmatch("[0-9]{1,4}", wanted) and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    names = "".join(f"{quoted(name)}, " for name in header if name)
    raise InputError(f"there is no column {wanted!r}: use {names}or a number from 1 to {width}")


def pack_of(table: Table, legend: Legend, file: File) -> Pack:
    """Columns named target, size and states mean that. All others are the user's own."""
    names, records = list(map(name_of, table.header)), table.records
    column, wanted = _only_column(table, names), file.options.column
    width = max(column + 1, len(names), *(len(record.fields) for record in records))
    check_table_size(width, len(records))
    header = table.header + [f"column {at + 1}" for at in range(len(names), width)]
    usual = len(names) or min(len(record.fields) for record in records[:SAMPLE])
    for line, fields in records:
        if len(fields) > usual and any(fields[usual:]):
            legend.note(line, "this level has more fields than the table: they are only copied.")
        fields += [""] * (width - len(fields))

    def texts(name: str, fits: Callable[[str], object]) -> list[str]:
        """The column of this name, unless it plainly holds something else."""
        if name in names and (at := names.index(name)) != column:
            found = [tidied(fields[at], legend).strip() for _, fields in records]
            if any(map(fits, filter(None, found))):
                return found
            note(f"The column {quoted(header[at])} holds no {name}, so it is only copied.")
        return [""] * len(records)

    starts = [tidied(fields[column], legend) for _, fields in records]
    is_flat = not any(is_board(text, legend) for text in starts[:SAMPLE])

    def is_target(text: str) -> bool:
        is_like_start = is_flat and (legend.lit_cells or _is_meant(text, legend))
        return is_like_start or text.startswith("[") or is_board(text, legend)

    targets = texts("target", is_target)
    if any(targets) and not all(targets + starts):
        note("Where a level's start or target is blank, it is all dark.")
    if wanted is None and names[column : column + 1] == ["target"]:
        starts, targets = targets, starts
    _note_passed_over(table._replace(header=header), column, legend, wanted)
    legend = amended(legend, elsewhere=frozenset("".join(starts + targets)))
    title = next((names.index(name) for name in _TITLE_NAMES if name in names), None)
    titles = [None if title is None else fields[title].strip() or None for _, fields in records]
    sizes, states = texts("size", SIZE_FIELD.fullmatch), texts("states", WHOLE_FIELD.fullmatch)
    facts = zip(starts, targets, sizes, states, titles, strict=True)
    levels = [
        Level(line, fields, legend, *each, table.unit)
        for (line, fields), each in zip(records, facts, strict=True)
    ]
    # Without the mark, Excel misreads whatever is not ASCII.
    is_marked = file.encoding != "utf-8" and not file.text.isascii()
    return Pack(
        levels, header, True, table.delimiter if table.delimiter in ";\t" else ",", is_marked
    )


def _note_passed_over(table: Table, column: int, legend: Legend, wanted: str | None) -> None:
    """Name the columns that seem meant for us. Beside `--column`, other boards are expected."""
    names = list(map(name_of, table.header))
    for at, name in enumerate(names):
        first = next((fields[at] for _, fields in table.records if fields[at].strip()), None)
        if at == column or first is None:
            continue
        copied = f"The column {quoted(table.header[at])} is only copied"
        if name in ("target", "size", "states"):
            if names.index(name) != at:
                note(f"{copied}, as an earlier one has that name.")
        elif name in _FLAG_NAMES:
            note(f"{copied}. Only --{name} sets that, for all levels.")
        elif wanted is None and shows_board(first, legend):
            note(f"{copied}, though it holds boards. Call a target 'target'.")


def _only_column(table: Table, names: list[str]) -> int:
    if len(table.columns) == 1:
        return table.columns[0]
    unique = {names.index(name): quoted(name) for name in names if names.count(name) == 1}
    choices = ", ".join(unique.get(at, str(at + 1)) for at in table.columns)
    raise InputError(
        f"{table.unit} {max(1, table.records[0].line - bool(names))}: the columns {choices} may "
        "each hold the boards: name one with --column, or call two of them start and target"
    )
