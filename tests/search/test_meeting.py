"""Meeting in the middle, where buttons have fingerprints in place of exact codes."""

import numpy as np
import pytest

from lightslab import Board, Puzzle
from lightslab.search.heuristics.meet_in_the_middle import MeetInTheMiddle, NearCodes, fingerprints
from search.simpler import solve
from search.small_puzzles import cases, searched


def test_a_few_presses_of_a_dense_matrix_of_high_rank():
    board = Board.from_matrix(np.random.default_rng(1).integers(0, 2, (80, 160)))
    for presses in ([3, 77, 150], [1, 2, 99, 100, 160]):
        result = solve(Puzzle(board, board.press(presses)))
        assert (board.rank, result.status, list(result.presses)) == (80, "optimal", presses)


@pytest.mark.parametrize("mask", [2**64 - 1, 7])
def test_fingerprints_that_collide_prove_nothing_false(mask):
    class Masked(MeetInTheMiddle):
        def near_codes(self):
            return NearCodes(fingerprints(self.board) & mask)

    proven = []
    for puzzle, minimum, (dearest, _) in cases():
        if puzzle.board.states == 2 and not puzzle.costs and minimum <= 6:
            search = searched(Masked, puzzle, dearest)
            assert search.lower_bound <= minimum <= search.cost
            proven.append(search.is_proven)
    assert len(proven) > 20
    assert all(proven) == (mask > 7)
