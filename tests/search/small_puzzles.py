"""Seeded puzzles with any states and costs, and their minima by trying every solution."""

import random
from functools import cache

import numpy as np

from lightslab import Board, Puzzle, Task
from lightslab.algebra import algebra_of
from lightslab.counts import pattern_of
from lightslab.search.cost_model import COST_MODEL
from lightslab.search.method import Search
from lightslab.solving.reductions import Reduction

MOST_SOLUTIONS = 5000
COSTS = [[1], [1], [7], [0, 1, 2], range(1, 10), range(3000), [1, 10**6, 10**12]]


def _board(rng, states):
    longest = {2: 7, 3: 4, 4: 4}.get(states, 3)
    rows, cols = rng.randint(1, longest), rng.randint(2, longest + 1)
    kind = rng.choice(["grid", "torus", "ignored", "matrix"])
    if kind == "matrix":
        steps = [
            [rng.randrange(states) * rng.randint(0, 1) for _ in range(rows + cols)]
            for _ in range(rows)
        ]
        return Board.from_matrix(np.array(steps), states=states)
    cells = range(1, rows * cols + 1)
    if kind == "torus":
        return Board.grid(min(rows, 3), cols, wrap=True, states=states)
    board = Board.grid(rows, cols, states=states, broken=rng.sample(cells, rng.randint(0, 1)))
    ignore = rng.sample(cells, len(cells) // 4 if kind == "ignored" else 0)
    return Reduction(Puzzle(board, ignore=ignore)).puzzle.board


def every_solution(puzzle):
    algebra, board = algebra_of(puzzle.board), puzzle.board
    solutions = algebra.solution(puzzle.changes).to_array(board.button_count)[None].astype(int)
    for pattern, order in zip(*algebra.generators(), strict=True):
        multiples = np.outer(np.arange(order), pattern)
        solutions = (solutions[:, None] + multiples).reshape(-1, board.button_count) % board.states
    return solutions


@cache
def cases(count=300):
    """Each is a puzzle, its minimum, and solutions to start from: the dearest, and a runner-up."""
    rng, found = random.Random(1), []
    while len(found) < count:
        board = _board(rng, rng.choice([2, 2, 2, 2, 3, 3, 4, 5, 6]))
        if not 1 < algebra_of(board).solution_count <= MOST_SOLUTIONS:
            continue
        costs = rng.choices(rng.choice(COSTS), k=board.button_count)
        puzzle = Puzzle.planted(board, rng.choice([0.1, 0.2, 0.5]), len(found), costs=costs)
        solutions = every_solution(puzzle)
        totals = solutions @ puzzle.cost_array()
        runner_up = np.where(totals > totals.min(), totals, totals.max() + 1).argmin()
        starts = [pattern_of(solutions[at], board.states) for at in (totals.argmax(), runner_up)]
        found.append((puzzle, int(totals.min()), starts))
    return found


def searched(method, puzzle, start=None, seconds=1.0, model=COST_MODEL):
    """The search after one run of one method alone."""
    if start is None:
        start = algebra_of(puzzle.board).solution(puzzle.changes)
    search = Search(puzzle, start, Task(), on_gain=lambda _: None, model=model)
    method(puzzle, model).run(search, seconds)
    assert puzzle.is_solved_by(search.best)
    return search
