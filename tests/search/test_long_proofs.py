"""Symmetry and probing, forced on boards that are small enough for the plain transform."""

from collections import Counter

import numpy as np
import pytest

from lightslab import Board, Puzzle, Task
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.split import probes
from lightslab.search.exact.split.classes import CLASSES
from lightslab.search.exact.split.split import Split
from lightslab.search.exact.split.symmetry import symmetries_of
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.signatures import signatures_of
from lightslab.search.heuristics.symmetric_solutions import SymmetricSolutions
from lightslab.search.method import Search
from search.simpler import (
    WatchedWorkers,
    all_solutions,
    as_if_long,
    first_solution,
    shrunk,
    solve,
    symmetric_puzzles,
    tuned,
)

GRIDS = [(4, 4), (9, 9), (11, 11), (16, 16), (19, 19), (23, 23), (7, 11), (11, 17), (9, 14)]
BOARDS = [*(Board.grid(*shape) for shape in GRIDS), Board.grid(10, wrap=True)]


def weighted(puzzle):
    signatures = signatures_of(puzzle.board)
    return signatures, signatures.weights(first_solution(puzzle), puzzle.cost_array())


def class_tables(signatures, weights):
    parts = [signatures.parity_classes.parity_class(each) for each in CLASSES]
    return [(part.signatures, weights[part.members], part.rank) for part in parts]


@pytest.fixture
def workers():
    with Workers(Task()) as workers:
        yield workers


@pytest.mark.parametrize("board", BOARDS, ids=repr)
def test_a_symmetry_keeps_every_score_of_every_class(board):
    sizes = set()
    for puzzle in symmetric_puzzles(board, 8):
        signatures, weights = weighted(puzzle)
        group = symmetries_of(signatures, weights)
        tables = [walsh.transform(*each) for each in class_tables(signatures, weights)]
        for which in CLASSES:
            original = tables[group.original(which)]
            for each in group.maps_to(which):
                images = each(np.arange(len(original)))
                assert len(np.unique(images)) == len(tables[which])
                assert np.array_equal(tables[which][images], original)
        sizes.add(len(group))
    assert max(sizes) > 1


def test_only_the_symmetries_of_both_target_and_costs_are_used():
    board = Board.grid(39)
    puzzles = [
        Puzzle.all_on(board),
        Puzzle.all_on(board, costs={1: 5}),
        Puzzle.all_on(board, costs={2: 5}),
        Puzzle.random(board, seed=1),
    ]
    assert [len(symmetries_of(*weighted(each))) for each in puzzles] == [8, 2, 1, 1]


def test_a_table_lists_one_entry_of_each_orbit_from_few_blocks(workers):
    model = CostModel(block_ranks=(9,))
    signatures, weights = weighted(Puzzle.all_on(Board.grid(47)))
    maps, own = symmetries_of(signatures, weights).maps_to(0), class_tables(signatures, weights)[0]
    table, scores = walsh.ScoreTable(*own, maps, model), walsh.transform(*own)
    listed = walsh.Entries.joined([each for each, _ in table.above(lambda: 10, workers)])
    assert np.array_equal(scores[listed.indices], listed.scores)
    orbits = np.array([each(listed.indices) for each in maps])
    assert np.array_equal(np.unique(orbits), np.flatnonzero(scores > 10))
    assert len(np.unique(orbits.min(axis=0))) == len(listed.indices)
    assert workers.done < walsh.ScoreTable(*own, model=model).seconds / 3


