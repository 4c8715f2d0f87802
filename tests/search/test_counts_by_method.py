"""Each way to count against a look at every solution: zero costs, ties, symmetry, rules, parts."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from boards.kinds import apart, wide
from lightslab import Board, Puzzle, Task, TooLarge
from lightslab.runtime.task import OutOfTime
from lightslab.search.cost_model import COST_MODEL, CostModel
from lightslab.search.counting import count
from search.simpler import (
    as_if_long,
    first_solution,
    random_rules,
    shrunk,
    solve,
    symmetric_puzzles,
    valid_costs,
)
from search.small_puzzles import cases

SMALL_PIECES = {"scan_piece_seconds": (1e-9, 1e-4), "plain_nullity": 0}
SMALL_LANES = {"most_whole_additions": 0, "most_lanes": 12, "most_rows": 40, "call_seconds": 1e-6}
RECTANGLES = [Board.grid(*shape) for shape in [(4, 4), (9, 9), (16, 16), (7, 11), (9, 14)]]


def counted(puzzle, every_cost=False, model=COST_MODEL, **task):
    return count(puzzle, first_solution(puzzle), Task(threads=2, **task), every_cost, model)


def check(puzzle, model):
    ways = Counter(valid_costs(puzzle))
    assert counted(puzzle, False, model) == dict(sorted(ways.items())[:1])
    if model.methods != ("split",):
        assert counted(puzzle, True, model) == ways


def with_ties(board):
    """Symmetric targets, and then random ones on which ever more of the buttons are free."""
    yield from symmetric_puzzles(board, 8)
    for seed, paid_share in enumerate([1, 1, 0.5, 0.1, 0.03, 0]):
        costs = np.random.default_rng(seed).random(board.button_count) < paid_share
        yield Puzzle.random(board, seed, costs=costs.astype(int))


@pytest.mark.parametrize(
    "changes",
    [
        {"methods": ("transform", "modular-transform", "rules")},
        {"methods": ("transform", "modular-transform", "rules"), **SMALL_PIECES, **SMALL_LANES},
        {"methods": ("rules",), "block_solutions": 256},
        {"instant_seconds": 1e-300},
        {"instant_seconds": 1e-300, "tiny_solutions": 0},
    ],
    ids=["whole", "blocks", "visits", "tiny parts", "parts"],
)
def test_small_puzzles_with_any_states_and_costs(changes):
    for puzzle, _, _ in cases()[::5]:
        check(puzzle, CostModel(**changes))


@pytest.mark.parametrize("block_ranks", [(9,), (9, 13)])
def test_compiled_blocks_of_the_transform(block_ranks):
    model = CostModel(
        methods=("transform",), block_ranks=block_ranks, spare_entries=1, **SMALL_PIECES
    )
    for puzzle in list(with_ties(Board.grid(23)))[::3]:
        check(puzzle, model)
    check(Puzzle.random(Board.grid(23), 1, costs=np.arange(529) + 100), model)  # past 16 bits


def test_lanes_that_fill_more_than_one_vector():
    model = CostModel(methods=("modular-transform",), most_whole_additions=0, most_rows=9)
    board = Board.grid(9, wrap=True, states=3)
    for costs in (None, np.arange(81) % 5 == 0, [0] * 81):
        check(Puzzle.all_on(board, costs=None if costs is None else np.array(costs, int)), model)


@pytest.mark.parametrize(
    "model",
    [
        COST_MODEL,
        as_if_long(),
        as_if_long(32),
        shrunk(12, as_if_long()),
        as_if_long(most_matches=0),
    ],
    ids=["plain", "long", "few probed", "short tails", "too many matches"],
)
@pytest.mark.slow
def test_the_split_counts_each_optimum_once(model):
    model = replace(model, methods=("split",), plain_nullity=0)
    for board in [*RECTANGLES, Board.grid(6, wrap=True)]:
        for puzzle in with_ties(board):
            check(puzzle, model)


def test_the_split_and_the_transform_agree_past_enumeration():
    by_split, by_transform = as_if_long(methods=("split",)), CostModel(methods=("transform",))
    for puzzle in with_ties(Board.grid(62)):
        assert counted(puzzle, model=by_split) == counted(puzzle, model=by_transform)


def test_with_too_many_ties_the_split_gives_way():
    puzzle, model = Puzzle.all_on(Board.grid(19)), CostModel(plain_nullity=0, most_ties=5)
    with pytest.raises(TooLarge, match="tie"):
        counted(puzzle, model=replace(model, methods=("split",)))
    assert counted(puzzle, model=replace(model, score_seconds=1e-6)) == {141: 28}


@pytest.mark.parametrize("block_solutions", [16, 1 << 16])
def test_rules(block_solutions):
    model = CostModel(methods=("rules",), block_solutions=block_solutions)
    boards = [Board.grid(3), Board.grid(9), wide(5, 12, 1), Board.grid(5, states=6)]
    for seed in range(40):
        board, random = boards[seed % len(boards)], np.random.default_rng(seed)
        costs, rules = random.integers(0, 3, board.button_count), Puzzle.random(board, seed)
        check(Puzzle.random(board, seed, costs=costs, rules=random_rules(rules, random)), model)


def test_parts_multiply_past_64_bits():
    room = Counter(valid_costs(Puzzle.all_on(Board.grid(4))))
    puzzle = Puzzle.all_on(apart([Board.grid(4)] * 70))
    ways = counted(puzzle, every_cost=True)
    assert counted(puzzle) == {70 * min(room): room[min(room)] ** 70} == dict([min(ways.items())])
    assert sum(ways.values()) == 16**70
    assert sum(cost * number for cost, number in ways.items()) == 70 * 8 * 16**70


def test_free_buttons_multiply_past_64_bits():
    board = Board.grid(79)
    assert counted(Puzzle.all_on(board, costs=[0] * 79**2)) == {0: 2**64}


def test_a_large_distribution_adds_up_and_begins_with_the_optima():
    puzzle = Puzzle.all_on(Board.grid(64))
    ways = counted(puzzle, every_cost=True)
    assert (sum(ways.values()), min(ways)) == (2**28, solve(puzzle).count)
    assert dict([min(ways.items())]) == counted(puzzle)


def test_a_count_out_of_reach_is_refused_unless_it_is_asked_for():
    puzzle = Puzzle.all_on(Board.grid(19))
    hurried = CostModel(proof_budget_seconds=1e-9)
    with pytest.raises(TooLarge, match="time limit"):
        counted(puzzle, model=hurried)
    assert counted(puzzle, model=hurried, time_limit=math.inf) == {141: 28}
    with pytest.raises(TooLarge, match="too many solutions"):
        counted(Puzzle.all_on(Board.grid(159)), time_limit=math.inf)


def test_a_long_count_reports_progress_and_can_be_stopped():
    def stop(progress):
        assert 0 < progress.done < 1
        task.time_limit = 0

    puzzle, task = Puzzle.all_on(Board.grid(39)), Task(on_progress=stop)
    with pytest.raises(OutOfTime):
        count(puzzle, first_solution(puzzle), task, every_cost=True)


@pytest.mark.slow
def test_too_many_different_costs_are_refused():
    costs = np.random.default_rng(1).integers(10**12, size=62**2)
    with pytest.raises(TooLarge, match="different costs"):
        counted(Puzzle.all_on(Board.grid(62), costs=costs), every_cost=True)
