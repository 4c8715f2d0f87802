"""`lights export`: a puzzle's model as a file for other solvers, or a family of such files."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from lightslab.analysis.families import INDEX, TARGETS, write_family
from lightslab.board import Board
from lightslab.cli.exits import Exit
from lightslab.cli.input.board_request import BOARD_FILES
from lightslab.cli.input.files import check_output
from lightslab.cli.input.options import command_of
from lightslab.cli.input.request import Request
from lightslab.encodings.files.exports import FORMATS, export
from lightslab.encodings.model import check_board
from lightslab.encodings.presolves import PRESOLVES
from lightslab.errors import InputError, whole_number
from lightslab.formats.cell_lists import parse_numbers
from lightslab.formats.options import flag, flags_of
from lightslab.puzzle import Puzzle
from lightslab.runtime.progress import note, showing_progress

_FILE_FORMAT = flags_of(Request)["format"]._replace(names=["--file-format"])


def _one_of(choices: Iterable[str]) -> dict[str, Any]:
    return {"type": click.Choice(list(choices), case_sensitive=False)}


@dataclass(frozen=True, eq=False)
class ExportCommand(Request):
    """Write a puzzle as a model for other solvers.

    \b
      lights export 5 --all-on --format text
      lights export 23 --random 1 --presolve kernel --out model.mps
      lights export --sizes 5-30 --instances 3 --format xcnf --out parity

    The optimum is the least cost; dimacs and xcnf have no objective. Comments map variables to
    buttons. A family comes with index.csv, which holds the known answers.
    """

    format: str | None = flag(None, *_FILE_FORMAT)  # since --format names what is written
    model_format: str | None = flag(
        None,
        "",
        "[default: by the ending of --out]",
        names=["--format"],
        for_click=_one_of(FORMATS),
    )
    presolve: str = flag(
        "none",
        "",
        "The algebra that is done before the model is written.  [default: none]",
        for_click=_one_of(PRESOLVES),
    )
    any_solution: bool = flag(False, "", "Leave out the objective.", names=["--any"])
    out: str = flag("-", "FILE|DIR", "The file, or a family's folder.  [default: standard output]")
    sizes: str | None = flag(None, "N,N-N", "In place of SIZE: a family of n × n instances.")
    targets: tuple[str, ...] = flag(
        (),
        "",
        "With --sizes: the kind of puzzle; may be repeated.  [default: random]",
        for_click=_one_of(TARGETS),
    )
    instances: int | None = flag(
        None, "N", "With --sizes: puzzles of each size and kind.  [default: 1]"
    )
    seed: int | None = flag(None, "N", "With --sizes: the first puzzle's seed.")

    def __post_init__(self) -> None:
        """`--sizes` takes the place of SIZE, and the family's other flags need it."""
        if self.sizes is None:
            for name in filter(self._given, ("targets", "instances", "seed")):
                raise InputError(f"--{name} is for a family of instances: add --sizes")
        elif any(map(self._given, ("words", *BOARD_FILES))):
            raise InputError("--sizes names the boards of a family: leave out the other board")
        else:
            vars(self)["words"] = (self.sizes,)
        super().__post_init__()

    def run(self) -> Exit:
        format, minimal = self.model_format or _format_of(self.out), not self.any_solution
        if self.sizes is not None:
            self._write_family(self.sizes, format)
            return Exit.DONE
        if self.out != "-":
            check_output(Path(self.out), "--out", self.inputs)
        with showing_progress("export"):
            text = export(self.puzzle(), format, presolve=self.presolve, minimal=minimal)
        if self.out == "-":
            sys.stdout.write(text)
        else:
            Path(self.out).write_text(text, encoding="utf-8", newline="\n")
        return Exit.DONE

    def _write_family(self, sizes: str, format: str) -> None:
        if self.out == "-":
            raise InputError("a family needs a folder: add --out DIR")
        if (index := Path(self.out, INDEX)).exists():
            raise InputError(
                f"{self.out} already holds an {INDEX}: remove it, or use another folder"
            )
        first = whole_number(self.seed or 0, "--seed", 0)
        count = 1 if self.instances is None else whole_number(self.instances, "--instances", 1)
        kinds, seeds = list(dict.fromkeys(self.targets or ["random"])), range(first, first + count)
        boards = self._family_boards(sizes)
        with showing_progress("export") as meter:

            def watched() -> Iterator[tuple[int, Board]]:
                for done, (n, board) in enumerate(boards.items()):
                    meter.update(f"n = {n}", done / len(boards))
                    yield n, board

            model = format, self.presolve, not self.any_solution
            written = write_family(index.parent, watched(), kinds, seeds, *model, self.with_extras)
        summary = f"{index} lists {written:,} instances"
        if "unsolvable" in kinds:
            summary += "; a size whose puzzles are all solvable has no unsolvable one"
        note(summary)

    def _family_boards(self, sizes: str) -> dict[int, Board]:
        if any(map(self._given, ("random", "all_on", "start", "turn", "target"))):
            raise InputError(
                "a family makes its own puzzles: choose them with --targets and --seed"
            )
        boards = {}
        for n in parse_numbers(sizes, "size"):
            boards[n] = self.grid((n, n))
            check_board(boards[n])
            self.with_extras(Puzzle(boards[n]))  # to refuse a misfit before any file
        if not boards:
            raise InputError("--sizes is empty: give sizes such as 5-30")
        return boards


command = command_of("export", ExportCommand)


def _format_of(out: str) -> str:
    for name, format in FORMATS.items():
        if Path(out).suffix.lower() in (format.suffix, f".{name}"):
            return name
    raise InputError(f"no format is named: give --format with one of {', '.join(FORMATS)}")
