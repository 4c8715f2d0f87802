"""`lights count`: how many solutions a puzzle has, and how many are the cheapest."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lightslab import draw
from lightslab.analysis.solutions import SolutionCount, count_solutions, in_digits
from lightslab.cli.exits import Exit
from lightslab.cli.input.options import puzzle_options
from lightslab.cli.input.request import Request
from lightslab.cli.output.answers import print_line
from lightslab.cli.output.facts import table_lines
from lightslab.cli.output.pictures import check_plot, path_for, plot_option
from lightslab.errors import TooLarge, whole_number
from lightslab.puzzle import Puzzle
from lightslab.runtime.progress import note, showing_progress

if TYPE_CHECKING:
    from lightslab.formats.levels import Level


@click.command("count", short_help="Count the solutions, and the cheapest ones.")
@puzzle_options
@click.option("--sizes", is_flag=True, help="Print how many there are of every size, or cost.")
@click.option(
    "--time-limit",
    type=float,
    metavar="S",
    help="Give up after S seconds; inf asks for the count however long it takes.",
)
@click.option("--threads", type=int, metavar="N", help="[default: all cores]")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each puzzle.")
@plot_option
def command(
    request: Request,
    sizes: bool,
    time_limit: float | None,
    threads: int | None,
    as_json: bool,
    plot: Path | None,
) -> None:
    """Count the solutions of a puzzle that keep its rules, and the cheapest ones, exactly.

    \b
      lights count 19 --all-on
      lights count --file levels.txt --json
      lights count 39 --all-on --sizes --plot sizes.png
    """
    check_plot(plot, request)
    threads = None if threads is None else whole_number(threads, "--threads", 1)
    with_sizes = sizes or plot is not None
    status = Exit.DONE
    for level, puzzle in _puzzles(request):
        try:
            with showing_progress("Counting") as meter:
                tally = count_solutions(puzzle, with_sizes, time_limit, threads, on_progress=meter)
        except TooLarge as refusal:
            note(f"{level.place}: stopped: {refusal}" if level else f"stopped: {refusal}")
            status = Exit.LIMIT
            continue
        heading = [f"{level.place}:"] if level else []
        lines = [*heading, *_lines(tally, "cost" if puzzle.costs else "presses", sizes)]
        print_line(_json(tally, sizes, level) if as_json else ["\n".join(lines)])
        if plot is not None:
            draw.plot(tally, path_for(plot, level))
        status = max(status, Exit.DONE if tally.solutions else Exit.NO)
    sys.exit(status)


def _puzzles(request: Request) -> list[tuple[Level | None, Puzzle]]:
    """Each comes with its level, if a file has several."""
    if request.file is None or len(request.pack.levels) == 1:
        return [(None, request.puzzle())]
    request.refuse_cells("the file holds the boards and their lights")
    return list(zip(request.pack.levels, request.puzzles(), strict=True))


def _lines(tally: SolutionCount, size: str, with_sizes: bool) -> Iterator[str]:
    minimum = "none" if tally.minimum is None else f"{tally.minimum:,}"
    solutions, optima = in_digits(tally.solutions, ","), in_digits(tally.optima, ",")
    yield from table_lines({"solutions": solutions, "minimum": minimum, "optima": optima})
    if with_sizes and tally.sizes:
        rows = {f"{cost:,}": in_digits(ways, ",") for cost, ways in tally.sizes.items()}
        yield from ["", *table_lines({size: "solutions", **rows})]


def _json(tally: SolutionCount, with_sizes: bool, level: Level | None) -> Iterator[str]:
    """By hand, since `json` refuses an int of more than 4,300 digits."""
    minimum = "null" if tally.minimum is None else tally.minimum
    yield f'{{"line": {level.line}, ' if level else "{"
    yield f'"solutions": {in_digits(tally.solutions)}, "minimum": {minimum}, '
    yield f'"optima": {in_digits(tally.optima)}, "sizes": '
    entries = (f'"{cost}": {in_digits(ways)}' for cost, ways in (tally.sizes or {}).items())
    yield f"{{{', '.join(entries)}}}}}" if with_sizes else "null}"
