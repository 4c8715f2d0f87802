"""Measure starting up, and finding one solution: huge grids, other boards, and more states."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

from lightsbench.studies.benchmarks import baselines
from lightsbench.studies.benchmarks.timing import (
    Ratio,
    best_in_turn,
    cold_seconds,
    cold_solve,
    is_installed,
    memory_of,
    seconds_of,
)
from lightslab import Board, Cells, Puzzle

LIGHTS = "from lightslab.cli import main; main()"


def random_puzzle(n: int, states: int = 2, seed: int = 1) -> Puzzle:
    return Puzzle.random(Board.grid(n, states=states), seed)


def process_seconds(code: str, *arguments: str) -> float:
    command = [sys.executable, "-c", code, *arguments]
    return seconds_of(partial(subprocess.run, command, check=True, capture_output=True))


def start_up() -> Iterator[Ratio]:
    words = "4 7 10 12 14 16"
    lights = partial(process_seconds, LIGHTS, *words.split())
    ours, theirs = best_in_turn(15, lights, partial(process_seconds, "import numpy"))
    yield Ratio(f"lights {words}", ours, "import numpy", theirs)


def huge_grids() -> Iterator[Ratio]:
    for n in (10_000, 30_000):
        puzzle = random_puzzle(n)
        seconds, result = cold_solve(puzzle, 5, minimal=False)
        presses = baselines.padded_rows(result.presses or Cells(), n)
        replay = partial(baselines.numpy_replay, presses, n)
        if not np.array_equal(replay(), baselines.padded_rows(puzzle.target, n)):
            raise RuntimeError("the NumPy replay disagrees with the answer")
        yield Ratio(f"n = {n:,}", seconds, "a NumPy replay of the answer", seconds_of(replay, 5))
    yield memory_of("n = 10,000", partial(random_puzzle, 10_000), minimal=False)


def other_boards() -> Iterator[Ratio]:
    for n in (100, 1000) if is_installed("ldpc") else ():
        holes = np.random.default_rng(1).choice(n * n, n * n // 20, replace=False) + 1
        boards = {"5% missing": Board.grid(n, missing=holes), "torus": Board.grid(n, wrap=True)}
        for kind, board in boards.items():
            puzzle = Puzzle.random(board, 1)
            seconds = cold_seconds(puzzle, 3, minimal=False)
            peer = baselines.timed_peer("ldpc", baselines.ldpc_elimination, puzzle)
            yield Ratio(f"n = {n:,}, {kind}", seconds, *peer)


def more_states() -> Iterator[Ratio]:
    for n, states in [(1000, 3), (1000, 4), (1000, 6), (5000, 3)]:
        ours, two = (cold_seconds(random_puzzle(n, each), 3, minimal=False) for each in (states, 2))
        yield Ratio(f"n = {n:,}, {states} states", ours, "two states", two)
    yield memory_of("n = 5,000, 3 states", partial(random_puzzle, 5000, 3), minimal=False)
    if is_installed("flint"):
        puzzle = random_puzzle(60, 3)
        peer = baselines.timed_peer("python-flint", baselines.flint_elimination, puzzle)
        yield Ratio("n = 60, 3 states", cold_seconds(puzzle, 5, minimal=False), *peer)
