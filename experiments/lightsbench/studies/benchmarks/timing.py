"""Time things with compilation warm and board caches cold, and state the results as ratios."""

from __future__ import annotations

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from lightslab import Puzzle, Result, solve
from lightslab.algebra.cache import forget_boards


@dataclass(frozen=True)
class Ratio:
    """A measurement over its baseline, both in `unit`. The target is `at_most` or `at_least`."""

    what: str
    value: float
    against: str
    baseline: float
    unit: str = "s"
    at_most: float | None = None
    at_least: float | None = None

    @property
    def ratio(self) -> float:
        return self.value / self.baseline

    @property
    def met(self) -> bool | None:
        if self.at_most is not None:
            return self.ratio <= self.at_most
        return None if self.at_least is None else self.ratio >= self.at_least


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of some wall-clock times."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def best_in_turn(rounds: int, *timers: Callable[[], float]) -> list[float]:
    """The best time of each. Taking turns spreads a slow spell of the machine over all of them."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(own) for own in zip(*times, strict=True)]


def cold_solve(puzzle: Puzzle, repeats: int = 1, **options: Any) -> tuple[float, Result]:
    """The best time of a whole `solve`, checks included, which must finish as asked."""
    times = []
    for _ in range(repeats):
        forget_boards()
        bare_board = pickle.loads(pickle.dumps(puzzle.board))  # without its list of wires
        fresh = replace(puzzle, board=bare_board)
        started = time.perf_counter()
        result = solve(fresh, **options)
        times.append(time.perf_counter() - started)
        if result.limit is not None or result.presses is None:
            raise RuntimeError(f"{puzzle.board} ended as {result.status}: its time means nothing")
    return min(times), result
