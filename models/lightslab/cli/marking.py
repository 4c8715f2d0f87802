"""Mark a class: many files of answers against the same cases, each of which is solved once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lightslab.cli.exits import Exit
from lightslab.cli.input.notation import Notation
from lightslab.cli.input.submissions import parse_answer, read_lines_of
from lightslab.cli.output.answers import CsvRows, json_line, print_line
from lightslab.cli.output.verdicts import verdict_fields, verdict_lines
from lightslab.draw.scene import counted
from lightslab.errors import InputError
from lightslab.result import Result
from lightslab.runtime.progress import note
from lightslab.solving.judging import Judgement, judge

COLUMNS = ("submission", "case", "verdict", "count", "excess")


class Case(NamedTuple):
    best: Result
    notation: Notation


@dataclass(frozen=True)
class Mark:
    """One answer's verdict. A malformed one has a `fault` in place of a judgement."""

    submission: str
    case: int  # from 1, which is also the line of its answer
    notation: Notation
    judgement: Judgement | None = None
    fault: str = ""

    @property
    def verdict(self) -> str:
        if self.judgement is None:
            return "malformed"
        return "valid" if self.judgement.valid else "wrong"


def mark_class(
    cases: Sequence[Case], submissions: Sequence[str], encoding: str | None, output: str
) -> Exit:
    """Print the marks as "csv", "json" or "text". No submission can stop the rest."""
    table = CsvRows() if output == "csv" else None
    with_cost = any(case.best.puzzle.costs for case in cases)
    if table:
        print_line(table.row([*COLUMNS, *(["cost"] if with_cost else [])]))
    worst = Exit.DONE
    for submission in submissions:
        lines, status = _answers_in(submission, len(cases), encoding)
        marks = list(_marks(submission, cases, lines))
        all_valid = all(mark.verdict == "valid" for mark in marks)
        worst = max(worst, status, Exit.DONE if all_valid else Exit.NO)
        if table:
            printed = [table.row(_row(mark, with_cost)) for mark in marks]
        elif output == "json":
            printed = [json_line(_fields(mark), mark.notation) for mark in marks]
        else:
            printed = [[line] for line in _summary(submission, marks)]
        for line in printed:
            print_line(line)
    return worst


def _answers_in(
    submission: str, case_count: int, encoding: str | None
) -> tuple[list[str] | None, Exit]:
    """The lines are None if the file cannot be read."""
    try:
        lines = read_lines_of(submission, encoding)
    except (InputError, OSError) as error:
        note(f"error: {error}")
        return None, Exit.BAD_INPUT
    if len(lines) <= case_count:
        return lines, Exit.DONE
    note(
        f"{submission}: it has {len(lines):,} lines for {counted(case_count, 'case', 'cases')}, so "
        f"all from line {case_count + 1:,} on is unmarked: see that line N answers case N"
    )
    return lines, Exit.NO


def _marks(submission: str, cases: Sequence[Case], lines: list[str] | None) -> Iterator[Mark]:
    for number, (best, notation) in enumerate(cases, 1):
        try:
            if lines is None:
                raise InputError("the file cannot be read")
            if number > len(lines):
                raise InputError("the file has no line for this case")
            presses, says_solvable = parse_answer(notation, [lines[number - 1]])
        except InputError as error:
            yield Mark(submission, number, notation, fault=str(error))
        else:
            judgement = judge(best.puzzle, presses, best=best, says_solvable=says_solvable)
            yield Mark(submission, number, notation, judgement)


def _row(mark: Mark, with_cost: bool) -> list[object]:
    judged = mark.judgement
    count, excess, cost = (judged.count, judged.excess, judged.cost) if judged else (None,) * 3
    return [mark.submission, mark.case, mark.verdict, count, excess, *([cost] if with_cost else [])]


def _fields(mark: Mark) -> dict[str, object]:
    fields: dict[str, object] = dict(zip(COLUMNS, _row(mark, with_cost=False), strict=True))
    if mark.judgement is None:
        return fields | {"valid": False, "error": mark.fault}
    return fields | verdict_fields(mark.judgement, mark.notation)


def _summary(submission: str, marks: list[Mark]) -> Iterator[str]:
    """The totals, and a line for each answer that is not both valid and minimal."""
    tally = Counter(mark.verdict for mark in marks)
    faults = [
        f"{tally[verdict]:,} {verdict}" for verdict in ("wrong", "malformed") if tally[verdict]
    ]
    yield ", ".join([f"{submission}: {tally['valid']:,} of {len(marks):,} valid", *faults])
    for mark in marks:
        if mark.judgement is None:
            yield f"  case {mark.case}: malformed: {mark.fault}"
        elif not mark.judgement.valid or mark.judgement.excess:
            yield f"  case {mark.case}: {next(verdict_lines(mark.judgement, mark.notation))}"
