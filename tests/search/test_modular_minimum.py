"""The cheapest solution with more than two states, against brute force and known minima."""

import itertools
import math
import pickle

import numpy as np
import pytest

from lightslab import Board, Puzzle, solve
from lightslab.algebra import algebra_of
from lightslab.algebra.cache import forget_boards
from lightslab.counts import Counts
from lightslab.runtime.task import OutOfTime, Task
from lightslab.search.exact.modular import exact, groups, layout, transform
from lightslab.search.exact.modular.exact import ModularTransform
from lightslab.search.exact.modular.transform import CostTable, with_choice
from lightslab.search.heuristics import modular_local as local
from lightslab.search.heuristics.modular_local import ModularLocalSearch
from lightslab.search.method import Search
from search.simpler import tuned

STATES = [3, 4, 5, 6, 8, 9, 12]


@pytest.fixture
def in_blocks(monkeypatch):
    """The path of large tables, in blocks and pieces so small that there are many."""
    monkeypatch.setattr(layout, "MAX_WHOLE_ADDITIONS", 0)
    monkeypatch.setattr(layout, "MAX_LANES", 12)
    monkeypatch.setattr(layout, "MAX_ROWS", 40)
    monkeypatch.setattr(exact, "_SHORTEST_PIECE_SECONDS", 1e-7)
    monkeypatch.setattr(exact, "_PIECES", 5)


@pytest.fixture(params=["whole", "blocks"])
def both_paths(request):
    if request.param == "blocks":
        request.getfixturevalue("in_blocks")


def all_vectors(bounds):
    """The first entry counts fastest, like the digits of a choice."""
    return np.array(list(itertools.product(*map(range, bounds[::-1]))), np.int64)[:, ::-1]


def small_puzzles(states):
    """Each with its minimum, from trying every way to press the buttons."""
    rng = np.random.default_rng(states)
    buttons = int(math.log(25_000, states))
    presses, divisors = all_vectors([states] * buttons), [1, 1, 2, 3]
    for index in range(10):
        lights = rng.integers(1, buttons)
        wired = rng.random((lights, buttons)) < 0.6
        matrix = rng.integers(0, states, wired.shape) * wired * rng.choice(divisors, (lights, 1))
        costs = rng.integers(0, [2, 9, 10**5, 10**12][index % 4], buttons) if index else 1
        costs = np.broadcast_to(costs, buttons)
        effects = presses @ matrix.T % states
        changes = effects[rng.integers(len(effects))]
        board = Board.from_matrix(matrix % states, states=states)
        puzzle = Puzzle(board, Counts.from_array(changes), costs=costs.tolist())
        yield puzzle, (presses[(effects == changes).all(axis=1)] @ costs).min()


def searched(method, puzzle, seconds=math.inf, **task):
    search = Search(puzzle, algebra_of(puzzle.board).solution(puzzle.changes), Task(**task))
    method(puzzle).run(search, seconds)
    assert puzzle.is_solved_by(search.best)
    return search


@pytest.mark.parametrize("states", STATES)
def test_the_transform_against_brute_force(both_paths, states):
    for puzzle, minimum in small_puzzles(states):
        search = searched(ModularTransform, puzzle)
        assert search.cost == search.lower_bound == minimum


