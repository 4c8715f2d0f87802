"""Puzzles for the search's tests, and the simpler methods that it is held against."""

from dataclasses import replace

import numpy as np

from lightslab import Cells, Puzzle
from lightslab.algebra import algebra_of
from lightslab.backends.gf2_fast import Gf2Fast
from lightslab.search.cost_model import COST_MODEL
from lightslab.search.exact.split import pair_plan, probes, split
from lightslab.search.exact.transform import walsh


def tuned(model=COST_MODEL, **changes):
    """`gf2-fast` with another cost model."""
    backend = Gf2Fast()
    backend.cost_model = replace(model, **changes)
    return backend


def first_solution(puzzle):
    return algebra_of(puzzle.board).solution(puzzle.changes)


def all_solutions(puzzle):
    """A row of presses for each."""
    board = puzzle.board
    assert algebra_of(board).solution_count <= 1 << 16, "the solutions would not fit in memory"
    solutions = first_solution(puzzle).to_array(board.button_count)[None].astype(np.int16)
    for pattern, order in zip(*algebra_of(board).generators(), strict=True):
        multiples = np.arange(order)[:, None, None] * pattern % board.states
        solutions = ((solutions + multiples.astype(np.int16)) % board.states).reshape(
            -1, len(pattern)
        )
    return solutions


def least_valid_cost(puzzle):
    """By looking at every solution. None if the rules exclude them all."""
    solutions = all_solutions(puzzle)
    for rule in puzzle.rules:
        counts = solutions[:, rule.buttons_on(puzzle.board).indices()].sum(axis=1)
        at_most = np.inf if rule.at_most is None else rule.at_most
        solutions = solutions[(rule.at_least <= counts) & (counts <= at_most)]
    return min((solutions @ puzzle.cost_array()).tolist(), default=None)


def made_symmetric(values, kind):
    """A grid of values that one of the square's groups of symmetries keeps."""
    moves = [np.flipud, np.fliplr, lambda grid: grid[::-1, ::-1]]
    groups = [[moves[0]], [moves[1]], [moves[2]], moves[:2]]
    if values.shape[0] == values.shape[1]:
        groups += [[np.transpose], [moves[2], np.transpose], [moves[2], np.rot90]]
        groups += [[*moves[:2], np.transpose]]
    for move in groups[kind % len(groups)]:
        values = np.maximum(values, move(values))
    return values


def symmetric_puzzles(board, count):
    """All-on, and solvable targets with each kind of symmetry; every third has costs to match."""
    random = np.random.default_rng(board.shape)
    yield Puzzle.all_on(board)
    for kind in range(count):
        presses = made_symmetric(random.random(board.shape) < 0.2, kind)
        costs = made_symmetric(random.integers(0, 4, board.shape), kind) if kind % 3 == 2 else None
        yield Puzzle(board, board.press(Cells.from_flags(presses)), costs=costs)


def shrink_everything(monkeypatch, tail):
    """Tails of about this length, and pieces so small that every boundary is met."""
    monkeypatch.setattr(split, "MAX_STORED", 4 * tail)
    monkeypatch.setattr(pair_plan, "FIRST_RUN", 1)
    monkeypatch.setattr(split, "WORDS_PER_CALL", 2000)
    monkeypatch.setattr(walsh, "BLOCK_RANKS", (9,))
    monkeypatch.setattr(walsh, "BLOCKS_PER_CALL", 2)
    monkeypatch.setattr(walsh, "SPARE_ENTRIES", 1)


def treat_as_long(monkeypatch, probed=1 << 23):
    """Use symmetry on every board, and probe wherever that is correct, however slow."""
    monkeypatch.setattr(split, "LONG_FROM_NULLITY", 0)
    monkeypatch.setattr(split, "MAX_PROBED", probed)
    monkeypatch.setattr(probes, "KEYS_PER_BUCKET", 16)
    monkeypatch.setattr(pair_plan, "probe_seconds", lambda *_: 1e-12)
