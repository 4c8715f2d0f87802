"""Measure the searches for boards whose solutions are too many to go through: the trellis on
narrow boards, and prices on puzzles that were made by a few presses."""

from __future__ import annotations

import importlib.util
import logging
import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from lightsbench.studies.benchmarks.baselines import against_gray
from lightsbench.studies.benchmarks.timing import Ratio, cold_solve
from lightslab import Board, Cells, Puzzle, solve
from lightslab.board import wires_of
from lightslab.puzzle import planted_presses
from lightslab.runtime import isolation

SEEDS = range(3)
IGNORED = [(12, 0.3, 1 / 50), (12, 0.5, 1 / 50), (14, 0.3, 1), (18, 0.3, None), (26, 0.5, None)]
PROVEN = [(159, 0.05, 1 / 20), (159, 0.1, None), (319, 0.1, None), (159, 0.15, None)]
BOUNDED = [(159, 0.1, 0.98), (319, 0.1, 0.98), (159, 0.15, None), (159, 0.25, None)]
SHORT_LIMIT = 1.0  # seconds
PEER_CASES = [(30, 0.05), (47, 0.05), (61, 0.05), (79, 0.05), (79, 0.1), (79, 0.15), (159, 0.05)]
PEER_LIMIT = 20  # seconds
_log = logging.getLogger("lightslab")


def _with_ignored(n: int, share: float, seed: int) -> Puzzle:
    board = Board.grid(n)
    return Puzzle.all_on(board, ignore=planted_presses(board, share, seed))


def _planted(n: int, share: float) -> tuple[Puzzle, int]:
    board = Board.grid(n)
    return Puzzle.planted(board, share, 1), len(planted_presses(board, share, 1))


def narrow_boards() -> Iterator[Ratio]:
    for n, share, target in IGNORED:
        slowest = max(cold_solve(_with_ignored(n, share, seed))[0] for seed in SEEDS)
        what = f"n = {n}, all-on, {share:.0%} of the lights ignored, slowest of {len(SEEDS)}"
        yield against_gray(what, slowest, target)
    toggles = [*Board.grid(10).toggles(), *Board.grid(10, neighbourhood="neighbours").toggles()]
    seconds, _ = cold_solve(Puzzle.all_on(Board.wired(100, toggles)))
    yield against_gray("n = 10, all-on, two buttons a cell", seconds, 1 / 50)


def few_presses() -> Iterator[Ratio]:
    for n, share, target in PROVEN:
        seconds, _ = cold_solve(_planted(n, share)[0])
        yield against_gray(f"proof, n = {n}, {share:.0%} planted", seconds, target)
    for n, share, target in BOUNDED:
        puzzle, planted = _planted(n, share)
        result, what = solve(puzzle), f"n = {n}, {share:.0%} planted"
        yield Ratio(f"answer, {what}", result.count or 0, "planted", planted, "presses", at_most=1)
        bound = result.lower_bound or 0
        yield Ratio(f"bound, {what}", bound, "planted", planted, "presses", at_least=target)

    puzzle, planted = _planted(79, 0.05)
    count = solve(puzzle, time_limit=SHORT_LIMIT, threads=1).count or np.inf
    what = f"answer in {SHORT_LIMIT:g} s on one thread, n = 79, 5% planted"
    yield Ratio(what, count, "planted", planted, "presses", at_most=1)

    board = Board.from_matrix(np.random.default_rng(1).integers(0, 2, (80, 160)))
    seconds, _ = cold_solve(Puzzle(board, board.press([3, 77, 150])))
    yield against_gray("proof, random 80 × 160 matrix, 3 presses planted", seconds, None)


def against_bp_osd() -> Iterator[Ratio]:
    """The decoder's time to be built and to answer, against ours to answer and to prove it."""
    if importlib.util.find_spec("ldpc") is None:
        _log.warning("ldpc is not installed, so BpOsdDecoder is left out: install the speed extra.")
        return
    for n, share in PEER_CASES:
        puzzle, planted = _planted(n, share)
        ours, _ = cold_solve(puzzle, threads=1)
        outcome = isolation.run_isolated(partial(_bp_osd, puzzle, share), seconds=PEER_LIMIT)
        what = f"n = {n}, {share:.0%} planted"
        if outcome.value is None:
            stopped = f"ldpc BP-OSD, stopped unfinished ({outcome.ending}): {what}"
            yield Ratio(stopped, outcome.usage.wall_seconds, "gf2-fast", ours)
            continue
        count, building, decoding = outcome.value
        is_found = count <= planted
        what += "" if is_found else f" (it answers {count:,} for {planted:,})"
        target = 1 if is_found else None
        yield Ratio(f"ldpc BP-OSD: {what}", building + decoding, "gf2-fast", ours, at_least=target)
        yield Ratio(f"ldpc BP-OSD, once built: {what}", decoding, "gf2-fast", ours)


def _bp_osd(puzzle: Puzzle, share: float, _: object) -> tuple[int, float, float]:
    """How many presses the decoder finds, and its seconds to be built and to decode."""
    from ldpc import BpOsdDecoder
    from scipy.sparse import csr_matrix

    board, wires = puzzle.board, wires_of(puzzle.board)
    entries = np.ones(len(wires.lights), np.uint8), (wires.lights, wires.buttons)
    matrix = csr_matrix(entries, (board.light_count, board.button_count))
    started = time.perf_counter()
    decoder = BpOsdDecoder(
        matrix, error_rate=share, max_iter=50, bp_method="product_sum", schedule="serial"
    )
    built = time.perf_counter()
    presses = Cells.from_flags(decoder.decode(puzzle.changes.to_array(board.light_count)))
    ended = time.perf_counter()
    if not puzzle.is_solved_by(presses):
        raise RuntimeError("the decoder's presses are no solution")
    return len(presses), built - started, ended - built
