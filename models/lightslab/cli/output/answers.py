"""Answers as lines of standard output: plain lists, JSON or CSV."""

from __future__ import annotations

import csv
import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from lightslab.cli.input.notation import Notation
from lightslab.errors import InputError
from lightslab.formats.writing import spreadsheet_safe
from lightslab.puzzle import Puzzle
from lightslab.result import Status
from lightslab.runtime.progress import clear_screen

if TYPE_CHECKING:
    from lightslab.formats.levels import Level, Pack

LinePieces = Iterable[str]  # of one line, without its ending


def output_form(as_json: bool, as_csv: bool) -> str:
    if as_json and as_csv:
        raise InputError("--json and --csv each choose the output: give one")
    return "json" if as_json else "csv" if as_csv else "text"


class AnswerLines:
    """The line for each answer of `lights solve`. `level` is its place in a file, if it has one.

    A table has the user's own columns, then ours. Making one prints its header.
    """

    def __init__(self, form: str, pack: Pack | None, with_cost: bool) -> None:
        self.form = form
        self._ours = ["status", "count", "presses", *(["cost"] if with_cost else [])]
        if form == "csv":
            header = list(pack.header) if pack else []
            self._table = CsvRows(pack.delimiter, pack.needs_byte_order_mark) if pack else CsvRows()
            print_line(self._table.row(header + [_unused(name, header) for name in self._ours]))

    def answer(self, level: Level | None, notation: Notation, **fields: Any) -> LinePieces:
        """The fields are those of a `Result`, which a batch of small levels does without."""
        status, presses = fields["status"], fields["presses"]
        count = None if presses is None else len(presses)
        if self.form == "json":
            cells = {name: notation.json_pieces(fields[name]) for name in ("presses", "witness")}
            place = {"line": level.line} if level else {}
            return json_line({"status": status, "count": count} | fields | cells | place, notation)
        if self.form == "csv":
            listed = None if presses is None else notation.text(presses)
            return self._row(level, status, count, listed, fields.get("cost", count))
        return ["unknown"] if status is Status.UNKNOWN else notation.pieces(presses or ())

    def failure(self, level: Level, cause: str) -> LinePieces:
        """What keeps the place of one bad board among many."""
        if self.form == "json":
            fields = {"status": "error", "count": None, "presses": None, "error": cause}
            return [json.dumps(fields | {"line": level.line})]
        return self._row(level, "error", None, None, None) if self.form == "csv" else ["error"]

    def _row(self, level: Level | None, *ours: object) -> LinePieces:
        return self._table.row([*(level.fields if level else ()), *ours[: len(self._ours)]])


class CsvRows:
    """Rows of CSV for standard output, which making one switches to UTF-8."""

    def __init__(self, delimiter: str = ",", byte_order_mark: bool = False) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
        if byte_order_mark:
            sys.stdout.write("\ufeff")
        self._record = io.StringIO()
        self._writer = csv.writer(self._record, delimiter=delimiter)

    def row(self, fields: Sequence[object]) -> LinePieces:
        """None is an empty field, and no text becomes a formula."""
        self._record.seek(0)
        self._record.truncate()
        self._writer.writerow(
            spreadsheet_safe(field) if isinstance(field, str) else field for field in fields
        )
        return [self._record.getvalue().removesuffix("\r\n")]


def is_classic(puzzle: Puzzle) -> bool:
    """Whether its JSON needs no fields for costs and rules."""
    return puzzle.is_plain and not puzzle.needs


def json_line(fields: Mapping[str, object], notation: Notation) -> Iterator[str]:
    """A value that is an iterator is JSON already. A graph's `nodes` are added if it names them."""
    if notation.names is not None:
        fields = {**fields, "nodes": notation.board.labels}
    separator = "{"
    for name, value in fields.items():
        yield f'{separator}"{name}": '
        yield from value if isinstance(value, Iterator) else [json.dumps(value)]
        separator = ", "
    yield "}"


def print_line(line: LinePieces) -> None:
    """Flushed, so that a reader gets each answer as it comes."""
    with clear_screen():
        sys.stdout.writelines(line)
        print(flush=True)


def print_lines(lines: Iterable[str]) -> None:
    print_line(["\n".join(lines)])


def table_lines(rows: dict[str, str]) -> list[str]:
    return [f"{name:<22}{value}" for name, value in rows.items()]


def _unused(name: str, header: list[str]) -> str:
    """`status`, or else `status_2`, `status_3` and so on."""
    taken = {each.strip().lower() for each in header}
    candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if each not in taken)
