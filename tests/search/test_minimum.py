"""A wrong "optimal" survives replay, so each method is held against simpler ones."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

from boards.kinds import apart
from lightslab import Board, Cells, Interrupted, Puzzle, Rule, Task, lights
from lightslab.algebra import algebra_of
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import COST_MODEL, CostModel
from lightslab.search.exact.split import split
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.blocks import TransformBlocks, WholeTransform
from lightslab.search.exact.transform.signatures import Scoring, signatures_of
from lightslab.search.method import Search
from lightslab.search.scan import Findings
from lightslab.solving.estimates import proof_seconds
from search.simpler import first_solution, shrunk, solve, tuned

SQUARES = [Board.grid(n) for n in (4, 5, 9, 11, 14, 16, 17, 19, 23, 29, 33, 35)]
RECTANGLES = [Board.grid(*shape) for shape in [(2, 3), (7, 11), (11, 17), (9, 14), (15, 23)]]
TORI = [Board.grid(*shape, wrap=True) for shape in [(6, 6), (10, 10), (12, 12), (6, 12)]]


def puzzles(board, random_count):
    """Structured targets, which have heavy ties or outstanding classes, and then random ones."""
    row, col = np.indices(board.shape)
    parity = 2 * (row % 2) + col % 2
    random = np.random.default_rng(board.shape)
    coin = random.random(board.shape) < 0.5
    shapes = [row < 0, row >= 0, row + col == 0, (row + col) % 2, row % 2, coin ^ coin[::-1]]
    shapes += [coin & (parity != which) for which in range(4)] + [coin | (parity == 0)]
    shapes += [random.random(board.shape) < 0.5 for _ in range(random_count)]
    yield Puzzle.all_on(board)
    for presses in shapes:
        yield Puzzle(board, board.press(Cells.from_flags(presses)))


def by_enumeration(puzzle):
    assert puzzle.board.nullity <= 16, "the solutions would not fit in memory"
    presses = first_solution(puzzle).to_int()
    patterns = algebra_of(puzzle.board).quiet_patterns()
    solutions = [presses]
    for pattern in (int.from_bytes(row.tobytes(), "little") for row in patterns):
        solutions += [each ^ pattern for each in solutions]
    return min(map(int.bit_count, solutions))


def by_split(puzzle, model=COST_MODEL):
    """The presses of its last improvement, counted afresh."""
    presses, signatures = first_solution(puzzle), signatures_of(puzzle.board)
    weights, choice = signatures.weights(presses), 0
    with Workers(Task(threads=2)) as workers:
        search = split.Split(signatures, weights, workers, model=model)
        for choice, score in search.improvements(int(weights.sum())):  # noqa: B007
            assert score <= search.tables.upper_bound
    return len(presses ^ signatures.pattern(choice))


def by_transform(puzzle, plain_nullity=0):
    """In compiled blocks, or up to that nullity in plain NumPy."""
    model, first = CostModel(plain_nullity=plain_nullity), first_solution(puzzle)
    blocks = TransformBlocks(Scoring(signatures_of(puzzle.board), first, puzzle), model)
    return len(blocks.presses(blocks.scan(range(blocks.block_count), Findings()).choice))


@pytest.mark.parametrize("board", SQUARES + RECTANGLES + TORI, ids=repr)
def test_every_method_agrees_with_enumeration(board):
    for puzzle in puzzles(board, 4):
        minimum = by_enumeration(puzzle)
        assert solve(puzzle).count == by_transform(puzzle) == minimum
        assert by_split(puzzle) == by_split(puzzle, shrunk(tail=2)) == minimum


@pytest.mark.parametrize("shape", [(30, 30), (32, 32), (59, 59), (32, 65), (62, 125), (23, 47)])
@pytest.mark.slow
def test_split_agrees_with_the_plain_transform(shape):
    board = Board.grid(*shape)
    short_tails = shrunk(8 if board.nullity <= 21 else 64)
    for puzzle in puzzles(board, 4):
        assert by_split(puzzle) == by_split(puzzle, short_tails) == by_transform(puzzle, 21)


@pytest.mark.parametrize("single_entries", [False, True])
@pytest.mark.parametrize("shape", [(4, 4), (9, 9), (11, 11), (14, 14), (7, 11), (16, 16)])
def test_split_agrees_when_the_score_to_beat_is_just_below(shape, single_entries):
    """Every bound is then as tight as it gets, so one that is off by one loses the optimum."""
    model = CostModel(words_per_call=1) if single_entries else COST_MODEL
    signatures, random = signatures_of(Board.grid(*shape)), np.random.default_rng(shape)
    with Workers(Task()) as workers:
        for _ in range(30):
            weights = random.integers(-2, 3, len(signatures))
            scores = walsh.transform(signatures.numbers(), weights, signatures.nullity)
            search = split.Split(signatures, weights, workers, model=model)
            better = search.improvements(int(scores.max()) - 1)
            assert [scores[choice] for choice, _ in better] == [scores.max()]


@pytest.mark.parametrize("n", [47, 64])
@pytest.mark.slow
def test_split_agrees_with_the_blocked_transform(n):
    for puzzle in list(puzzles(Board.grid(n), 3))[-6:]:
        assert solve(puzzle).count == by_transform(puzzle)


def test_the_minimum_of_a_mirrored_target_is_the_same():
    """Too large to enumerate; the mirror image takes the search through other classes."""
    board = Board.grid(47, 95)
    target = Puzzle.random(board, seed=5).target.to_flags(board.light_count).reshape(47, 95)
    results = [solve(Puzzle(board, Cells.from_flags(t))) for t in (target, target[::-1, ::-1])]
    results.append(solve(Puzzle(Board.grid(95, 47), Cells.from_flags(target.T))))
    assert {(result.status, result.count) for result in results} == {("optimal", results[0].count)}


def test_a_board_whose_classes_do_not_split_falls_back():
    board = Board.grid(25, 35, wrap=True, neighbourhood=[(0, 0), (0, 1)])
    assert board.nullity == 25
    assert split.split_seconds(signatures_of(board), COST_MODEL) > walsh.table_seconds(
        25, 25, COST_MODEL
    )
    odd_torus = Puzzle.random(Board.grid(15, wrap=True), seed=1)
    assert solve(odd_torus).count == by_enumeration(odd_torus)
    # Each row has two solutions, one the complement of the other.
    puzzle = Puzzle.random(board, seed=1)
    per_row = first_solution(puzzle).to_flags(25 * 35).reshape(25, 35).sum(axis=1)
    search = Search(puzzle, first_solution(puzzle), Task(threads=2))
    WholeTransform(puzzle).run(search)
    claim = search.claim()
    assert (claim.status, len(claim.presses)) == (
        "optimal",
        np.minimum(per_row, 35 - per_row).sum(),
    )


@pytest.mark.parametrize("n", [1004, 449])
def test_weights_past_16_bits(n):
    for puzzle in list(puzzles(Board.grid(n), 1))[::3]:
        minimum = by_enumeration(puzzle)
        assert solve(puzzle).count == by_split(puzzle) == minimum


def test_weights_past_16_bits_in_compiled_blocks():
    board = Board.grid(464)
    puzzle = Puzzle(board, board.press(range(1, 464**2, 2)))
    signatures = signatures_of(puzzle.board)
    assert abs(signatures.weights(first_solution(puzzle))).sum() > 2**16
    assert by_transform(puzzle) == by_split(puzzle) == solve(puzzle).count


@pytest.mark.parametrize("n", [39, pytest.param(65, marks=pytest.mark.slow)])
def test_threads_do_not_change_the_presses(n):
    backend = tuned(words_per_call=1 << 18)
    for puzzle in list(puzzles(Board.grid(n), 1))[::2]:
        assert len({solve(puzzle, backend, threads=threads).presses for threads in (1, 2, 5)}) == 1


def test_n_79_is_proven_with_no_flag_and_reports_progress():
    seen = []
    result = solve(Puzzle.all_on(Board.grid(79)), on_progress=seen.append)
    assert result.status == "optimal"
    assert any(0 < each.done < 1 and each.seconds_left > 0 for each in seen if each.done)
    assert all(each.lower_bound <= result.count for each in seen)
    assert seen[-1].presses == result.presses


def test_every_square_to_158_but_two_is_within_reach():
    beyond = [
        n
        for n in range(1, 159)
        if proof_seconds(Puzzle(Board.grid(n))) > COST_MODEL.proof_budget_seconds
    ]
    assert beyond == [123, 131]


def test_out_of_reach_is_feasible_and_shortened():
    backend = tuned(turn_seconds=0.2)
    puzzle = Puzzle.random(Board.grid(159), seed=1)
    result = solve(puzzle, backend)
    assert (result.status, result.limit) == ("feasible", "reach")
    assert 0 < result.lower_bound < result.count < solve(puzzle, minimal=False).count
    assert solve(puzzle, backend).presses == result.presses


def test_out_of_reach_uses_a_time_limit_to_improve():
    backend = tuned(methods=("local-search",), walk_words_per_second=1)
    puzzle = Puzzle.random(Board.grid(159), seed=1)
    unasked = solve(puzzle, backend).count

    def stop_once_better(progress):
        if progress.cost is not None and progress.cost < unasked:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        solve(puzzle, backend, time_limit=600, on_progress=stop_once_better)


def test_local_search_finds_a_planted_short_solution():
    board = Board.grid(159)
    result = solve(Puzzle(board, board.press([5000, 20_000])))
    assert (result.status, list(result.presses)) == ("optimal", [5000, 20_000])


def test_an_infinite_limit_asks_for_the_proof():
    hurried = tuned(proof_budget_seconds=1e-9, methods=("split",))
    claims = [
        solve(Puzzle.all_on(Board.grid(61)), hurried, time_limit=limit)
        for limit in (None, math.inf)
    ]
    assert [(each.status, each.limit) for each in claims] == [
        ("feasible", "reach"),
        ("optimal", None),
    ]


def test_a_time_limit_ends_a_proof_with_a_valid_answer():
    result = solve(Puzzle.random(Board.grid(135), seed=1), time_limit=0.5, threads=1)
    assert (result.status, result.limit) == ("feasible", "time")


@pytest.mark.parametrize(
    ("puzzle", "method"),
    [
        (Puzzle.all_on(Board.grid(6)), None),
        (Puzzle.all_on(Board.grid(5)), "transform"),
        (Puzzle.all_on(Board.grid(39)), "split"),
        (Puzzle.all_on(Board.grid(39), rules=[Rule(at_most=560)]), "split"),
        (Puzzle.all_on(Board.grid(5, states=3)), "modular-transform"),
        (Puzzle.random(apart([Board.grid(4)] * 20), 1), "parts"),
        (Puzzle.random(apart([Board.grid(4), Board.grid(19)] * 3), 1), "transform"),
    ],
)
def test_a_result_names_the_method_that_finished_its_proof(puzzle, method):
    assert solve(puzzle).method == method
    assert solve(puzzle, "gf2-fast", minimal=False).method is None or puzzle.rules


def test_lights_is_minimal_where_that_is_cheap_and_repeatable_elsewhere():
    assert len(lights(39, range(1, 39**2 + 1))) == 561  # OEIS A075464
    target = Puzzle.random(Board.grid(79), seed=1).target
    presses = lights(79, target)
    assert presses == lights(79, target) == sorted(presses)
    assert Board.grid(79).press(presses) == target


@pytest.mark.slow
def test_first_use_on_a_generic_cpu_compiles_once_and_says_so(tmp_path):
    program = (
        "from lightslab import *\n"
        "early = solve(Puzzle.all_on(Board.grid(39)), time_limit=0.3)\n"
        "print(early.status, *(solve(Puzzle.all_on(Board.grid(n))).count for n in (39, 47)))"
    )
    settings = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "LIGHTS_CACHE": str(tmp_path),
    }
    first, second = (
        subprocess.run(
            [sys.executable, "-c", program],
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
        for _ in range(2)
    )
    assert first.stdout == "feasible 561 971\n"  # the limit holds while compiling; OEIS A075464
    assert "Compiling" in first.stderr
    assert second.stdout.endswith(" 561 971\n")
    assert second.stderr == ""
    assert list(tmp_path.rglob("*.nbc")), "the machine code is kept outside the package"