@pytest.mark.parametrize("states", STATES)
def test_local_search_is_honest_against_brute_force(monkeypatch, states):
    monkeypatch.setattr(local, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(ModularLocalSearch, "_prove_quick_groups", lambda _, own, __: own.groups)
    for puzzle, minimum in small_puzzles(states):
        search = searched(ModularLocalSearch, puzzle, 0.002)
        assert search.lower_bound <= minimum <= search.cost


@pytest.mark.parametrize(
    ("states", "inner", "middle", "outer"),
    [
        (3, (3,) * 5, (3, 3), (3, 3)),
        (3, (3,), (3, 3, 3), ()),
        (12, (4, 3), (4, 3, 2), (2, 3)),
        (256, (256,), (), (4, 2)),
        (251, (251,), (), ()),
    ],
)
def test_every_block_agrees_with_adding_up(states, inner, middle, outer):
    rng, orders = np.random.default_rng(0), inner + middle + outer
    patterns = np.array([rng.integers(0, n, 40) * (states // n) for n in orders], np.uint8)
    presses, costs = rng.integers(0, states, 40).astype(np.uint8), rng.integers(0, 9, 40)
    expected = (presses + all_vectors(orders) @ patterns) % states @ costs
    table = CostTable(patterns, orders, presses, costs, states)
    if table.layout.is_whole:
        assert np.array_equal(table.whole(), expected)
    table.layout = layout.Layout(inner, middle, outer, states, 40, table.layout.cost_bytes)
    table = pickle.loads(pickle.dumps(table))
    by_block = expected.reshape(table.layout.block_count, -1)
    for first, end in itertools.combinations(range(len(by_block) + 1), 2):
        cost, choice = table.cheapest_in(range(first, end))
        assert cost == expected[choice] == by_block[first:end].min()
        assert with_choice(presses, patterns, orders, choice, states) @ costs == cost


def test_the_kernel_has_the_layouts_lanes():
    transform.prepare(transform.KERNELS)
    from lightslab.search.exact.modular import transform_kernels

    assert transform_kernels.ROW_LANES == layout.ROW_LANES


def test_the_table_of_all_on_minima(published):
    for row in published("many_state_all_on.csv"):
        result = solve(Puzzle.all_on(Board.grid(int(row["n"]), states=int(row["states"]))))
        expected = ("optimal", int(row["minimum"])) if row["minimum"] else ("unsolvable", None)
        assert (result.status, result.count) == expected


def test_threads_do_not_change_the_answer(monkeypatch):
    monkeypatch.setattr(exact, "_SHORTEST_PIECE_SECONDS", 1e-4)
    puzzle = Puzzle.random(Board.grid(26, states=3), 1)
    one, three = (searched(ModularTransform, puzzle, threads=count) for count in (1, 3))
    assert one.is_proven
    assert one.best == three.best


def rooms(count, states):
    """count × count rooms of 4 × 4, with walls of missing cells between them."""
    rows, cols = np.indices((5 * count - 1,) * 2)
    walls = np.flatnonzero((rows % 5 == 4) | (cols % 5 == 4)) + 1
    return Board.grid(5 * count - 1, missing=walls, states=states)


def test_separate_groups_are_proven_apart():
    board = rooms(5, 6)
    assert board.nullity == 100
    assert len(groups.groups_of(board)) == 25
    for method in ModularTransform, ModularLocalSearch:
        search = searched(method, Puzzle.all_on(board), 1)
        assert search.cost == search.lower_bound == 25 * 4


def test_past_reach_a_few_presses_are_found_again():
    puzzle = Puzzle.planted(Board.grid(53, states=3), 0.03, 1)
    assert ModularTransform(puzzle).proof_seconds() == math.inf
    search = searched(ModularLocalSearch, puzzle, 0.2)
    assert search.lower_bound <= search.cost < 200 < len(search.first)


def test_with_only_some_patterns_no_bound_is_claimed(monkeypatch):
    monkeypatch.setattr(groups, "MAX_ENTRIES", 2000)
    monkeypatch.setattr(groups, "MAX_ENTRIES_OF_FEW", 2000)
    forget_boards()
    puzzle = Puzzle.random(Board.grid(17, states=3), 1)
    assert not ModularTransform(puzzle).applies()
    search = searched(ModularLocalSearch, puzzle, 0.1)
    forget_boards()
    assert search.lower_bound == 0
    assert search.cost < len(search.first)


def test_a_stopped_proof_goes_on_from_its_checkpoint(in_blocks, monkeypatch, tmp_path):
    backend = tuned(methods=("modular-transform",))
    puzzle, path = Puzzle.random(Board.grid(17, states=3), 1), tmp_path / "proof"
    expected = solve(puzzle, backend)
    cheapest_in, begun = CostTable.cheapest_in, []

    def stop_at_the_fourth(table, blocks):
        begun.append(blocks.start)
        if len(begun) == 4:
            raise OutOfTime
        return cheapest_in(table, blocks)

    monkeypatch.setattr(CostTable, "cheapest_in", stop_at_the_fourth)
    assert solve(puzzle, backend, threads=1, checkpoint=path).status == "feasible"
    before = len(begun)
    resumed = solve(puzzle, backend, threads=1, checkpoint=path)
    assert begun[before] == begun[3] > 0
    assert (resumed.status, resumed.presses) == ("optimal", expected.presses)
