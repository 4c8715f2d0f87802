"""What the rest of the package builds on: results kept for a board, and the integer eliminator."""

import random

from boards.kinds import rank_of
from lightslab import Board
from lightslab.algebra.cache import MAX_BOARDS, forget_boards, is_kept, per_board, per_recent_board
from lightslab.algebra.gf2.echelon import Echelon


@per_board
def token(board, *arguments):
    return object()


@per_recent_board
def huge_token(board):
    return object()


def test_equal_boards_share_a_result_for_equal_arguments():
    first = token(Board.grid(3), 1)
    assert token(Board.grid(3), 1) is first
    assert first not in (token(Board.grid(3), 2), token(Board.grid(4), 1))
    forget_boards()
    assert token(Board.grid(3), 1) is not first


def test_the_board_used_longest_ago_is_dropped():
    boards = [Board.grid(n) for n in range(1, MAX_BOARDS + 2)]
    for board in [*boards[:-1], boards[0], boards[-1]]:
        token(board)
    assert [board for board in boards if not is_kept(token, board)] == [boards[1]]


def test_huge_results_are_kept_for_fewer_boards():
    boards = [Board.grid(n) for n in (1, 2, 3)]
    small, huge = zip(*((token(board), huge_token(board)) for board in boards), strict=True)
    assert (huge_token(boards[1]), huge_token(boards[2])) == huge[1:]
    assert huge_token(boards[0]) is not huge[0]
    assert token(boards[0]) is small[0]


def test_tags_say_which_vectors_were_summed():
    rng = random.Random(0)
    vectors, echelon = [rng.getrandbits(14) & rng.getrandbits(14) for _ in range(12)], Echelon()
    reduced = [echelon.add(vector, 1 << index) for index, vector in enumerate(vectors)]
    isolated = echelon.isolated()
    assert len(isolated) == rank_of(vectors)
    for total, tag in [*reduced, *isolated.values()]:
        for index, vector in enumerate(vectors):
            total ^= vector * (tag >> index & 1)
        assert tag
        assert not total
    for pivot, (vector, _) in isolated.items():
        assert [other for other in isolated if vector >> other & 1] == [pivot]
