"""Measure costs in the search, symmetry, the pieces of a proof, and its estimate of time left."""

from __future__ import annotations

import logging
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from lightsbench.studies.benchmarks.timing import Ratio, best_in_turn, cold_solve, seconds_of
from lightslab import Board, Interrupted, Progress, Puzzle, Task, solve
from lightslab.runtime.workers import Workers

LONG_SIZE = 95
_LONGEST_SIZE, _FIRST_PIECES = 131, 4
_EMPTY_PIECES = 1000
# It first solves the smallest size that needs every kernel, so that none is loaded on the clock.
_TIMED_ALL_ON = """
import sys, time
from lightslab import Board, Puzzle, solve
solve(Puzzle.all_on(Board.grid(126)))
started = time.perf_counter()
result = solve(Puzzle.all_on(Board.grid(int(sys.argv[1]))))
print(time.perf_counter() - started, result.status, result.count)
"""
_log = logging.getLogger("lightslab")


def costs() -> Iterator[Ratio]:
    board, random = Board.grid(39), np.random.default_rng(1)
    for least, most in ((1, 9), (0, 1000)):
        weighted = Puzzle.random(board, 1, costs=random.integers(least, most + 1, 39**2))
        timers = (partial(_seconds, each) for each in (weighted, Puzzle.random(board, 1)))
        seconds, baseline = best_in_turn(10, *timers)
        what = f"n = 39, random, costs from {least} to {most:,}"
        yield Ratio(what, seconds, "unit costs", baseline, at_most=2)


def _seconds(puzzle: Puzzle) -> float:
    return cold_solve(puzzle)[0]


def symmetry(n: int = LONG_SIZE) -> Iterator[Ratio]:
    if not (release := os.environ.get("LIGHTS_RELEASE")):
        _log.warning("LIGHTS_RELEASE names no checkout of the release: symmetry's row is left out.")
        return
    seconds, answer = _all_on_in_a_process(n, {})
    baseline, released = _all_on_in_a_process(n, {"PYTHONPATH": str(Path(release, "models"))})
    if answer != released:
        raise RuntimeError(f"at n = {n} the release answers {released}, and this version {answer}")
    yield Ratio(f"the release, n = {n}, all-on", baseline, "this version", seconds, at_least=4)


def _all_on_in_a_process(n: int, environment: dict[str, str]) -> tuple[float, str]:
    command = [sys.executable, "-c", _TIMED_ALL_ON, str(n)]
    printed = subprocess.check_output(command, env=os.environ | environment, text=True)
    seconds, answer = printed.strip().split(maxsplit=1)
    return float(seconds), answer


def time_left(n: int = LONG_SIZE) -> Iterator[Ratio]:
    """Each row is the estimate that is furthest from the truth, the larger of the two first."""
    for seed in (1, 2):
        estimates = _estimates_and_truths(Puzzle.random(Board.grid(n), seed))
        worst = max(estimates, key=lambda pair: max(pair) / min(pair))
        larger, smaller = ("estimated", "true") if worst[0] > worst[1] else ("true", "estimated")
        what = f"{larger} time left, at its worst from 10% to 90% of n = {n}, random {seed}"
        yield Ratio(what, max(worst), smaller, min(worst), at_most=2)


def _estimates_and_truths(puzzle: Puzzle) -> list[tuple[float, float]]:
    estimates: dict[float, float] = {}  # each with the moment when it was first given

    def note(progress: Progress) -> None:
        if progress.seconds_left:
            estimates.setdefault(progress.seconds_left, time.perf_counter())

    started = time.perf_counter()
    solve(puzzle, threads=1, on_progress=note)
    ended = time.perf_counter()
    pairs = ((estimate, ended - moment) for estimate, moment in estimates.items())
    return [pair for pair in pairs if 0.1 < pair[1] / (ended - started) < 0.9]


def pieces(n: int = LONG_SIZE) -> Iterator[Ratio]:
    """One process hands out all the pieces, and so limits how many workers can be kept busy."""
    if find_spec("distributed") is None:
        _log.warning("Dask is not installed: the rows on a proof's pieces are left out.")
        return
    from distributed import LocalCluster

    puzzle = Puzzle.random(Board.grid(n), 1)
    seconds, alone = cold_solve(puzzle, threads=1)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": "ERROR"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        spread = solve(puzzle, scheduler=cluster.scheduler_address)
        with Workers(Task(scheduler=cluster.scheduler_address)) as workers:
            empty = seconds_of(lambda: list(workers.calls_in_order("", [len] * _EMPTY_PIECES)), 2)
    if spread.count != alone.count:
        raise RuntimeError(f"the cluster finds {spread.count}, and one thread {alone.count}")

    sent, count = spread.statistics, spread.statistics["pieces"]
    shared = "what all share, sent once to each worker"
    what = f"a piece of n = {n}, random"
    yield Ratio(
        f"{what}, both ways", sent["piece_bytes"] / count, shared, sent["shared_bytes"], "B"
    )
    piece_seconds = seconds / alone.statistics["pieces"]
    handing_out = "an empty piece on Dask (the ratio is the most workers that can be kept busy)"
    yield Ratio(what, piece_seconds, handing_out, empty / _EMPTY_PIECES)
    what = f"one of the first pieces of n = {_LONGEST_SIZE}, random"
    yield Ratio(what, _first_piece_seconds(), handing_out, empty / _EMPTY_PIECES)


def _first_piece_seconds() -> float:
    """Of a proof that is worth a cluster. Its progress is reported after each piece."""
    moments: dict[float, float] = {}  # by the share that is done

    def note(progress: Progress) -> None:
        if progress.done:
            moments.setdefault(progress.done, time.perf_counter())
        if len(moments) > _FIRST_PIECES:
            raise KeyboardInterrupt

    with suppress(Interrupted):
        puzzle = Puzzle.random(Board.grid(_LONGEST_SIZE), 1)
        solve(puzzle, time_limit=math.inf, threads=1, on_progress=note)
    return (max(moments.values()) - min(moments.values())) / _FIRST_PIECES
