"""`gf2-fast` by parts and by rank, against breadth-first search and the reference backend."""

import random

import numpy as np
import pytest

from boards.kinds import all_minima, apart, boards, some, wide
from lightslab import Board, Cells, Interrupted, Puzzle, Task
from lightslab.algebra import COMPILED_FROM_CELLS, algebra_of
from lightslab.algebra.cache import forget_boards
from lightslab.algebra.parts import parts_of
from lightslab.search.cost_model import CostModel
from lightslab.search.exact import by_rank
from lightslab.search.heuristics.meet_in_the_middle import MeetInTheMiddle
from lightslab.search.method import Search
from lightslab.solving.estimates import proof_seconds
from search.simpler import solve, tuned

# Small boards are split into parts and offered to the search by rank, as large ones are.
ALWAYS_SPLIT = tuned(instant_seconds=1e-300)


def proven(puzzle, **options):
    result = solve(puzzle, **options)
    assert result.status == "optimal"
    return result.count


def side_by_side(pieces, seed):
    """A puzzle on all the pieces, and the same puzzle piece by piece."""
    puzzles = [Puzzle.random(piece, seed + index) for index, piece in enumerate(pieces)]
    offsets = np.cumsum([0, *(piece.light_count for piece in pieces)]).tolist()
    target = [
        at + light for at, each in zip(offsets, puzzles, strict=False) for light in each.target
    ]
    return Puzzle(apart(pieces), target), puzzles


@pytest.mark.parametrize("tiny", [0, 256])
@pytest.mark.parametrize("spare_lights", [0, COMPILED_FROM_CELLS])
def test_minima_by_brute_force(spare_lights, tiny):
    backend = tuned(instant_seconds=1e-300, tiny_solutions=tiny)
    for board, rng in boards(80, 11, seed=tiny):
        if spare_lights:  # which give it the algebra of a large board
            board = Board.wired(board.light_count + spare_lights, board.toggles())
        minima = all_minima(board)
        for changes in [max(minima, key=minima.get), *rng.choices(list(minima), k=2)]:
            assert proven(Puzzle(board, changes), backend=backend) == minima[changes]


def test_minima_by_the_reference():
    checked = 0
    for board, rng in boards(100, 48):
        if board.nullity <= 13:
            start = Cells(some(rng, board.light_count, 0.5)) - board.missing
            for target in (start ^ Puzzle.random(board, 1).target, board.lights):
                puzzle = Puzzle(board, target, start)
                ours, theirs = solve(puzzle, ALWAYS_SPLIT), solve(puzzle, "gf2")
                assert (ours.status, ours.count) == (theirs.status, theirs.count)
            checked += 1
    assert checked > 60


@pytest.mark.parametrize("share", [0.5, 0.15])
def test_both_searches_by_rank(share):
    for seed in range(6):
        board = wide(10, 12 + 7 * seed, seed, share)
        codes, minima = by_rank.codes_of(board), all_minima(board)
        assert sorted(codes.minima()) == sorted(minima.values())
        for changes in [max(minima, key=minima.get), *random.Random(seed).choices([*minima], k=10)]:
            presses = algebra_of(board).solution(changes)
            met, cut_short = (Search(Puzzle(board, changes), presses, Task()) for _ in range(2))
            MeetInTheMiddle(met.puzzle).run(met, 1)
            MeetInTheMiddle(met.puzzle).run(cut_short, 0)
            for found in (met.best, codes.shortest(codes.code_of(presses))):
                assert (len(found), board.press(found)) == (minima[changes], changes)
            assert cut_short.lower_bound <= met.lower_bound == minima[changes]


def test_the_compiled_table_is_the_plain_one():
    board = wide(15, 70, 1, 0.3)
    plain = by_rank.Codes(board).minima()
    model = CostModel(minima_compiled_from=0, minima_per_call=3 << by_rank.BLOCK_BITS)
    assert np.array_equal(by_rank.Codes(board).minima(model), plain)


def test_24_lights_with_200_buttons():
    board = wide(24, 200, 1)
    assert proven(Puzzle(board, board.press([3, 50]))) == 2
    first = solve(Puzzle.all_on(board))
    forget_boards()
    assert (first.status, first.presses) == ("optimal", solve(Puzzle.all_on(board)).presses)


