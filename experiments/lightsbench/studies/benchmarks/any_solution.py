"""Measure finding one solution: huge grids, other boards, many puzzles, and starting up."""

from __future__ import annotations

import importlib.util
import logging
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

from lightsbench.studies.benchmarks.baselines import ldpc_solver, numpy_replay, padded_rows
from lightsbench.studies.benchmarks.timing import Ratio, best_in_turn, cold_solve, seconds_of
from lightslab import Board, Cells, Puzzle, solve
from lightslab.runtime import isolation

PEER_LIMIT = 60  # seconds
_log = logging.getLogger("lightslab")


def peak_mb(n: int, *, minimal: bool) -> float:
    """Of a process that imports what it needs, makes a random puzzle and solves it."""
    outcome = isolation.run_isolated(
        lambda _: solve(Puzzle.random(Board.grid(n), 1), minimal=minimal).count
    )
    if outcome.value is None:
        raise RuntimeError(f"n = {n} was not solved: {outcome.error}")
    return outcome.usage.peak_mb


def huge_grids() -> Iterator[Ratio]:
    def timed(n: int) -> float:
        return cold_solve(Puzzle.random(Board.grid(n), 1), 5, minimal=False)[0]

    puzzle = Puzzle.random(Board.grid(10_000), 1)
    seconds, result = cold_solve(puzzle, 5, minimal=False)
    presses = padded_rows(result.presses or Cells(), 10_000)
    if not np.array_equal(numpy_replay(presses, 10_000), padded_rows(puzzle.target, 10_000)):
        raise RuntimeError("the NumPy replay disagrees with the answer")
    replay = seconds_of(partial(numpy_replay, presses, 10_000), 5)
    yield Ratio("any solution, n = 10,000", seconds, "NumPy replay", replay, at_most=5)
    yield Ratio("memory, n = 10,000", peak_mb(10_000, minimal=False), "budget", 300, "MB", 1)
    for n in (9_999, 5_119):
        yield Ratio(f"any solution, n = {n:,}", timed(n), "n = 10,000", seconds, at_most=2)
    yield Ratio("any solution, n = 30,000", timed(30_000), "n = 10,000", seconds, at_most=15)


def start_up() -> Iterator[Ratio]:
    def process(*arguments: str) -> float:
        command = [sys.executable, "-c", *arguments]
        return seconds_of(partial(subprocess.run, command, check=True, capture_output=True), 15)

    lights = process("from lightslab.cli import main; main()", "4", "7", "10", "12", "14", "16")
    yield Ratio(
        "lights 4 7 10 12 14 16", lights, "import numpy", process("import numpy"), at_most=3
    )


def other_boards() -> Iterator[Ratio]:
    has_peer = importlib.util.find_spec("ldpc") is not None
    if not has_peer:
        _log.warning(
            "The ldpc package is not installed (the extra `speed`): its rows are left out."
        )
    for n in (100, 1000):
        holes = np.random.default_rng(1).choice(n * n, n * n // 20, replace=False) + 1
        boards = {"5% missing": Board.grid(n, missing=holes), "torus": Board.grid(n, wrap=True)}
        for kind, board in boards.items():
            puzzle, name = Puzzle.random(board, 1), f"{n:,} × {n:,}, {kind}"
            seconds, _ = cold_solve(puzzle, 5 if n == 100 else 1, minimal=False)
            if has_peer:
                yield _against_ldpc(name, puzzle, seconds, 30 if n == 100 else None)
            else:
                yield Ratio(name, seconds, "one second", 1)


def _against_ldpc(name: str, puzzle: Puzzle, ours: float, target: float | None) -> Ratio:
    def work(_: object) -> tuple[float, Cells]:
        answers, solver = [], ldpc_solver(puzzle)
        return seconds_of(lambda: answers.append(solver())), answers[0]

    outcome = isolation.run_isolated(work, seconds=PEER_LIMIT, memory_mb=8192)
    if outcome.value is None:
        stopped = f"ldpc, stopped unfinished ({outcome.ending}): {name}"
        return Ratio(stopped, outcome.usage.wall_seconds, "gf2-fast", ours, at_least=target)
    seconds, presses = outcome.value
    if puzzle.board.press(presses) != puzzle.changes:
        raise RuntimeError(f"ldpc's answer for {name} is wrong")
    return Ratio(f"ldpc: {name}", seconds, "gf2-fast", ours, at_least=target)


def many_puzzles() -> Iterator[Ratio]:
    board = Board.grid(30, missing=range(7, 900, 23))
    puzzles = [Puzzle.random(board, seed) for seed in range(10_000)]

    def batch_seconds(batch: list[Puzzle]) -> float:
        cold_solve(batch[0])
        return seconds_of(lambda: [solve(puzzle) for puzzle in batch])

    def each(count: int) -> float:
        batches = (puzzles[first : first + count] for first in range(0, len(puzzles), count))
        return sum(map(batch_seconds, batches)) / len(puzzles)

    many, few = best_in_turn(3, partial(each, 10_000), partial(each, 1000))
    what = "a puzzle among 10,000 on one 30 × 30 board with holes"
    yield Ratio(what, many, "among 1,000", few, at_most=1.25)
