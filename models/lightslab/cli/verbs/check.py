"""`lights check`: judge somebody else's answer, or mark a class."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from lightslab.cli.exits import Exit
from lightslab.cli.input.files import reading
from lightslab.cli.input.options import puzzle_options
from lightslab.cli.input.request import Request
from lightslab.cli.input.split_lists import with_flag_repeated
from lightslab.cli.input.submissions import parse_answer, read_one_answer
from lightslab.cli.marking import Case, mark_class
from lightslab.cli.output.answers import json_line, print_line
from lightslab.cli.output.pictures import Pictures, picture_options
from lightslab.cli.output.verdicts import comparison_lines, verdict_fields, verdict_lines
from lightslab.encodings.files import dimacs
from lightslab.errors import InputError, seconds_or_none
from lightslab.runtime.progress import showing_progress
from lightslab.solving.judging import best_known, judge


class _Check(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """These flags take all the words after them, which would else be read as lights."""
        return super().parse_args(ctx, with_flag_repeated(args, ("--presses", "--answers")))


@click.command("check", cls=_Check, short_help="Judge an answer, or mark a class.")
@puzzle_options
@click.option(
    "--presses",
    metavar="BUTTONS...",
    multiple=True,
    help="The answer, such as 11 15, '[11, 15]' or a SAT solver's 'v -1 2 … 0'; '[]' for none; "
    "- reads standard input.",
)
@click.option(
    "--answers",
    "submissions",
    type=click.Path(readable=False, allow_dash=True),
    metavar="FILES...",
    multiple=True,
    help="In place of --presses: submissions, whose line N answers case N of --file.",
)
@click.option(
    "--cnf",
    type=click.Path(readable=False, allow_dash=True),
    help="In place of --presses: a formula in DIMACS, whose models should be the solutions.",
)
@click.option(
    "--time-limit", type=float, metavar="S", help="Seconds for each minimum, or for --cnf."
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each answer.")
@click.option("--csv", "as_csv", is_flag=True, help="With --answers: print a table of verdicts.")
@picture_options
def command(
    request: Request,
    presses: tuple[str, ...],
    submissions: tuple[str, ...],
    cnf: str | None,
    time_limit: float | None,
    as_json: bool,
    as_csv: bool,
    show: bool,
    plot: Path | None,
) -> None:
    """Judge an answer: valid or not, which lights are wrong, and how far from minimal.

    \b
      lights check 4 7 10 12 14 16 --presses 11 15
      lights check --file cases.txt --answers ann.txt bob.txt --csv
      lights check 4 7 10 12 14 16 --cnf mine.cnf

    Any valid sequence exits with 0, and so does [] for an impossible target. A wrong one exits
    with 1, and so does a formula whose models are not exactly the solutions.
    """
    if sum(map(bool, (presses, submissions, cnf))) != 1:
        raise InputError(
            "give one answer with --presses, or else files of them with --answers, "
            "or a formula with --cnf"
        )
    if as_json and as_csv:
        raise InputError("--json and --csv each choose the output: give one")
    if [*request.inputs, *presses, *submissions, cnf].count("-") > 1:
        raise InputError("standard input can be read only once: give - to one flag")
    seconds = seconds_or_none(time_limit)
    if (show or plot) and not presses:
        raise InputError("--show and --plot draw one answer: give it with --presses")
    if submissions:
        if len(submissions) == 1 and (folder := Path(submissions[0])).is_dir():
            raise InputError(f"{folder} is a folder: name its files, as in {folder / '*'}")
        output = "csv" if as_csv else "json" if as_json else "text"
        sys.exit(mark_class(_solved_cases(request, seconds), submissions, request.encoding, output))
    if as_csv:
        raise InputError("--csv goes with --answers, not with --presses or --cnf")
    if cnf:
        sys.exit(_check_formula(request, cnf, seconds, as_json))

    pictures = Pictures(request, show, plot, aside=as_json)
    puzzle = request.puzzle()
    notation = request.notation(puzzle.board)
    words = [read_one_answer(notation, request.encoding)] if presses == ("-",) else presses
    sequence, says_solvable = parse_answer(notation, words)
    with showing_progress("check") as meter:
        judgement = judge(puzzle, sequence, seconds, meter, says_solvable=says_solvable)
    if as_json:
        print_line(json_line(verdict_fields(judgement, notation), notation))
    else:
        print_line(["\n".join(verdict_lines(judgement, notation))])
    pictures.draw(judgement)
    sys.exit(Exit.DONE if judgement.valid else Exit.NO)


def _check_formula(request: Request, path: str, seconds: float | None, as_json: bool) -> Exit:
    from lightslab.analysis.formulas import USUAL_SECONDS, compare_formula
    from lightslab.formats.source import read_lines

    puzzle = request.puzzle()
    notation = request.notation(puzzle.board)
    with reading(path) as source:
        formula = dimacs.read_formula(line.text for line in read_lines(source, request.encoding))
    clauses = [clause for _, clause in formula]
    with showing_progress("check"):
        found = compare_formula(puzzle, clauses, USUAL_SECONDS if seconds is None else seconds)
    if as_json:
        presses = notation.json_pieces(found.presses, "button")
        print_line(json_line(vars(found) | {"presses": presses}, notation))
    else:
        print_line(["\n".join(comparison_lines(found, puzzle, formula, notation))])
    return {"exact": Exit.DONE, "undecided": Exit.LIMIT}.get(found.verdict, Exit.NO)


def _solved_cases(request: Request, seconds: float | None) -> list[Case]:
    if request.file is None:
        puzzles = [request.puzzle()]
    else:
        request.refuse_cells("the file holds the cases")
        puzzles = request.puzzles()
    cases = []
    with showing_progress("check") as meter:
        for number, puzzle in enumerate(puzzles, 1):
            meter.title = f"Solving case {number:,} of {len(puzzles):,}"
            cases.append(Case(best_known(puzzle, seconds, meter), request.notation(puzzle.board)))
    return cases
