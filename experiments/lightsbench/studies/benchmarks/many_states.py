"""Measure lights with more than two states: any solution, and the proven minimum."""

from __future__ import annotations

import importlib.util
import logging
from collections.abc import Iterator

from lightsbench.studies.benchmarks.baselines import against_gray, flint_solver
from lightsbench.studies.benchmarks.timing import Ratio, cold_solve, seconds_of
from lightslab import Board, Counts, Puzzle, solve
from lightslab.runtime import isolation

LARGE_GRIDS = [(1000, 3), (1000, 4), (1000, 6), (5000, 3)]  # side and states
PEER_SIDE = 60
PROOF_SIDES = range(1, 53)
PROOF_EXAMPLE = 39
PAST_REACH = 53
_log = logging.getLogger("lightslab")


def _random(n: int, states: int = 3) -> Puzzle:
    return Puzzle.random(Board.grid(n, states=states), 1)


def _peak_mb(n: int, states: int) -> float:
    """Of a process that imports what it needs, makes a random puzzle and finds any solution."""
    outcome = isolation.run_isolated(lambda _: solve(_random(n, states), minimal=False).count)
    if outcome.value is None:
        raise RuntimeError(f"n = {n} with {states} states was not solved: {outcome.error}")
    return outcome.usage.peak_mb


def large_grids_with_states() -> Iterator[Ratio]:
    for n, states in LARGE_GRIDS:
        name = f"n = {n:,}, {states} states"
        seconds, _ = cold_solve(_random(n, states), 3, minimal=False)
        yield against_gray(f"any solution, {name}", seconds, 1 / 10)
        yield Ratio(f"memory, {name}", _peak_mb(n, states), "budget", 1024, "MB", 1)


def against_flint() -> Iterator[Ratio]:
    if importlib.util.find_spec("flint") is None:
        _log.warning("python-flint is not installed (the extra `speed`): its row is left out.")
        return
    puzzle = _random(PEER_SIDE)
    solver = flint_solver(puzzle)
    answers: list[Counts] = []
    theirs = seconds_of(lambda: answers.append(solver()))
    if not puzzle.is_solved_by(answers[0]):
        raise RuntimeError("python-flint's answer is wrong")
    ours, _ = cold_solve(puzzle, 5, minimal=False)
    what = f"python-flint on the whole matrix, n = {PEER_SIDE}, 3 states"
    yield Ratio(what, theirs, "gf2-fast", ours, at_least=30)


def proofs_with_states() -> Iterator[Ratio]:
    times = {n: cold_solve(_random(n))[0] for n in PROOF_SIDES}
    yield against_gray(f"minimum, n = {PROOF_EXAMPLE}, 3 states", times[PROOF_EXAMPLE], 1 / 20)
    every = f"minimum, n = {PROOF_SIDES[0]}..{PROOF_SIDES[-1]} together, 3 states"
    yield against_gray(every, sum(times.values()), 2)
    seconds = seconds_of(lambda: solve(_random(PAST_REACH)))
    yield against_gray(f"an answer and a bound, n = {PAST_REACH}, 3 states", seconds, None)
