"""Measure proving the minimum, against the time G of the Gray-code baseline at n = 39."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from lightsbench.studies.benchmarks.any_solution import peak_mb
from lightsbench.studies.benchmarks.baselines import against_gray, gray_baseline
from lightsbench.studies.benchmarks.timing import Ratio, best_in_turn, cold_solve, seconds_of
from lightslab import Board, Cells, Puzzle, Status, count_solutions, solve
from lightslab.algebra.cache import forget_boards

SIZES = [n for n in range(1, 131) if n != 123]
SOLVER_LIMIT = 10  # seconds
_MISSES = 3  # in a row, after which a general solver is tried no further


def _all_on(n: int) -> Puzzle:
    return Puzzle.all_on(Board.grid(n))


def _structured(n: int) -> dict[str, Puzzle]:
    board, (row, col) = Board.grid(n), np.indices((n, n))
    coin = np.random.default_rng(1).random((n, n)) < 0.5
    presses = {
        "one press": (row == n // 3) & (col == n // 2),
        "a chequerboard of presses": (row + col) % 2 == 0,
        "presses that avoid a class": coin & ((row | col) % 2 == 1),
        "nothing lit": row < 0,
    }
    return {name: Puzzle(board, board.press(Cells.from_flags(x))) for name, x in presses.items()}


def proofs() -> Iterator[Ratio]:
    _, minimum = gray_baseline()
    seconds, result = cold_solve(_all_on(39), 5)
    if minimum != result.count:
        raise RuntimeError(f"at n = 39 the baseline finds {minimum}, not {result.count}")
    yield against_gray("minimum, n = 39, all-on", seconds, 1 / 1000)

    times = {(n, "all-on"): cold_solve(_all_on(n))[0] for n in SIZES}
    together = sum(times[n, "all-on"] for n in range(1, 79))
    yield against_gray("n = 1..78, all-on, together", together, 1 / 10)
    for n in SIZES:
        randoms = (Puzzle.random(Board.grid(n), seed) for seed in range(5 if n in (79, 95) else 1))
        times[n, "random"] = max(cold_solve(puzzle)[0] for puzzle in randoms)
    for n in (79, 95):
        yield against_gray(f"n = {n}, all-on", times.pop((n, "all-on")))
        yield against_gray(f"n = {n}, slowest of 5 random", times.pop((n, "random")))
        structured = {name: cold_solve(puzzle)[0] for name, puzzle in _structured(n).items()}
        name = max(structured, key=structured.__getitem__)
        yield against_gray(f"n = {n}, slowest structured ({name})", structured[name])
        yield Ratio(f"memory, n = {n}, random", peak_mb(n, minimal=True), "budget", 4096, "MB", 1)
    n, target = max(times, key=times.__getitem__)
    yield against_gray(f"slowest other n to 130 but 123 ({n}, {target})", times[n, target])
    yield from counts()


def counts() -> Iterator[Ratio]:
    def cold_count(puzzle: Puzzle, sizes: bool = False) -> float:
        forget_boards()
        return seconds_of(partial(count_solutions, puzzle, sizes))

    yield against_gray("every size, n = 39, all-on", cold_count(_all_on(39), sizes=True), 1 / 5)
    puzzles = {f"n = {n}, all-on": _all_on(n) for n in (19, 39, 79)} | {
        "n = 79, random": Puzzle.random(Board.grid(79), 1),
        "n = 17, 3 states": Puzzle.random(Board.grid(17, states=3), 1),
        "8 × 40, half ignored": Puzzle.random(Board.grid(8, 40), 1, ignore=range(1, 321, 2)),
    }
    for name, puzzle in puzzles.items():
        proof, result = cold_solve(puzzle, 3, backend="gf2-fast")
        seconds = min(cold_count(puzzle) for _ in range(3))
        yield Ratio(f"optima, {name}", seconds, f"proof by {result.method}", proof, at_most=3)


def threads() -> Iterator[Ratio]:
    answers: dict[Puzzle, object] = {}

    def timed(puzzle: Puzzle, threads: int) -> float:
        seconds, result = cold_solve(puzzle, threads=threads)
        if answers.setdefault(puzzle, result.presses) != result.presses:
            raise RuntimeError("one thread and two give different presses")
        return seconds

    for name, puzzle in (("all-on", _all_on(79)), ("random", Puzzle.random(Board.grid(79), 1))):
        one, two = best_in_turn(4, partial(timed, puzzle, 1), partial(timed, puzzle, 2))
        yield Ratio(f"one thread, n = 79, {name}", one, "two threads", two, at_least=1.7)


def general_solvers() -> Iterator[Ratio]:
    for spec in ("z3", "cpsat", "sat"):
        finished = {}
        for n in count(1):
            result = solve(_all_on(n), spec, time_limit=SOLVER_LIMIT)
            seconds = result.build_seconds + result.solve_seconds
            if result.status == Status.OPTIMAL and seconds <= SOLVER_LIMIT:
                finished[n] = seconds
            elif n >= max(finished, default=0) + _MISSES:
                break
        n = max(finished)
        what = f"{spec}, all-on minimum, n = {n} (its largest in {SOLVER_LIMIT} s)"
        yield Ratio(what, finished[n], "gf2-fast", cold_solve(_all_on(n), 5)[0])
