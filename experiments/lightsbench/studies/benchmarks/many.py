"""Measure very many small levels, and very many rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lightsbench.studies.benchmarks.any_solution import LIGHTS, process_seconds
from lightsbench.studies.benchmarks.timing import Ratio, cold_seconds, seconds_of
from lightslab import Board, Cells, Puzzle, Rule, model_of, solve

FEW, MANY = 10_000, 100_000
SHORT_LIMIT = 0.2
_BOARD = Board.grid(320)  # every puzzle on it has one solution, so the time is that of the rules


def many_levels() -> Iterator[Ratio]:
    board = Board.grid(5)
    toggles = np.array([Cells(lights).to_array(25) for lights in board.toggles()])
    lit = np.random.default_rng(1).integers(0, 2, (MANY, 25)) @ toggles % 2
    with TemporaryDirectory() as folder:
        levels = Path(folder, "levels.txt")
        np.savetxt(levels, lit, fmt="/".join(["%d" * 5] * 5))
        ours = process_seconds(LIGHTS, f"--file={levels}") / MANY
    puzzles = [Puzzle(board, Cells.from_flags(row)) for row in lit[:FEW]]
    singly = seconds_of(lambda: list(map(solve, puzzles))) / FEW
    what = f"a level among {MANY:,} of 5 × 5, by lights --file"
    yield Ratio(what, 1000 * ours, "a call of solve", 1000 * singly, "ms")


def many_rules() -> Iterator[Ratio]:
    few, many = _seconds(FEW), _seconds(MANY)
    for what, seconds in many.items():
        yield Ratio(f"{MANY:,} rules, {what}", seconds, f"{FEW:,} rules", few[what])
    limited = partial(solve, _chain(MANY, is_pinned=False), "gf2-fast", time_limit=SHORT_LIMIT)
    yield Ratio(f"{MANY:,} rules, cut short", seconds_of(limited, 3), "the limit", SHORT_LIMIT)


def _chain(count: int, is_pinned: bool) -> Puzzle:
    """Exactly one of each button and the next. Pinned at its far end, the chain fixes them all."""
    rules = [Rule([button, button + 1], 1, 1) for button in range(1, count)]
    rules.append(Rule([count] if is_pinned else [1, count], at_least=1))
    return Puzzle(_BOARD, _BOARD.press(range(count, 0, -2)), rules=rules)


def _seconds(count: int) -> dict[str, float]:
    pinned, loose = _chain(count, is_pinned=True), _chain(count, is_pinned=False)
    return {
        "stating the puzzle": seconds_of(lambda: _chain(count, is_pinned=True), 3),
        "a chain that fixes its buttons": cold_seconds(pinned, 3),
        "a chain that fixes none": cold_seconds(loose, 3),
        "the model": seconds_of(lambda: model_of(loose), 3),
    }
