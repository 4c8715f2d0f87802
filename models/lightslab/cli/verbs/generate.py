"""`lights generate`: new puzzles, one a line."""

from __future__ import annotations

import re
import sys

import click

from lightslab.analysis import Unfilled, generate
from lightslab.analysis.generating import PATIENCE_SECONDS
from lightslab.board import Board, grid_of, options_of
from lightslab.cli.exits import Exit
from lightslab.cli.input.notation import Notation
from lightslab.cli.input.options import board_options
from lightslab.cli.input.request import Request
from lightslab.cli.output.answers import CsvRows, print_line
from lightslab.errors import InputError
from lightslab.formats.cell_lists import Numbering
from lightslab.formats.writing import one_line
from lightslab.puzzle import Puzzle
from lightslab.result import Status
from lightslab.runtime.progress import note, showing_progress
from lightslab.solving.solve import solve

_MINIMA = re.compile(r"\s*(-?[0-9]{1,18})(?:(?:-|\.\.)([0-9]{1,18}))?\s*")


@click.command("generate")
@board_options
@click.option("--count", type=int, default=1, show_default=True, help="How many puzzles.")
@click.option(
    "--minimum",
    metavar="N|N-N",
    help="Each needs exactly N presses. A range is spread over the puzzles, the easiest first.",
)
@click.option("--unsolvable", is_flag=True, help="None has a solution.")
@click.option("--unique", is_flag=True, help="Each has just one solution of the fewest presses.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same puzzles.")
@click.option(
    "--time-limit",
    type=float,
    metavar="S",
    help=f"Give up after S seconds.  [default: after {PATIENCE_SECONDS:g} with no new puzzle]",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print a table, with each one's minimum.")
@click.option(
    "--cases", "as_cases", is_flag=True, help="Print the size and the target: 4 [7,10,12,14,16]."
)
def command(
    request: Request,
    count: int,
    minimum: str | None,
    unsolvable: bool,
    unique: bool,
    seed: int | None,
    time_limit: float | None,
    as_csv: bool,
    as_cases: bool,
) -> None:
    """Make distinct puzzles, one a line.

    They are solvable unless --unsolvable is given.

    \b
      lights generate 5 --count 100 --minimum 3-12 --seed 1 --csv
      lights generate 4 --count 20 --cases
      lights generate 5 --missing 13 | lights solve --file -
    """
    board = request.bare_board()
    notation, minima = request.notation(board), None if minimum is None else _parse_minima(minimum)
    redrawn = request.toward_goal()
    if as_cases and (grid_of(board) is None or request.turn is not None):
        raise InputError("--cases lights a dark grid: give a size, and leave out --turn")
    try:
        with showing_progress("generating") as meter:
            puzzles = generate(
                board,
                count,
                minimum=minima,
                solvable=not unsolvable,
                unique=unique,
                seed=seed,
                time_limit=time_limit,
            )
            states = {"states": board.states} if "states" in options_of(board) else {}
            if table := CsvRows() if as_csv else None:
                print_line(table.row(["level", "board", "minimum", *states]))
            for made, puzzle in enumerate(puzzles, 1):
                text = _case(puzzle, notation) if as_cases else one_line(redrawn(puzzle))
                if table:
                    fewest = minima if isinstance(minima, int) else _proven_minimum(puzzle)
                    print_line(table.row([made, text, fewest, *states.values()]))
                else:
                    print_line([text])
                meter.update(f"{made:,} of {count:,}", made / count)
    except Unfilled as error:
        note(f"stopped: {error}")
        sys.exit(Exit.LIMIT)
    _name_unwritten_flags(request, board, as_csv, as_cases)


def _parse_minima(text: str) -> int | range:
    if not (ends := _MINIMA.fullmatch(text)):
        raise InputError(
            f"--minimum takes a number such as 10 or a range such as 3-12, not {text!r}"
        )
    if ends[2] is None:
        return int(ends[1])
    if int(ends[1]) > int(ends[2]):
        raise InputError(f"the range {text} runs backwards: write {ends[2]}-{ends[1]}")
    return range(int(ends[1]), int(ends[2]) + 1)


def _case(puzzle: Puzzle, notation: Notation) -> str:
    """From dark to the puzzle's changes, which takes the same presses."""
    rows, cols = puzzle.board.shape or (0, 0)
    target = "".join(notation.state_pieces(puzzle.changes)).replace(" ", "")
    return f"{rows} {target}" if rows == cols else f"{rows}x{cols} {target}"


def _proven_minimum(puzzle: Puzzle) -> int | None:
    result = solve(puzzle, "gf2-fast")
    return result.count if result.status is Status.OPTIMAL else None


def _name_unwritten_flags(request: Request, board: Board, as_csv: bool, as_cases: bool) -> None:
    options = options_of(board)
    has_states = options.pop("states", None)
    wiring = {f"--{name}": name != "missing" or as_cases for name in options}
    others = {
        "--states": has_states and not as_csv,
        "--turn": request.options.turn not in (None, "off", 0),
        "--numbering": as_cases and request.options.numbering != Numbering(),
    }
    for what, flags in (("the wiring", wiring), ("everything", others)):
        if used := " and ".join(flag for flag, is_used in flags.items() if is_used):
            note(f"A line does not hold {what}: give the same {used} to solve it.")