def test_24_lights_that_need_many_presses():
    # Each button toggles two lights, so twelve are needed; the first twelve pairs will do.
    rng = random.Random(1)
    pairs = [[light, light + 1] for light in range(1, 24, 2)]
    pairs += [rng.sample(range(1, 25), 2) for _ in range(187)]
    assert proven(Puzzle.all_on(Board.wired(24, [[1], *pairs[::-1]]))) == 12


def test_a_short_answer_is_proven_past_the_table():
    board = wide(60, 300, 2)
    assert proven(Puzzle(board, board.press([7, 100, 200, 290]))) == 4


def test_many_pieces_are_proven_apart():
    pieces = [Board.grid(4), Board.grid(5), Board.grid(5, wrap=True), wide(6, 19, 1)] * 25
    puzzle, puzzles = side_by_side(pieces, 0)
    assert puzzle.board.nullity == 25 * (4 + 2 + 8 + 13)
    assert proven(puzzle) == sum(proven(each) for each in puzzles)
    assert all(len(part.copies) % 25 == 0 for part in parts_of(puzzle.board))


def test_rooms_of_a_grid_are_plain_grids():
    walls = [cell + 1 for cell in range(59 * 59) if 19 in (cell // 59 % 20, cell % 59 % 20)]
    board = Board.grid(59, missing=walls)
    [part] = parts_of(board)
    assert (part.board, len(part.copies)) == (Board.grid(19), 9)
    assert proven(Puzzle.all_on(board)) == 9 * proven(Puzzle.all_on(Board.grid(19)))


def test_patterns_that_do_not_overlap_split_a_connected_board():
    # Along a chain of lights, each link is a pair of equal buttons.
    board = Board.wired(301, [[light, light + 1] for light in range(1, 301) for _ in range(2)])
    [part] = parts_of(board)
    assert (part.board.button_count, len(part.copies)) == (2, 300)
    assert proven(Puzzle(board, [1, 301])) == 300


def test_a_board_with_many_holes_is_proven():
    board = Board.grid(100, missing=some(random.Random(1), 10_000, 0.45))
    assert board.nullity > 100
    assert proven(Puzzle.all_on(board)) <= solve(Puzzle.all_on(board), minimal=False).count


def test_one_big_part_is_left_whole():
    assert parts_of(Board.grid(20, wrap=True)) is None


def test_parts_leave_the_boards_algebra_in_the_cache():
    board = apart([wide(8, 20, seed) for seed in range(20)])
    algebra = algebra_of(board)
    proven(Puzzle.random(board, 1))
    assert algebra_of(board) is algebra


def test_the_reach_is_for_the_whole_solve():
    piece = wide(70, 88, 1)
    puzzle, puzzles = side_by_side([piece] * 5, 0)
    minima = [proven(each) for each in puzzles]
    budget = 2.5 * proof_seconds(puzzles[0])
    result = solve(puzzle, tuned(proof_budget_seconds=budget, methods=("transform",)))
    assert (result.status, result.limit) == ("feasible", "reach")
    assert sum(minima[:2]) <= result.lower_bound < sum(minima[:3]) + 10
    assert result.count >= sum(minima)


def test_a_time_out_keeps_a_whole_answer_and_the_proven_parts():
    puzzle, puzzles = side_by_side([wide(100, 250, 1), Board.grid(9), wide(100, 250, 2)], 0)
    result = solve(puzzle, time_limit=0.8)
    assert (result.status, result.limit) == ("feasible", "time")
    assert proven(puzzles[1]) <= result.lower_bound < result.count
    assert result.count < solve(puzzle, minimal=False).count


def test_ctrl_c_keeps_a_whole_answer():
    puzzle, _ = side_by_side([wide(100, 250, 1), wide(100, 250, 2)], 0)
    first = solve(puzzle, minimal=False).count

    def interrupt(progress):
        if progress.presses and len(progress.presses) < first:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        solve(puzzle, on_progress=interrupt)
    assert stop.value.result.count < first
