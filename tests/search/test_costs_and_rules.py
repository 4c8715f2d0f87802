"""Costs and rules in `gf2-fast`, against a look at every solution."""

from collections import Counter

import numpy as np
import pytest

from boards.kinds import apart, wide
from lightslab import Board, Cells, Puzzle, Rule, Task
from lightslab.search.cost_model import COST_MODEL
from lightslab.search.exact.split.split import ClassSplit
from lightslab.search.exact.transform.blocks import WholeTransform
from lightslab.search.heuristics.local import LocalSearch
from lightslab.search.method import Search
from lightslab.solving.estimates import proof_seconds
from search.simpler import first_solution, least_valid_cost, random_rules, solve, tuned

COSTS = {
    "small": lambda random, size: random.integers(1, 10, size),
    "half free": lambda random, size: random.integers(0, 2, size),
    "nearly all free": lambda random, size: (random.random(size) < 0.05).astype(int),
    "past 16 bits": lambda random, size: random.integers(0, 10**5, size),
    "huge": lambda random, size: 2**53 // size - random.integers(0, 3, size),
    "a few huge": lambda random, size: np.where(random.random(size) < 0.02, 10**14, 1),
}


def with_costs(board, kind, seed):
    costs = COSTS[kind](np.random.default_rng(seed), board.button_count)
    return Puzzle.random(board, seed, costs=costs)


def cost_by(method, puzzle):
    search = Search(puzzle, first_solution(puzzle), Task(puzzle=puzzle))
    method(puzzle).run(search)
    assert puzzle.is_solved_by(search.best)
    assert search.is_proven
    return search.cost


def rows_of(board, **limits):
    rows, cols = board.shape
    return [Rule(range(1 + row * cols, 1 + (row + 1) * cols), **limits) for row in range(rows)]


@pytest.mark.parametrize("kind", COSTS)
def test_costs_are_exact_in_both_searches(kind):
    for seed, shape in enumerate([(4, 4), (5, 5), (9, 9), (11, 11), (16, 16), (7, 11), (23, 23)]):
        puzzle = with_costs(Board.grid(*shape), kind, seed)
        least = least_valid_cost(puzzle)
        assert solve(puzzle).cost == cost_by(ClassSplit, puzzle) == least


@pytest.mark.parametrize("kind", COSTS)
def test_costs_are_exact_in_compiled_blocks(kind):
    puzzle = with_costs(Board.grid(62), kind, 1)
    assert puzzle.board.nullity == 24
    assert cost_by(WholeTransform, puzzle) == cost_by(ClassSplit, puzzle)


def test_costs_fold_onto_a_tile():
    for kind in COSTS:
        puzzle = with_costs(Board.grid(14, 24), kind, 2)
        assert solve(puzzle, tuned(tiled_from_cells=0)).cost == least_valid_cost(puzzle)


@pytest.mark.parametrize("kind", COSTS)
def test_copies_of_a_part_each_keep_their_own_costs(kind):
    pieces = [Board.grid(4), wide(6, 16, 1)] * 3
    board = apart(pieces)
    puzzle = Puzzle(board, board.press(board.buttons), costs=with_costs(board, kind, 3).costs)
    ends = np.cumsum([piece.button_count for piece in pieces])
    alone = [
        Puzzle(piece, piece.press(piece.buttons), costs=costs)
        for piece, costs in zip(pieces, np.split(puzzle.cost_array(), ends), strict=False)
    ]
    result = solve(puzzle, tuned(instant_seconds=1e-300))
    assert (result.status, result.cost) == ("optimal", sum(map(least_valid_cost, alone)))


def test_local_search_goes_by_cost():
    puzzle = with_costs(Board.grid(19), "past 16 bits", 1)
    search = Search(puzzle, first_solution(puzzle), Task(puzzle=puzzle))
    LocalSearch(puzzle).run(search, 0.2)
    assert search.cost == cost_by(WholeTransform, puzzle)


