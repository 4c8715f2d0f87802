"""`lights analyze`: a board's counts, its quiet patterns and its hardest puzzle."""

from __future__ import annotations

import sys
from itertools import islice

import click

from lightslab.analysis import Analysis, Hardest, all_solutions, analyze, hardest, quiet_patterns
from lightslab.analysis.hardest_puzzle import DEFAULT_SECONDS
from lightslab.board import Board
from lightslab.cells import check_cell_count
from lightslab.cli.exits import Exit
from lightslab.cli.input.notation import Notation
from lightslab.cli.input.options import board_options
from lightslab.cli.input.request import Request
from lightslab.cli.output.answers import json_line, print_line
from lightslab.cli.output.facts import fact_fields, fact_lines, hardest_fields, hardest_lines
from lightslab.counts import Pattern
from lightslab.errors import InputError, seconds_or_none, whole_number
from lightslab.puzzle import Puzzle
from lightslab.result import Limit
from lightslab.runtime.deadline import running
from lightslab.runtime.progress import note, showing_progress
from lightslab.runtime.task import OutOfTime, Task

SHOWN_PATTERNS = 8
SHOWN_BUTTONS = 50 * 50  # a larger board shows patterns only on request


@click.command("analyze")
@board_options
@click.option(
    "--patterns",
    type=int,
    metavar="N",
    help=f"Show N quiet patterns.  [default: {SHOWN_PATTERNS}, or none past "
    f"{SHOWN_BUTTONS:,} buttons]",
)
@click.option("--hardest", "wants_hardest", is_flag=True, help="Find the largest minimum.")
@click.option(
    "--time-limit",
    type=float,
    metavar="S",
    help=f"With --hardest: settle for bounds after S seconds.  [default: {DEFAULT_SECONDS:g}]",
)
@click.option(
    "--solutions-of",
    metavar="LIGHTS",
    help="In place of the rest: every solution for this target, or for 'all', one a line.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    request: Request,
    patterns: int | None,
    wants_hardest: bool,
    time_limit: float | None,
    solutions_of: str | None,
    as_json: bool,
) -> None:
    """Show a board's rank, nullity and quiet patterns.

    \b
      lights analyze 5
      lights analyze 5 --hardest       the puzzle that needs the most presses
      lights analyze 4 --solutions-of all
    """
    board, seconds = request.bare_board(), seconds_or_none(time_limit)
    notation, redrawn = request.notation(board), request.toward_goal()
    for flag, value in (("--time-limit", seconds), ("--turn", request.turn)):
        if value is not None and not wants_hardest:
            raise InputError(f"{flag} goes with --hardest: add that, or leave {flag} out")
    if solutions_of is not None:
        if wants_hardest or patterns is not None:
            raise InputError("--solutions-of prints only solutions: leave out the other requests")
        sys.exit(_print_solutions(notation, solutions_of))
    if patterns is None:
        patterns = SHOWN_PATTERNS if board.button_count <= SHOWN_BUTTONS else 0
    if whole_number(patterns, "the number of patterns", 0) or wants_hardest:
        check_cell_count(board.button_count, board.states)

    clock = Task(time_limit=seconds)
    try:
        facts, shown = _analysed(board, patterns, clock)
    except OutOfTime:
        note(f"stopped: not even the rank was found in {seconds:g} s; --time-limit allows more")
        sys.exit(Exit.LIMIT)
    if not as_json:
        print_line(["\n".join(fact_lines(facts, shown, notation))])
    best, status = _find_hardest(board, clock) if wants_hardest else (None, Exit.DONE)
    if as_json:
        fields = fact_fields(facts, shown, notation)
        if best is not None:
            fields["hardest"] = hardest_fields(best, redrawn(best.puzzle), notation)
        print_line(json_line(fields, notation))
    elif best is not None:
        print_line(["\n".join(["", *hardest_lines(best, redrawn(best.puzzle), notation)])])
    sys.exit(status)


def _analysed(board: Board, patterns: int, clock: Task) -> tuple[Analysis, list[Pattern]]:
    """The counts and the first quiet patterns. A small board has them under any time limit."""
    is_small = board.button_count <= SHOWN_BUTTONS
    with showing_progress("analysing"), running(Task() if is_small else clock):
        facts = analyze(board)
        wanted = min(patterns, facts.nullity)
        return facts, list(islice(quiet_patterns(board), wanted)) if wanted else []


def _print_solutions(notation: Notation, words: str) -> Exit:
    board = notation.board
    target = board.lights if words.strip().lower() == "all" else notation.lights([words])
    status = Exit.NO
    for presses in all_solutions(Puzzle(board, target)):
        print_line(notation.pieces(presses, "button"))
        status = Exit.DONE
    if status is Exit.NO:
        note("unsolvable: no presses light exactly these")
    return status


def _find_hardest(board: Board, clock: Task) -> tuple[Hardest | None, Exit]:
    seconds = DEFAULT_SECONDS if clock.time_limit is None else clock.time_limit
    seconds_left = min(seconds, clock.seconds_left)
    latest = None
    with showing_progress("hardest puzzle") as meter:

        def show(best: Hardest) -> None:
            nonlocal latest
            latest = best
            meter.update(f"between {best.minimum:,} and {best.upper_bound:,} presses")

        try:
            best = hardest(board, seconds_left, on_progress=show)
        except KeyboardInterrupt:
            note("interrupted")
            return latest, Exit.INTERRUPTED
    if best.exact:
        return best, Exit.DONE
    reasons = {
        Limit.TIME: f"they did not meet in {seconds:g} s; --time-limit allows more",
        Limit.MEMORY: "the search ran out of memory",
        Limit.REACH: "the minima of this board take too long to prove",
    }
    note(f"only bounds: {reasons[best.limit or Limit.REACH]}")
    return best, Exit.LIMIT
