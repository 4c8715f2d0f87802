"""Puzzles for the search's tests, and the simpler methods that it is held against."""

from dataclasses import replace

import numpy as np

import lightslab
from lightslab import Cells, Puzzle, Rule, Task
from lightslab.algebra import algebra_of
from lightslab.backends.gf2_fast import Gf2Fast
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import COST_MODEL, CostModel
from lightslab.search.exact.split.pieces import SplitTables


def tuned(model=COST_MODEL, **changes):
    """`gf2-fast` with another cost model."""
    backend = Gf2Fast()
    backend.cost_model = replace(model, **changes)
    return backend


def solve(puzzle, backend="gf2-fast", *arguments, **keywords):
    """By the search itself, where the default might let another solver win."""
    return lightslab.solve(puzzle, backend, *arguments, **keywords)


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


def valid_costs(puzzle):
    """By looking at every solution."""
    solutions = all_solutions(puzzle)
    for rule in puzzle.rules:
        buttons, weights, at_least, at_most = rule.row(puzzle.board)
        if at_least is not None:
            solutions = solutions[solutions[:, buttons] @ weights >= at_least]
        if at_most is not None:
            solutions = solutions[solutions[:, buttons] @ weights <= at_most]
    return (solutions @ puzzle.cost_array()).tolist()


def least_valid_cost(puzzle):
    """None if the rules exclude every solution."""
    return min(valid_costs(puzzle), default=None)


def random_rules(puzzle, random):
    """Rules with limits near the sums of one solution, so that they bind and may conflict."""
    solutions = all_solutions(puzzle)
    solution, rules = solutions[random.integers(len(solutions))], []
    for _ in range(random.integers(1, 5)):
        flags = random.random(len(solution)) < random.choice([0.1, 0.5, 1])
        largest = random.choice([0, 0, 3, 200, 10**10])  # 0 for a rule without weights
        weights = flags * (random.integers(-largest, largest + 1, len(flags)) if largest else 1)
        limit = int(solution @ weights + random.integers(-1, 2))
        sides = [["at_most"], ["at_least"], ["at_least", "at_most"]][random.integers(3)]
        if largest:
            terms = dict(enumerate(weights.tolist(), 1))
            rules.append(Rule(weights=terms, **dict.fromkeys(sides, limit)))
        else:
            rules.append(Rule(Cells.from_flags(flags), **dict.fromkeys(sides, max(0, limit))))
    return rules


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


def shrunk(tail, model=COST_MODEL):
    """Tails of about this length, and pieces so small that every boundary is met."""
    pieces = {"first_run": 1, "words_per_call": 2000, "scan_piece_seconds": (1e-9, 1e-9)}
    blocks = {"block_ranks": (9,), "blocks_per_call": 2, "spare_entries": 1}
    return replace(model, most_stored=4 * tail, **pieces, **blocks)


def as_if_long(probed=1 << 23, **changes):
    """Use symmetry on every board, and probe wherever that is correct, however slow."""
    free = ["probe_seconds", "bucket_visit_seconds", "probing_key_seconds", "wanted_key_seconds"]
    probing = {"most_probed": probed, "keys_per_bucket": 16, **dict.fromkeys(free, 1e-30)}
    return CostModel(**{"long_from_nullity": 0, **probing, **changes})


class WatchedWorkers(Workers):
    """They note each piece of a split's pairs that is handed out, with its tables and `best`."""

    def __init__(self):
        super().__init__(Task())
        self.handed_out = []

    def calls_in_order(self, subject, calls):
        if not isinstance(subject, SplitTables):
            return super().calls_in_order(subject, calls)
        return (self.carry_out(subject, **call.keywords) for call in calls)

    def carry_out(self, tables, piece, best, most_ties):
        self.handed_out.append((tables, piece, best))
        return self.search(tables, piece, best, most_ties)

    search = staticmethod(SplitTables.search)
