"""The algebra with more than two states, against brute force and the definitions."""

import itertools
import math
import random
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from boards.kinds import expander, in_short_calls, some
from lightslab import Board, Puzzle, solve
from lightslab.algebra import algebra_of
from lightslab.algebra.modular.front import ModularFront
from lightslab.algebra.modular.linear_system import COMPILED_FROM, KERNELS, LinearSystem
from lightslab.board import wires_of
from lightslab.counts import Counts, pattern_of
from lightslab.runtime.deadline import running
from lightslab.runtime.task import OutOfTime, Task

STATES = [3, 4, 5, 6, 8, 9, 12]


along_a_front = partial(in_short_calls, ModularFront)


def random_matrix(rng, lights, buttons, states, share=0.6):
    """Many of its rows are multiples of a divisor of the states, and so have no inverse."""
    divisors = [1, *(d for d in range(1, states) if states % d == 0)]
    matrix = rng.integers(0, states, (lights, buttons)) * (rng.random((lights, buttons)) < share)
    return matrix * rng.choice(divisors, (lights, 1)) % states


def all_vectors(bounds):
    return np.array(list(itertools.product(*map(range, bounds))), np.int64, ndmin=2)


def answer_is_proven(board, algebra, changes):
    """Whether there is a solution. Either way, the answer is checked against its definition."""
    wires, states = wires_of(board), board.states
    pattern = pattern_of(changes, states)
    presses, witness = algebra.solution(pattern), algebra.witness(pattern)
    if presses is None:
        weights = witness.to_array(board.light_count).astype(np.int64)
        assert weights.max() < states
        assert not (wires.weighed(weights) % states).any()
        assert weights @ changes % states
    else:
        assert witness is None
        times = presses.to_array(board.button_count)
        assert times.max() < states
        assert not times[~board.buttons.to_flags(board.button_count)].any()
        assert np.array_equal(wires.stepped(times) % states, changes)
    return presses is not None


def check(board, algebra, rng):
    wires, states = wires_of(board), board.states
    patterns, orders = algebra.generators()
    assert len(patterns) == len(orders) == algebra.nullity
    assert all(earlier % later == 0 for earlier, later in itertools.pairwise([states, *orders]))
    assert np.array_equal(algebra.generators(2)[0], patterns[:2])
    for pattern, order in zip(patterns, orders, strict=True):
        assert not (wires.stepped(pattern) % states).any()
        assert states // math.gcd(states, *pattern.tolist()) == order
    solvable = wires.stepped(rng.integers(0, states, board.button_count)) % states
    assert answer_is_proven(board, algebra, solvable)
    for step in (d for d in range(1, states) if states % d == 0):
        near = solvable.copy()
        near[rng.integers(len(near))] += step
        answer_is_proven(board, algebra, near % states)


@pytest.mark.parametrize("states", [2, *STATES])
@pytest.mark.parametrize("make_algebra", [algebra_of, along_a_front])
def test_small_boards_against_brute_force(make_algebra, states):
    rng = np.random.default_rng(states)
    for _ in range(12):
        lights, buttons = rng.integers(1, 6), rng.integers(1, int(math.log(3000, states)) + 1)
        matrix = random_matrix(rng, lights, buttons, states)
        board, presses = Board.from_matrix(matrix, states=states), all_vectors([states] * buttons)
        effects = presses @ matrix.T % states
        quiet = presses[~effects.any(axis=1)]
        algebra = make_algebra(board)
        patterns, orders = algebra.generators()
        assert sorted((all_vectors(orders) @ patterns % states).tolist()) == quiet.tolist()
        assert algebra.solution_count == len(quiet)
        for changes in random_matrix(rng, 4, lights, states):
            assert (
                answer_is_proven(board, algebra, changes) == (effects == changes).all(axis=1).any()
            )
        check(board, algebra, rng)


