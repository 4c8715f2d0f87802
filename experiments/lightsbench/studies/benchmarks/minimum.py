"""Measure proving the minimum and counting, on boards whose solutions can be gone through."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from lightsbench.studies.benchmarks.any_solution import random_puzzle
from lightsbench.studies.benchmarks.baselines import against_gray, gray_baseline
from lightsbench.studies.benchmarks.timing import (
    Ratio,
    best_in_turn,
    cold_seconds,
    cold_solve,
    is_installed,
    memory_of,
    seconds_of,
)
from lightslab import Board, Puzzle, Status, Task, count_solutions, solve
from lightslab.algebra.cache import forget_boards
from lightslab.runtime.workers import Workers

SOLVER_LIMIT = 10  # seconds
_MISSES = 2  # in a row, after which a general solver is tried no further
_EMPTY_PIECES = 1000


def _all_on(n: int) -> Puzzle:
    return Puzzle.all_on(Board.grid(n))


def proofs() -> Iterator[Ratio]:
    _, minimum = gray_baseline()
    seconds, result = cold_solve(_all_on(39), 5)
    if minimum != result.count:
        raise RuntimeError(f"at n = 39 the baseline finds {minimum}, not {result.count}")
    yield against_gray("n = 39, all-on", seconds)
    together = sum(cold_seconds(_all_on(n)) for n in range(1, 79))
    yield against_gray("n = 1 to 78 together, all-on", together)
    for n in (79, 95):
        yield against_gray(f"n = {n}, all-on", cold_seconds(_all_on(n), 3))
        slowest = max(cold_seconds(random_puzzle(n, seed=seed)) for seed in range(5))
        yield against_gray(f"n = {n}, slowest of 5 random", slowest)
    yield memory_of("n = 79, random", partial(random_puzzle, 79), minimal=True)
    yield against_gray("n = 39, 3 states, random", cold_seconds(random_puzzle(39, 3), 3))

    costs = np.random.default_rng(1).integers(0, 1001, 39**2)
    puzzles = Puzzle.random(Board.grid(39), 1, costs=costs), random_puzzle(39)
    costed, plain = best_in_turn(10, *(partial(cold_seconds, each) for each in puzzles))
    yield Ratio("n = 39, random, costs from 0 to 1,000", costed, "unit costs", plain)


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
        peer = f"{spec}, at its largest n within {SOLVER_LIMIT} s"
        yield Ratio(f"n = {n}", cold_seconds(_all_on(n), 5), peer, finished[n])


def in_parallel() -> Iterator[Ratio]:
    for name, puzzle in (("all-on", _all_on(79)), ("random", random_puzzle(79))):
        two, one = best_in_turn(3, *(partial(cold_seconds, puzzle, threads=n) for n in (2, 1)))
        yield Ratio(f"n = 79, {name}, two threads", two, "one thread", one)
    if not is_installed("distributed"):
        return
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": "ERROR"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster,
        Workers(Task(scheduler=cluster.scheduler_address)) as workers,
    ):
        empty = seconds_of(lambda: list(workers.calls_in_order("", [len] * _EMPTY_PIECES)), 2)
    seconds, result = cold_solve(random_puzzle(95), threads=1)
    piece = seconds / result.statistics["pieces"]
    yield Ratio("handing a piece to Dask", empty / _EMPTY_PIECES, "a piece of n = 95", piece)


def counts() -> Iterator[Ratio]:
    def cold_count(puzzle: Puzzle, sizes: bool = False) -> float:
        forget_boards()
        return seconds_of(partial(count_solutions, puzzle, sizes))

    yield against_gray("every size, n = 39, all-on", cold_count(_all_on(39), sizes=True))
    puzzles = {f"n = {n}, all-on": _all_on(n) for n in (19, 39, 79)} | {
        "n = 79, random": random_puzzle(79),
        "n = 17, 3 states": random_puzzle(17, 3),
        "8 × 40, half ignored": Puzzle.random(Board.grid(8, 40), 1, ignore=range(1, 321, 2)),
    }
    for name, puzzle in puzzles.items():
        proof, result = cold_solve(puzzle, 3)
        seconds = min(cold_count(puzzle) for _ in range(3))
        yield Ratio(f"optima, {name}", seconds, f"the proof by {result.method}", proof)