@pytest.mark.parametrize("blocks", ["whole", "tiny", "by tables"])
def test_rules_agree_with_a_look_at_every_solution(blocks):
    changes = {} if blocks == "whole" else {"block_solutions": 16, "instant_seconds": 1e-300}
    if blocks == "by tables":
        changes |= {"row_addition_seconds": 0}
    boards = [Board.grid(n) for n in (3, 4, 5, 9)] + [Board.grid(6, wrap=True), wide(5, 12, 1)]
    boards += [Board.grid(5, states=3), Board.grid(4, states=4), Board.grid(5, states=6)]
    boards += [Board.grid(2, states=255)]
    statuses, backend = Counter(), tuned(**changes)
    for seed in range(50):
        board, random = boards[seed % len(boards)], np.random.default_rng([seed, len(blocks)])
        costs = random.integers(0, 4, board.button_count) if seed % 3 else None
        rules = random_rules(Puzzle.random(board, seed), random)
        puzzle = Puzzle.random(board, seed, costs=costs, rules=rules)
        least, result = least_valid_cost(puzzle), solve(puzzle, backend)
        assert (result.status, result.cost) == ("infeasible" if least is None else "optimal", least)
        assert (solve(puzzle, backend, minimal=False).presses is None) == (least is None)
        statuses[result.status] += 1
    assert min(statuses["optimal"], statuses["infeasible"]) > 8


@pytest.mark.parametrize("count", [600, 20_000])
def test_a_long_chain_of_rules(count):
    """Each rule ties a button to the next as one solution has them, so that one alone is valid."""
    board = Board.grid(30)
    dear = Cells.from_flags(np.random.default_rng(1).random(900) < 0.5)
    links = [(1 + link % 899, 2 + link % 899) for link in range(count)]
    rules = [
        Rule(weights={a: 1, b: -1}, at_least=0, at_most=0)
        if (a in dear) == (b in dear)
        else Rule([a, b], at_least=1, at_most=1)
        for a, b in links
    ]
    result = solve(Puzzle(board, board.press(dear), rules=rules))
    assert (result.status, result.presses, result.method) == ("optimal", dear, "rules")


def test_sixteen_million_solutions_are_visited_with_no_flag():
    board = Board.grid(62)
    free = solve(Puzzle.random(board, 1))
    puzzle = Puzzle.random(board, 1, rules=[Rule(at_least=free.count + 1)])
    result = solve(puzzle)
    assert (board.nullity, result.status) == (24, "optimal")
    assert result.count > free.count
    by_rows = Puzzle.random(board, 1, rules=rows_of(board, at_most=40))
    assert proof_seconds(by_rows) < COST_MODEL.proof_budget_seconds


def test_the_search_without_rules_settles_what_it_can():
    board = Board.grid(61)  # too many solutions to visit
    least = solve(Puzzle.all_on(board)).count
    assert solve(Puzzle.all_on(board, rules=[Rule(at_most=least)])).status == "optimal"
    assert solve(Puzzle.all_on(board, rules=[Rule(at_most=least - 1)])).status == "infeasible"
    endless = Puzzle.all_on(Board.grid(159), rules=[Rule(at_most=100)])
    assert solve(endless, time_limit=np.inf).status == "infeasible"


@pytest.mark.parametrize(("at_least", "status"), [(31, "unknown"), (22, "feasible")])
def test_too_many_solutions_end_with_a_true_bound_and_no_broken_rule(at_least, status):
    board = Board.grid(61)
    puzzle = Puzzle.all_on(board, rules=rows_of(board, at_least=at_least))
    result = solve(puzzle, tuned(turn_seconds=0.2))
    assert (result.status, result.limit) == (status, "reach")
    assert result.lower_bound == solve(Puzzle.all_on(board)).count
    assert result.presses is None or puzzle.is_solved_by(result.presses)


def test_the_estimate_knows_of_reductions_symmetry_and_the_limits_of_the_methods():
    assert proof_seconds(Puzzle.all_on(Board.grid(6))) == 0
    assert proof_seconds(Puzzle.all_on(Board.grid(6), ignore=[1, 2])) > 0
    assert proof_seconds(Puzzle.random(Board.grid(159), 1)) == np.inf
    board = Board.grid(123)
    assert proof_seconds(Puzzle.all_on(board)) < proof_seconds(Puzzle.random(board, 1)) / 7