def boards_of_every_kind(states, rng):
    picker = random.Random(states)
    yield Board.grid(9, 12, wrap=True, states=states)
    yield Board.grid(12, missing=some(picker, 144, 0.3), broken=[5, 50], states=states)
    yield Board.grid(4, 6, neighbourhood="row-column", states=states)
    yield Board.grid(8, neighbourhood=picker.choice(["hex", "knight"]), states=states)
    yield Board.graph(rng.integers(1, 61, (70, 2)).tolist(), nodes=60, states=states)
    for lights, buttons, share in (
        (6, 70, 0.5),
        (70, 20, 0.2),
        (60, 80, 0.05),
        (30, 30, 1),
        (150, 140, 0.7),
        (4, 300, 0.5),
    ):
        yield Board.from_matrix(random_matrix(rng, lights, buttons, states, share), states=states)


@pytest.mark.parametrize("states", [*STATES, 210, 251, 256])
def test_the_front_agrees_with_the_whole_matrix(states):
    rng = np.random.default_rng(states)
    for board in boards_of_every_kind(states, rng):
        whole, algebra = algebra_of(board), along_a_front(board, depth_first=rng.random() < 0.5)
        patterns, orders = algebra.generators()
        assert orders == whole.orders
        # The sums of the patterns that vanish are only those that their orders explain.
        relations = LinearSystem(patterns.T, states).orders
        assert math.prod(relations) * math.prod(orders) == states ** len(orders)
        check(board, algebra, rng)


@pytest.mark.parametrize("states", [*STATES, 210, 251, 256])
def test_the_chase_agrees_with_the_whole_matrix(states):
    rng = np.random.default_rng(states)
    for rows, cols in (1, 1), (1, 5), (2, 2), (8, 1), (4, 4), (5, 5), (5, 11), (9, 4), (8, 7):
        board = Board.grid(rows, cols, states=states)
        whole = LinearSystem(wires_of(board).matrix(), states)
        algebra = algebra_of(board)
        assert algebra.orders == whole.orders
        check(board, algebra, rng)


def test_solvable_modulo_two_is_not_solvable_modulo_four():
    algebra = algebra_of(Board.from_matrix([[2]], states=4))
    assert (algebra.solution(Counts([1, 1])), algebra.orders) == (Counts([1]), [2])
    assert algebra.witness(Counts([1])) == Counts([1, 1])
    twins = algebra_of(Board.from_matrix([[1], [1]], states=4))
    assert twins.solution(Counts({1: 1, 2: 3})) is None


def test_the_table_of_nullities(published):
    for row in published("many_state_nullity.csv"):
        for states in 3, 5:
            board = Board.grid(int(row["n"]), states=states)
            assert board.nullity == int(row[f"nullity_{states}"])


@pytest.mark.parametrize(
    "board",
    [
        Board.grid(119, 239, states=12),
        Board.grid(60, wrap=True, states=6),
        Board.grid(70, missing=range(3, 4900, 17), states=4),
    ],
    ids=["plain", "torus", "holes"],
)
def test_large_boards(board):
    assert board.nullity
    check(board, algebra_of(board), np.random.default_rng(0))


@pytest.mark.parametrize("modulus", [3, 128, 255, 256])
def test_the_compiled_row_operation(modulus):
    side = math.isqrt(COMPILED_FROM) + 2  # so that its first pivot is compiled
    assert len(LinearSystem(np.ones((side, side), np.uint8), modulus).orders) == side - 1
    olds, added = np.indices((modulus, modulus), np.uint8).reshape(2, -1)
    for times in range(modulus + 1):
        target = olds.copy()
        KERNELS.add_multiple(target, times, added, modulus)
        assert np.array_equal(target, (olds + times * added.astype(np.int32)) % modulus)


def test_small_boards_do_not_load_numba():
    script = (
        "import sys; from lightslab import Board, Puzzle, solve\n"
        "for board in Board.grid(17, states=3), Board.grid(20, missing=[7], states=6):\n"
        "    assert solve(Puzzle.random(board, 1), minimal=board.states == 3).presses\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_too_much_memory_is_a_limit():
    with pytest.raises(MemoryError, match="its quiet patterns would take"):
        algebra_of(Board.grid(2186, states=3)).generators()
    result = solve(Puzzle.all_on(expander(200_000, states=4)))
    assert (result.status, result.limit) == ("unknown", "memory")


@pytest.mark.parametrize("wrap", [False, True])
def test_the_deadline_is_heeded(wrap):
    board = Board.grid(9, wrap=wrap, states=4)
    wires_of(board)
    with running(Task(time_limit=0)), pytest.raises(OutOfTime):
        algebra_of(board)
