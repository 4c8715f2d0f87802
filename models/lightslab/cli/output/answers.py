"""Answers as lines of standard output: plain lists, JSON or CSV."""

from __future__ import annotations

import csv
import io
import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from lightslab.cli.input.notation import Notation
from lightslab.formats.writing import spreadsheet_safe
from lightslab.puzzle import Puzzle
from lightslab.result import Limit, Result, Status
from lightslab.runtime.progress import clear_screen

if TYPE_CHECKING:
    from lightslab.formats.levels import Level, Pack

LinePieces = Iterable[str]  # of one line, without its ending


class Answer(NamedTuple):
    """What is printed of a result. A batch of small levels makes these without a `Result`."""

    status: Status
    presses: Collection[int] | None
    cost: int | None
    lower_bound: int
    witness: Collection[int] | None
    limit: Limit | None
    backend: str
    build_seconds: float
    solve_seconds: float
    details: Mapping[str, object] = {}  # further fields for JSON

    @classmethod
    def of(cls, result: Result, detailed: bool) -> Answer:
        details = {
            "cost": result.cost,
            "statistics": dict(result.statistics),
            "trace": result.trace,
            "method": result.method,
        }
        shared = (getattr(result, name) for name in cls._fields if name != "details")
        return cls._make([*shared, details if detailed else {}])


class OutputForm(ABC):
    """One form of output. `level` is the puzzle's place in a file, if it has one."""

    @abstractmethod
    def answer(
        self, answer: Answer, notation: Notation, level: Level | None
    ) -> LinePieces | None: ...

    @abstractmethod
    def failure(self, cause: str, level: Level) -> LinePieces:
        """What keeps the place of one bad board among many."""


class Plain(OutputForm):
    def __init__(self, several: bool) -> None:
        self._several = several

    def answer(self, answer: Answer, notation: Notation, level: Level | None) -> LinePieces | None:
        if answer.status is Status.UNKNOWN:
            return ["unknown"] if self._several else None
        return notation.pieces(answer.presses or (), "button")

    def failure(self, cause: str, level: Level) -> LinePieces:
        return ["error"]


class Json(OutputForm):
    def answer(self, answer: Answer, notation: Notation, level: Level | None) -> LinePieces:
        fields = {
            "status": answer.status,
            "count": None if answer.presses is None else len(answer.presses),
            "presses": notation.json_pieces(answer.presses, "button"),
            "lower_bound": answer.lower_bound,
            "witness": notation.json_pieces(answer.witness, "light"),
            "limit": answer.limit,
            "backend": answer.backend,
            "build_seconds": answer.build_seconds,
            "solve_seconds": answer.solve_seconds,
            **answer.details,
        }
        return json_line(fields | ({"line": level.line} if level else {}), notation)

    def failure(self, cause: str, level: Level) -> LinePieces:
        fields = {"status": "error", "count": None, "presses": None, "error": cause}
        return [json.dumps(fields | {"line": level.line})]


class Csv(OutputForm):
    """The user's own columns, then ours. Making one prints the header."""

    def __init__(self, pack: Pack | None, with_cost: bool) -> None:
        self._ours = ["status", "count", "presses", *(["cost"] if with_cost else [])]
        header = list(pack.header) if pack else []
        self._table = CsvRows(pack.delimiter, pack.needs_byte_order_mark) if pack else CsvRows()
        print_line(self._table.row(header + [_unused(name, header) for name in self._ours]))

    def answer(self, answer: Answer, notation: Notation, level: Level | None) -> LinePieces:
        values = [answer.status.value]
        if (presses := answer.presses) is not None:
            values += str(len(presses)), notation.text(presses, "button"), str(answer.cost)
        return self._row(level, values)

    def failure(self, cause: str, level: Level) -> LinePieces:
        return self._row(level, ["error"])

    def _row(self, level: Level | None, values: list[str]) -> LinePieces:
        ours = [*values, "", "", ""][: len(self._ours)]
        return self._table.row([*(level.fields if level else ()), *ours])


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


def _unused(name: str, header: list[str]) -> str:
    """`status`, or else `status_2`, `status_3` and so on."""
    taken = {each.strip().lower() for each in header}
    candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if each not in taken)
