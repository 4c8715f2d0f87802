"""`lights export`: a puzzle's model as a file for other solvers, or a family of such files."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
from click.core import ParameterSource

from lightslab.analysis.families import INDEX, TARGETS, write_family
from lightslab.board import Board
from lightslab.cli.input.files import check_output
from lightslab.cli.input.options import export_options
from lightslab.cli.input.request import Request
from lightslab.encodings.files.exports import FORMATS, export
from lightslab.encodings.model import check_board
from lightslab.encodings.presolves import PRESOLVES
from lightslab.errors import InputError
from lightslab.formats.cell_lists import parse_numbers
from lightslab.puzzle import Puzzle
from lightslab.runtime.progress import note, showing_progress

_FAMILY_OPTIONS = ("targets", "instances", "seed")


class _Export(click.Command):
    def invoke(self, ctx: click.Context) -> object:
        """`--sizes` takes the place of SIZE, and the family's other options need it."""
        if (sizes := ctx.params["sizes"]) is None:
            for name in _FAMILY_OPTIONS:
                if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT:
                    raise InputError(f"--{name} is for a family of instances: add --sizes")
        elif any(ctx.params[name] for name in ("words", "file", "graph", "wiring", "matrix")):
            raise InputError("--sizes names the boards of a family: leave out the other board")
        else:
            ctx.params["words"] = (sizes,)
        return super().invoke(ctx)


@click.command("export", cls=_Export)
@export_options
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="[default: by the ending of --out]",
)
@click.option(
    "--presolve",
    type=click.Choice(list(PRESOLVES), case_sensitive=False),
    default="none",
    show_default=True,
    help="The algebra that is done before the model is written.",
)
@click.option("--any", "any_solution", is_flag=True, help="Leave out the objective.")
@click.option(
    "--out",
    type=click.Path(readable=False, allow_dash=True),
    default="-",
    help="The file, or a family's folder.  [default: standard output]",
)
@click.option("--sizes", metavar="N,N-N", help="In place of SIZE: a family of n × n instances.")
@click.option(
    "--targets",
    type=click.Choice(list(TARGETS)),
    multiple=True,
    default=["random"],
    help="With --sizes: the kind of puzzle; may be repeated.  [default: random]",
)
@click.option(
    "--instances",
    type=click.IntRange(min=1),
    default=1,
    help="With --sizes: puzzles of each size and kind.  [default: 1]",
)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="With --sizes: the first puzzle's seed."
)
def command(
    request: Request,
    format: str | None,
    presolve: str,
    any_solution: bool,
    out: str,
    sizes: str | None,
    targets: tuple[str, ...],
    instances: int,
    seed: int,
) -> None:
    """Write a puzzle as a model for other solvers.

    \b
      lights export 5 --all-on --format text
      lights export 23 --random 1 --presolve kernel --out model.mps
      lights export --sizes 5-30 --instances 3 --format xcnf --out parity

    The optimum is the least cost; dimacs and xcnf have no objective. Comments map variables to
    buttons. A family comes with index.csv, which holds the known answers.
    """
    format = format or _format_of(out)
    if sizes is None:
        check_output(None if out == "-" else Path(out), "--out", request.inputs)
        with showing_progress("export"):
            text = export(request.puzzle(), format, presolve=presolve, minimal=not any_solution)
        if out == "-":
            sys.stdout.write(text)
        else:
            Path(out).write_text(text, encoding="utf-8", newline="\n")
        return

    folder, boards = _family_folder(out), _family_boards(request, sizes)
    with showing_progress("export") as meter:

        def watched() -> Iterator[tuple[int, Board]]:
            for done, (n, board) in enumerate(boards.items()):
                meter.update(f"n = {n}", done / len(boards))
                yield n, board

        kinds, seeds = list(dict.fromkeys(targets)), range(seed, seed + instances)
        minimal, dress = not any_solution, request.puzzle_flags.added_to
        written = write_family(folder, watched(), kinds, seeds, format, presolve, minimal, dress)
    summary = f"{folder / INDEX} lists {written:,} instances"
    if "unsolvable" in targets:
        summary += "; a size whose puzzles are all solvable has no unsolvable one"
    note(summary)


def _format_of(out: str) -> str:
    for name, format in FORMATS.items():
        if Path(out).suffix.lower() in (format.suffix, f".{name}"):
            return name
    raise InputError(f"no format is named: give --format with one of {', '.join(FORMATS)}")


def _family_folder(out: str) -> Path:
    if out == "-":
        raise InputError("a family needs a folder: add --out DIR")
    if Path(out, INDEX).exists():
        raise InputError(f"{out} already holds an {INDEX}: remove it, or use another folder")
    return Path(out)


def _family_boards(request: Request, sizes: str) -> dict[int, Board]:
    if request.random is not None or any(
        (request.all_on, request.start, request.turn, request.target)
    ):
        raise InputError("a family makes its own puzzles: choose them with --targets and --seed")
    boards = {}
    for n in parse_numbers(sizes, "size"):
        boards[n] = replace(request, words=(str(n),)).board
        check_board(boards[n])
        request.puzzle_flags.added_to(Puzzle(boards[n]))  # to refuse a misfit before any file
    if not boards:
        raise InputError("--sizes is empty: give sizes such as 5-30")
    return boards
