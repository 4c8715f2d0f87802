"""The decoding study's boards, and a short row of it."""

import pytest

from lightsbench.studies import decoding
from lightslab import Board, Puzzle, solve


@pytest.mark.parametrize("distance", [3, 5, 7])
def test_the_board_is_a_code_of_that_distance(distance):
    """Its checks commute, and its shortest odd quiet pattern is a logical operator."""
    matrix = decoding.colour_code(distance).astype(int)
    assert matrix.shape[1] == (3 * distance**2 + 1) // 4
    assert not (matrix @ matrix.T % 2).any()
    with_parity = Board.from_matrix([*matrix.tolist(), [1] * matrix.shape[1]])
    assert solve(Puzzle(with_parity, [len(matrix) + 1]), "gf2-fast").count == distance


def test_a_row_against_tesseract():
    pytest.importorskip("tesseract_decoder")
    [row] = decoding.measure_row(13, 0.01, 30)
    assert row.peer == "Tesseract, with 100.0% of its answers minimal"
