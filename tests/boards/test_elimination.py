"""Both eliminators, against a plain rank and the definitions of solution, witness and pattern."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from boards.kinds import boards, expander, in_short_calls, masks, rank_of, some, wide
from lightslab import Board, Cells, Puzzle, solve
from lightslab.algebra import algebra_of
from lightslab.algebra.gf2.elimination import IntAlgebra
from lightslab.algebra.gf2.front import PackedFront
from lightslab.algebra.modular.front import ModularFront
from lightslab.algebra.sweep import plan_sweep
from lightslab.board import wires_of
from lightslab.cells import from_words
from lightslab.runtime.deadline import running
from lightslab.runtime.task import OutOfTime, Task
from lightslab.solving.verify import is_witness


def holed(side, share):
    return Board.grid(side, missing=some(random.Random(side), side * side, share))


def check(board, algebra, rng):
    assert algebra.nullity == len(board.buttons) - rank_of(masks(board))
    words = algebra.quiet_patterns()
    assert len(words) == algebra.nullity
    assert np.array_equal(algebra.quiet_patterns(2), words[:2])
    for pattern, free in zip(map(from_words, words), getattr(algebra, "free", ()), strict=False):
        assert pattern & algebra.free == {free}
        assert not pattern - board.buttons
        assert not board.press(pattern)
    solvable = Puzzle.random(board, rng.randrange(1000)).changes
    near = solvable ^ Cells([rng.randint(1, board.light_count)]) - board.missing
    for changes in (solvable, near, Cells(some(rng, board.light_count, 0.5)) - board.missing):
        presses, witness = algebra.solution(changes), algebra.witness(changes)
        if presses is None:
            assert is_witness(Puzzle(board, changes), witness)
        else:
            assert witness is None
            assert not presses - board.buttons
            assert board.press(presses) == changes


@pytest.mark.parametrize(("count", "most"), [(200, 12), (100, 80), (40, 500)])
def test_boards_of_every_kind(count, most):
    for board, rng in boards(count, most):
        check(board, algebra_of(board), rng)
        check(board, in_short_calls(PackedFront, board, depth_first=rng.random() < 0.5), rng)


@pytest.mark.parametrize(
    "make",
    [
        lambda: wide(20, 900, 1),  # its seeds are freed again and again
        lambda: wide(300, 700, 2, 0.01),
        lambda: wide(700, 30, 3),
        lambda: wide(260, 260, 4),
        lambda: holed(60, 0.3),
        lambda: Board.grid(40, wrap=True),
        lambda: Board.grid(21, neighbourhood="row-column"),
    ],
)
def test_fronts_that_widen_and_shed_seeds(make):
    board = make()
    check(board, in_short_calls(PackedFront, board), random.Random(0))


def test_a_front_widens_when_its_checks_settle_nothing():
    # Each light is there eight times, so most checks repeat another.
    eightfold = [
        [light + 300 * copy for light in toggled for copy in range(8)]
        for toggled in wide(300, 500, 5, 0.03).toggles()
    ]
    board = Board.wired(2400, eightfold)
    assert plan_sweep(wires_of(board)).likely_width < 128  # the narrowest front
    check(board, PackedFront(board), random.Random(0))


def test_published_torus_nullities(published):
    for row in published("torus_nullity.csv"):
        board = Board.grid(int(row["n"]), wrap=True)
        assert board.nullity == PackedFront(board).nullity == int(row["nullity"])


def test_a_large_board_takes_the_compiled_path_and_agrees():
    board = holed(100, 0.05)
    assert isinstance(algebra_of(board), PackedFront)
    assert board.nullity == IntAlgebra(board).nullity
    check(board, algebra_of(board), random.Random(0))


@pytest.mark.parametrize(
    ("make", "most"),
    [
        (lambda: holed(200, 0.05), 450),
        (lambda: Board.grid(4, 3000, wrap=True), 24),
        (lambda: Board.grid(3000, 4, wrap=True), 24),
        (lambda: Board.graph([(node, node // 2) for node in range(2, 20_000)]), 60),
    ],
)
def test_the_front_stays_short(make, most):
    assert plan_sweep(wires_of(make())).slot_count <= most


def test_small_boards_do_not_load_numba():
    script = (
        "import sys; from lightslab import Board, Puzzle, solve\n"
        "for board in Board.grid(40, missing=[7]), Board.grid(10, wrap=True):\n"
        "    assert solve(Puzzle.random(board, 1)).status == 'optimal'\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_puzzles_share_the_algebra_across_threads():
    board = Board.grid(64, wrap=True, missing=[5])
    algebra = algebra_of(board)
    puzzles = [Puzzle.random(board, seed) for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda puzzle: solve(puzzle, minimal=False), puzzles))
    assert [each.presses for each in results] == [algebra.solution(p.changes) for p in puzzles]
    assert algebra_of(board) is algebra


def test_too_much_memory_is_a_limit():
    result = solve(Puzzle.all_on(expander(500_000)))
    assert (result.status, result.limit) == ("unknown", "memory")


@pytest.mark.parametrize(("front", "states"), [(PackedFront, 2), (ModularFront, 4)])
def test_the_deadline_stops_an_elimination_midway(front, states):
    class Impatient(Task):
        looks = 0

        def check(self):
            self.looks += 1
            if self.looks == 10:
                raise OutOfTime

    board = Board.grid(40, wrap=True, states=states)
    sweep = plan_sweep(wires_of(board))
    nullity = front(board, sweep).nullity
    with running(Impatient()), pytest.raises(OutOfTime):
        front(board, sweep, bytes_per_call=20_000)
    assert front(board, sweep).nullity == nullity  # the sweep was left as it was
