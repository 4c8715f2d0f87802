"""`lights count`: how many solutions a puzzle has, and how many are the cheapest."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from lightslab import draw
from lightslab.analysis.solutions import SolutionCount, count_solutions, in_digits
from lightslab.cli.exits import Exit
from lightslab.cli.input.options import puzzle_options
from lightslab.cli.input.request import Request
from lightslab.cli.output.answers import print_line
from lightslab.cli.output.facts import table_lines
from lightslab.cli.output.pictures import check_plot, plot_option
from lightslab.errors import TooLarge, whole_number
from lightslab.runtime.progress import note, showing_progress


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
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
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
      lights count 39 --all-on --sizes --plot sizes.png
    """
    check_plot(plot, request)
    threads = None if threads is None else whole_number(threads, "--threads", 1)
    puzzle = request.puzzle()
    try:
        with showing_progress("Counting") as meter:
            tally = count_solutions(
                puzzle, sizes or plot is not None, time_limit, threads, on_progress=meter
            )
    except TooLarge as refusal:
        note(f"stopped: {refusal}")
        sys.exit(Exit.LIMIT)
    size = "cost" if puzzle.costs else "presses"
    print_line(_json(tally, sizes) if as_json else ["\n".join(_lines(tally, size, sizes))])
    if plot is not None:
        draw.plot(tally, plot)
    sys.exit(Exit.DONE if tally.solutions else Exit.NO)


def _lines(tally: SolutionCount, size: str, with_sizes: bool) -> Iterator[str]:
    minimum = "none" if tally.minimum is None else f"{tally.minimum:,}"
    solutions, optima = in_digits(tally.solutions, ","), in_digits(tally.optima, ",")
    yield from table_lines({"solutions": solutions, "minimum": minimum, "optima": optima})
    if with_sizes and tally.sizes:
        rows = {f"{cost:,}": in_digits(ways, ",") for cost, ways in tally.sizes.items()}
        yield from ["", *table_lines({size: "solutions", **rows})]


def _json(tally: SolutionCount, with_sizes: bool) -> Iterator[str]:
    """By hand, since `json` refuses an int of more than 4,300 digits."""
    minimum = "null" if tally.minimum is None else tally.minimum
    yield f'{{"solutions": {in_digits(tally.solutions)}, "minimum": {minimum}, '
    yield f'"optima": {in_digits(tally.optima)}, "sizes": '
    entries = (f'"{cost}": {in_digits(ways)}' for cost, ways in (tally.sizes or {}).items())
    yield f"{{{', '.join(entries)}}}}}" if with_sizes else "null}"
