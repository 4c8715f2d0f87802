"""Mark a class: many files of answers against the same cases, each of which is solved once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from lightslab.cli.exits import Exit
from lightslab.cli.input.notation import Notation
from lightslab.cli.input.submissions import parse_answer, read_lines_of
from lightslab.cli.output.answers import CsvRows, json_line, print_line, print_lines
from lightslab.cli.output.verdicts import verdict_fields, verdict_lines
from lightslab.draw.scene import counted
from lightslab.errors import InputError
from lightslab.result import Result
from lightslab.runtime.progress import note
from lightslab.solving.judging import judge

COLUMNS = ("submission", "case", "verdict", "count", "excess")

Case = tuple[Result, Notation]  # the best answer that is known, and how its board is written


def mark_class(
    cases: Sequence[Case], submissions: Sequence[str], encoding: str | None, form: str
) -> Exit:
    """Print the marks as "csv", "json" or "text". No submission can stop the rest."""
    table = CsvRows() if form == "csv" else None
    with_cost = any(best.puzzle.costs for best, _ in cases)
    if table:
        print_line(table.row([*COLUMNS, *(["cost"] if with_cost else [])]))
    worst = Exit.DONE
    for submission in submissions:
        lines, status = _answers_in(submission, len(cases), encoding)
        tally, remarks = Counter[str](), []
        for number, (best, notation) in enumerate(cases, 1):
            mark, words = _mark(best, notation, lines, number)
            fields = dict.fromkeys(COLUMNS) | {"submission": submission, "case": number} | mark
            tally[mark["verdict"]] += 1
            if table:
                cost = [fields.get("cost", fields["count"])] if with_cost else []
                print_line(table.row([*(fields[name] for name in COLUMNS), *cost]))
            elif form == "json":
                print_line(json_line(fields, notation))
            elif not mark["valid"] or mark["excess"]:
                remarks.append(f"  case {number}: {words}")
        if form == "text":
            print_lines([f"{submission}: {_totals(tally)}", *remarks])
        worst = max(worst, status, Exit.DONE if tally["valid"] == len(cases) else Exit.NO)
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


def _mark(
    best: Result, notation: Notation, lines: list[str] | None, number: int
) -> tuple[dict[str, Any], str]:
    """The verdict on the answer in a line, as the fields of JSON and in words."""
    try:
        if lines is None:
            raise InputError("the file cannot be read")
        if number > len(lines):
            raise InputError("the file has no line for this case")
        presses, says_solvable = parse_answer(notation, [lines[number - 1]])
    except InputError as error:
        return {"verdict": "malformed", "valid": False, "error": str(error)}, f"malformed: {error}"
    judgement = judge(best.puzzle, presses, best=best, says_solvable=says_solvable)
    fields = {"verdict": "valid" if judgement.valid else "wrong"} | verdict_fields(
        judgement, notation
    )
    return fields, next(verdict_lines(judgement, notation))


def _totals(tally: Counter[str]) -> str:
    faults = [f"{tally[each]:,} {each}" for each in ("wrong", "malformed") if tally[each]]
    return ", ".join([f"{tally['valid']:,} of {tally.total():,} valid", *faults])
