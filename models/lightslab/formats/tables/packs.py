"""A table of levels, from any format: which of its columns mean something, and its `Pack`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.ledger import Suggestion, Unclear
from lightslab.formats.levels import SIZE_FIELD, WHOLE_FIELD, Level, Pack
from lightslab.formats.options import ROLES, ReadOptions
from lightslab.formats.source import File
from lightslab.formats.text.marks import Legend, amended
from lightslab.formats.text.one_liners import shows_board

MAX_COLUMNS = 1_000
MAX_TABLE_CELLS = 32_000_000
SAMPLE = 60  # lines or levels: enough to tell a file's layout by
BOARD_NAMES = ("board", "boards", "puzzle", "grid")
_TITLE_NAMES = ("name", "title", "level", "id")
_OUR_FIGURES = ("minimum", "count", "cost")  # --csv writes these, and they have no role
# These mean something only by --key, since `rows` may as well hold the board.
_SIDES = {"rows": "rows", "height": "rows", "columns": "columns", "width": "columns"}


class Record(NamedTuple):
    line: int
    fields: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(text.strip()) for text in self.fields)

    def at(self, position: int) -> str:
        return self.fields[position] if position < len(self.fields) else ""


class LevelTable(NamedTuple):
    header: list[str]  # empty if there is none
    records: list[Record]
    columns: list[int]  # those that may hold the boards
    delimiter: str = ","
    unit: str = "line"
    kind: str = "columns"  # or "keys"


def name_of(heading: str) -> str:
    return " ".join(heading.strip(" \t'\"").casefold().split())


def role_of(heading: str, options: ReadOptions) -> str:
    """Our word for a heading: the role that --key gives it, or else its name, if that is free."""
    name, keys = name_of(heading), options.keys or {}
    given = (role for role, own in keys.items() if name_of(own) == name)
    return next(given, "" if name in keys or name in _SIDES else name)


def check_table_size(width: int, height: int) -> None:
    if width > MAX_COLUMNS or width * height > MAX_TABLE_CELLS:
        raise TooLarge(f"a table may have {MAX_COLUMNS:,} columns and 32 million cells: split it")


def is_board(text: str, legend: Legend) -> bool:
    """Whether a field is a good board, under some number of states."""
    text = legend.tidied(text)
    return shows_board(text, legend) or shows_board(text, amended(legend, states=10))


def board_columns(
    header: list[str], sample: Sequence[Record], holds_board: Callable[[str], bool], legend: Legend
) -> list[int]:
    """The columns that may hold the boards: by the user's word, by name, or else by content."""
    options = legend.options
    boards = set(filter(holds_board, {text for record in sample for text in record.fields}))
    counts = Counter(at for each in sample for at, text in enumerate(each.fields) if text in boards)
    likely = sorted(at for at, count in counts.items() if 2 * count > len(sample))

    def named(*among: str) -> list[int]:
        found = (at for at, name in enumerate(header) if role_of(name, options) in among)
        return [at for at in found if at in counts or _is_meant(sample[0].at(at), legend)]

    if (wanted := options.start_column) is not None:
        found = [at for at, name in enumerate(header) if name_of(name) == name_of(wanted)]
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


