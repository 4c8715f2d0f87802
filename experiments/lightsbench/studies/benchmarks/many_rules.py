"""Measure puzzles with very many rules: the time should be linear, and stay inside a limit."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lightsbench.studies.benchmarks.timing import Ratio, cold_solve, seconds_of
from lightslab import Board, Puzzle, Rule, model_of, solve

FEW, MANY = 10_000, 100_000
SHORT_LIMIT = 0.2
_BOARD = Board.grid(320)  # every puzzle on it has one solution, so the time is that of the rules


def _chain(count: int, is_pinned: bool) -> Puzzle:
    """Exactly one of each button and the next. Pinned at its far end, the chain fixes them all."""
    rules = [Rule([button, button + 1], 1, 1) for button in range(1, count)]
    rules.append(Rule([count] if is_pinned else [1, count], at_least=1))
    return Puzzle(_BOARD, _BOARD.press(range(count, 0, -2)), rules=rules)


def _seconds(count: int) -> dict[str, float]:
    pinned, loose = _chain(count, is_pinned=True), _chain(count, is_pinned=False)
    return {
        "stating the puzzle": seconds_of(lambda: _chain(count, is_pinned=True), 3),
        "a chain that fixes its buttons": cold_solve(pinned, 3, backend="gf2-fast")[0],
        "a chain that fixes none": cold_solve(loose, 3, backend="gf2-fast")[0],
        "the model": seconds_of(lambda: model_of(loose), 3),
    }


def many_rules() -> Iterator[Ratio]:
    few, many = _seconds(FEW), _seconds(MANY)
    for what, seconds in many.items():
        yield Ratio(f"{MANY:,} rules, {what}", seconds, f"{FEW:,} rules", few[what], at_most=15)
    puzzle = _chain(MANY, is_pinned=False)
    for backend in ("gf2-fast", "maxsat"):
        seconds = seconds_of(partial(solve, puzzle, backend, time_limit=SHORT_LIMIT), 3)
        what = f"{MANY:,} rules, {backend} at a limit of {SHORT_LIMIT} s"
        yield Ratio(what, seconds, "the limit and a second", SHORT_LIMIT + 1, at_most=1)
