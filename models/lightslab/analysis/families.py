"""A family of exported instances, with an index of their known answers."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path

from lightslab.analysis.generating import has_unsolvable_puzzles, unsolvable_puzzle
from lightslab.board import Board
from lightslab.encodings.files.exports import export, format_named
from lightslab.puzzle import Puzzle
from lightslab.result import Status
from lightslab.solving.solve import solve

INDEX = "index.csv"
COLUMNS = (
    *("file", "n", "nullity", "target", "seed", "format", "presolve"),
    *("status", "minimum", "lower_bound", "upper_bound"),
)


def _unsolvable(board: Board, seed: int) -> Puzzle | None:
    return unsolvable_puzzle(board, seed) if has_unsolvable_puzzles(board) else None


TARGETS: dict[str, Callable[[Board, int], Puzzle | None]] = {
    "random": Puzzle.random,
    "all-on": lambda board, _: Puzzle.all_on(board),
    "unsolvable": _unsolvable,
}


def write_family(
    folder: Path,
    boards: Iterable[tuple[int, Board]],
    targets: Sequence[str],
    seeds: range,
    format: str,
    presolve: str,
    minimal: bool,
    dress: Callable[[Puzzle], Puzzle] = lambda puzzle: puzzle,
) -> int:
    """Write a file for each board (with its n), target and seed, and return how many.

    `dress` gives each puzzle its ignored lights, costs and rules.
    The index grows with the files, so a run that is cut short leaves a smaller family.
    """
    suffix = format_named(format).suffix
    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    with (folder / INDEX).open("x", newline="", encoding="utf-8") as file:
        index = csv.writer(file, lineterminator="\n")
        index.writerow(COLUMNS)
        for n, board in boards:
            for target, seed in product(targets, seeds):
                seeded = target != "all-on"
                puzzle = TARGETS[target](board, seed) if seeded or seed == seeds[0] else None
                if puzzle is None:
                    continue
                puzzle = dress(puzzle)
                text = export(puzzle, format, presolve=presolve, minimal=minimal)
                name = f"n{n:04}-{target}{f'-{seed}' if seeded else ''}{suffix}"
                (folder / name).write_text(text, encoding="utf-8", newline="\n")
                origin = name, n, board.nullity, target, seed if seeded else None, format, presolve
                index.writerow([*origin, *_answer(puzzle)])
                file.flush()
                written += 1
    return written


def _answer(puzzle: Puzzle) -> tuple[Status, int | None, int | None, int | None]:
    result = solve(puzzle, "gf2-fast")
    minimum = result.cost if result.status is Status.OPTIMAL else None
    lower_bound = None if result.presses is None else result.lower_bound
    return result.status, minimum, lower_bound, result.cost