def pack_of(table: LevelTable, legend: Legend, file: File) -> Pack:
    """The levels, from the columns that have a role. The ledger names the others."""
    options, records, column = file.options, table.records, _only_column(table)
    keys = options.keys or {}
    width = max(column + 1, len(table.header), *(len(record.fields) for record in records))
    check_table_size(width, len(records))
    for _, fields in records:
        fields += [""] * (width - len(fields))
    header = table.header + [f"column {at + 1}" for at in range(len(table.header), width)]
    names = [each or f"column {at + 1}" for at, each in enumerate(header)]
    roles = [role_of(name, options) if at != column else "start" for at, name in enumerate(names)]
    for role in (role for role in keys if role not in roles):
        raise InputError(f"there is no {role} {keys[role]!r}: use {', '.join(map(quoted, names))}")
    used = [column]

    def texts(role: str, fits: Callable[[str], object] = bool) -> list[str]:
        """The column with this role, unless it only shares the name and holds something else."""
        if role in roles:
            at = roles.index(role)
            found = [fields[at] for _, fields in records]
            found = [(text if fits is bool else legend.tidied(text)).strip() for text in found]
            if role in keys or any(map(fits, filter(None, found))):
                used.append(at)
                return found
        return [""] * len(records)

    starts = [legend.tidied(fields[column]) for _, fields in records]
    is_flat = not any(is_board(text, legend) for text in starts[:SAMPLE])

    def is_target(text: str) -> bool:
        is_like_start = is_flat and (legend.options.lit_cells or _is_meant(text, legend))
        return is_like_start or text.startswith("[") or is_board(text, legend)

    targets = texts("target", is_target)
    if any(targets) and not all(targets + starts):
        file.ledger.note(None, "Where a level's start or target is blank, it is all dark.")
    if options.start_column is None and role_of(names[column], options) == "target":
        starts, targets = targets, starts
    if keys.keys() & {"rows", "columns"}:
        sides = zip(texts("rows"), texts("columns"), strict=True)
        sizes = ["x".join(WHOLE_FIELD.sub(r"\1", side) for side in each if side) for each in sides]
    else:
        sizes = texts("size", SIZE_FIELD.fullmatch)
    states = texts("states", WHOLE_FIELD.fullmatch)
    has_own_sizes = keys.keys() & {"rows", "columns", "size"} and all(sizes)
    size = None if has_own_sizes else legend.size
    legend = amended(legend, size=size, elsewhere=frozenset("".join(starts + targets)))
    titles = texts(next((name for name in _TITLE_NAMES if name in roles), "name"))

    values = {at: next((f[at] for _, f in records if f[at].strip()), "") for at in range(width)}
    others = {names[at]: value for at, value in values.items() if value and at not in used}
    filled = [names[at] for at, value in values.items() if value or at in used]
    file.ledger.enter(table.kind, filled, *suggested_keys(others, legend))
    file.ledger.use(table.kind, [names[at] for at in used])
    facts = zip(starts, targets, sizes, states, (title or None for title in titles), strict=True)
    levels = [
        Level(line, fields, legend, *each, table.unit)
        for (line, fields), each in zip(records, facts, strict=True)
    ]
    delimiter = table.delimiter if table.delimiter in ";\t" else ","
    # Without the mark, Excel misreads whatever is not ASCII.
    needs_mark = file.encoding != "utf-8" and not file.text.isascii()
    return Pack(levels, header, True, delimiter, needs_mark)


def suggested_keys(unused: Mapping[str, str], legend: Legend) -> Iterator[Suggestion]:
    """The roles that some columns may have, judging by their names and a value of each."""
    known = (*ROLES[:4], *_OUR_FIGURES)
    own = {name: value for name, value in unused.items() if name_of(name) not in known}
    sides = {_SIDES[name_of(name)]: name for name in own if name_of(name) in _SIDES}
    likely = [sides] if sides else []
    for name, value in own.items():
        if is_board(value, legend):
            likely.append({"target": name})
        elif re.fullmatch("[2-9]", value) and name not in sides.values():
            likely.append({"states": name})
    given = dict(legend.options.keys or {})
    choices = likely[:3] or [{"name": name} for name in own][:1]
    yield Suggestion("if that is what it holds", keys=[given | each for each in choices])


def _only_column(table: LevelTable) -> int:
    if len(table.columns) == 1:
        return table.columns[0]
    names = list(map(name_of, table.header))
    unique = {at: name for at, name in enumerate(names) if name and names.count(name) == 1}
    choices = [unique.get(at, str(at + 1)) for at in table.columns]
    raise Unclear(
        f"{table.unit} {max(1, table.records[0].line - bool(names))}: the columns "
        f"{', '.join(map(quoted, choices))} may each hold the boards: call one of them board",
        Suggestion("for that one alone", column=choices[:4]),
        Suggestion("for both", keys={"start": choices[0], "target": choices[1]}),
    )
