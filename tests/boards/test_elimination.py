"""Both eliminators, against a plain rank and the definitions of solution, witness and pattern."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from boards.kinds import boards, masks, rank_of, some, wide
from lightslab import Board, Cells, Puzzle, bits, solve
from lightslab.algebra import algebra_of, limits
from lightslab.algebra.gf2.elimination import IntAlgebra
from lightslab.algebra.gf2.front import FrontAlgebra
from lightslab.algebra.sweep import plan_sweep
from lightslab.board import wires_of
from lightslab.cells import from_words
from lightslab.runtime.deadline import running
from lightslab.runtime.task import OutOfTime, Task
from lightslab.solving.verify import is_witness


def holed(side, share):
    return Board.grid(side, missing=some(random.Random(side), side * side, share))


def check(board, rng):
    algebra = algebra_of(board)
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
def test_boards_of_every_kind(either_path, count, most):
    for board, rng in boards(count, most):
        check(board, rng)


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
def test_fronts_that_widen_and_shed_seeds(compiled, make):
    check(make(), random.Random(0))


def test_a_front_widens_when_its_checks_settle_nothing(compiled):
    # Each light is there eight times, so most checks repeat another.
    eightfold = [
        [light + 300 * copy for light in toggled for copy in range(8)]
        for toggled in wide(300, 500, 5, 0.03).toggles()
    ]
    board = Board.wired(2400, eightfold)
    check(board, random.Random(0))
    algebra = algebra_of(board)
    assert algebra._record.equations.shape[1] > 1 + bits.words_for(algebra._sweep.likely_width)


def test_published_torus_nullities(published):
    for row in published("torus_nullity.csv"):
        board = Board.grid(int(row["n"]), wrap=True)
        assert board.nullity == FrontAlgebra(board).nullity == int(row["nullity"])


def test_a_large_board_takes_the_compiled_path_and_agrees():
    board = holed(100, 0.05)
    assert isinstance(algebra_of(board), FrontAlgebra)
    assert board.nullity == IntAlgebra(board).nullity
    check(board, random.Random(0))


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


def test_too_much_memory_is_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    result = solve(Puzzle.all_on(Board.grid(60, wrap=True)))
    assert (result.status, result.limit) == ("unknown", "memory")


def test_the_deadline_stops_an_elimination_midway(compiled, monkeypatch):
    from lightslab.algebra.gf2 import front_kernels

    task, eliminate, calls = Task(), front_kernels.eliminate, []

    def eliminate_and_use_up_the_time(*state):
        eliminate(*state)
        calls.append(state)
        task.time_limit = 0

    board = Board.grid(40, wrap=True)
    monkeypatch.setattr(front_kernels, "eliminate", eliminate_and_use_up_the_time)
    with running(task), pytest.raises(OutOfTime):
        algebra_of(board)
    assert len(calls) == 1
    check(board, random.Random(0))  # nothing half-done was kept
    assert len(calls) > 10