@pytest.mark.parametrize(("first", "second"), [(1, 1), (300, 7), (9, 2000)])
@pytest.mark.parametrize("per_bucket", [2, 4096])
def test_probing_finds_every_pair_that_gives_a_wanted_entry(first, second, per_bucket):
    model = CostModel(keys_per_bucket=per_bucket, probes_per_call=1000)
    random = np.random.default_rng([first, second])
    spread = random.permutation(43)[:10]  # few keys, so that many pairs match, but on all the bits
    keys = (random.integers(0, 2, (first + second + 200, 10)) << spread).sum(axis=1)
    left, right, wanted = np.split(keys, [first, first + second])
    scores = np.sort(random.integers(0, 9, 200))[::-1]
    for floor in (-1, 4, 8):
        matches = probes.Wanted(walsh.Entries(wanted, scores), model).matches(left, right, floor)
        found = {pair for i, j in matches for pair in zip(i.tolist(), j.tolist(), strict=True)}
        is_wanted = np.isin(left[:, None] ^ right, wanted[scores > floor])
        expected = set(map(tuple, np.argwhere(is_wanted).tolist()))
        assert expected <= found
        assert len(found - expected) <= first * second // 100


def check_with_tight_bounds(signatures, weights, workers, model, slack=1):
    """With the score to beat just below the optimum, a bound that is off by one loses it."""
    scores = walsh.transform(signatures.numbers(), weights, signatures.nullity)
    search = Split(signatures, weights, workers, model=model)
    *_, (choice, score) = search.improvements(int(scores.max()) - slack)
    assert scores[choice] == score == scores.max() <= search.tables.upper_bound


@pytest.mark.parametrize(
    "limits",
    [
        "few probed",
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("none", "short tails")),
    ],
)
def test_symmetry_and_probing_lose_no_optimum(limits):
    model = as_if_long(probed=32 if limits == "few probed" else 1 << 23)
    if limits == "short tails":
        model = shrunk(12, model)
    with WatchedWorkers() as workers:
        for board in BOARDS:
            randoms = [Puzzle.random(board, seed) for seed in range(2)]
            for number, puzzle in enumerate([*symmetric_puzzles(board, 8), *randoms]):
                slack = 1 if number % 4 else 30
                check_with_tight_bounds(*weighted(puzzle), workers, model, slack)
    probe_counts = Counter(len(piece.probes) for _, piece, _ in workers.handed_out)
    assert probe_counts[1] > 20
    assert limits == "none" or min(probe_counts[0], probe_counts[2]) > 5


def test_too_many_matches_fall_back_to_scoring(workers):
    for puzzle in symmetric_puzzles(Board.grid(19), 4):
        check_with_tight_bounds(*weighted(puzzle), workers, as_if_long(most_matches=0))


@pytest.mark.parametrize("n", [47, 61])
@pytest.mark.slow
def test_long_and_short_searches_agree_past_the_plain_transform(n):
    puzzles = list(symmetric_puzzles(Board.grid(n), 8))[::2]
    minima = [solve(puzzle).cost for puzzle in puzzles]
    backend = tuned(as_if_long(probed=2000), block_ranks=(9, 13))
    assert [solve(puzzle, backend).cost for puzzle in puzzles] == minima


@pytest.mark.parametrize("shape", [(4, 4), (9, 9), (11, 11), (16, 16), (7, 11)])
def test_the_heuristic_finds_the_best_of_the_symmetric_solutions(shape):
    for puzzle in symmetric_puzzles(Board.grid(*shape), 8):
        grids = all_solutions(puzzle).reshape(-1, *shape)
        grids = grids[(grids == grids[:, ::-1, ::-1]).all(axis=(1, 2))]
        images = [grids[:, ::-1], grids.swapaxes(1, 2), np.rot90(grids, axes=(1, 2))]
        kept = [
            grids[(grids == each).all(axis=(1, 2))] for each in images if each.shape == grids.shape
        ]
        costs = np.concatenate(kept).reshape(-1, puzzle.board.button_count) @ puzzle.cost_array()
        search = Search(puzzle, first_solution(puzzle), Task(puzzle=puzzle))
        first_cost = search.cost
        SymmetricSolutions(puzzle).run(search, 1)
        assert search.cost == costs.min(initial=first_cost)
        assert puzzle.is_solved_by(search.best)
