"""Measure the searches for boards whose solutions are too many to go through."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lightsbench.studies.benchmarks import baselines
from lightsbench.studies.benchmarks.timing import Ratio, cold_seconds, cold_solve, is_installed
from lightslab import Board, Puzzle, Status, solve
from lightslab.puzzle import planted_presses

IGNORED = [(12, 0.3), (12, 0.5), (14, 0.3), (18, 0.3), (26, 0.5)]  # side and share
PLANTED = [(30, 0.05), (47, 0.05), (79, 0.05), (79, 0.15), (159, 0.05), (319, 0.1)]


def narrow_boards() -> Iterator[Ratio]:
    for n, share in IGNORED:
        board = Board.grid(n)
        puzzle = Puzzle.all_on(board, ignore=planted_presses(board, share, 1))
        rival = solve(puzzle, "maxsat", time_limit=baselines.PEER_LIMIT)
        peer = "maxsat" if rival.status == Status.OPTIMAL else "maxsat, stopped unfinished"
        theirs = rival.build_seconds + rival.solve_seconds
        yield Ratio(f"n = {n}, all-on, {share:.0%} ignored", cold_seconds(puzzle, 3), peer, theirs)


def few_presses() -> Iterator[Ratio]:
    """The decoder's time to be built and to answer, against ours to answer and to prove it."""
    for n, share in PLANTED if is_installed("ldpc") else ():
        puzzle = Puzzle.planted(Board.grid(n), share, 1)
        ours, result = cold_solve(puzzle, 3, threads=1)
        decoder = partial(baselines.ldpc_decoder, share)
        peer = baselines.timed_peer("ldpc's BP-OSD", decoder, puzzle, result.count, repeats=3)
        yield Ratio(f"n = {n}, {share:.0%} planted: {result.count:,} presses", ours, *peer)
