import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightslab import Board, Cells, Puzzle, solve
from lightslab.algebra.gf2 import polynomials
from lightslab.algebra.gf2.chasing import GridAlgebra, RowChase
from lightslab.cells import from_words
from lightslab.solving.verify import is_witness

SHAPES = [(r, c) for r in range(1, 10) for c in range(1, 10)]
SHAPES += [(2, 63), (4, 64), (5, 65), (2, 127), (4, 129), (128, 3), (17, 71), (9, 199)]


@pytest.mark.parametrize("at", [0b10, 0b11])
def test_doubling_agrees_with_the_recurrence(at):
    before, current = 0, 1
    for n in range(200):
        assert polynomials.fibonacci(n, at) == current
        before, current = current, polynomials.multiply(current, at) ^ before


@given(st.integers(1, 2**200), st.integers(1, 2**200))
def test_extended_gcd(a, modulus):
    gcd, factor = polynomials.extended_gcd(a, modulus)
    assert polynomials.divide(a, gcd)[1] == polynomials.divide(modulus, gcd)[1] == 0
    assert polynomials.divide(polynomials.multiply(factor, a) ^ gcd, modulus)[1] == 0


@pytest.mark.parametrize("compiled", [False, True])
def test_every_puzzle_gets_a_solution_or_a_witness(compiled):
    for shape in SHAPES:
        chase = RowChase(*shape, compiled_from=0, cells_per_call=200) if compiled else None
        board, algebra = Board.grid(*shape), GridAlgebra(*shape, chase)
        noise = Cells.from_flags(np.random.default_rng(shape).random(shape) < 0.5)
        for changes in (Cells(), Cells([1]), noise, board.press(noise)):
            presses, witness = algebra.solution(changes), algebra.witness(changes)
            if presses is None:
                assert is_witness(Puzzle(board, changes), witness)
            else:
                assert (board.press(presses), witness) == (changes, None)
        patterns = {from_words(row) for row in algebra.quiet_patterns()}
        assert len(patterns) == algebra.nullity
        assert all(pattern and not board.press(pattern) for pattern in patterns)


@pytest.mark.parametrize("n", [2049, 5119])
def test_large_singular_grids(n):
    board = Board.grid(n)
    assert solve(Puzzle.random(board, seed=1), minimal=False).status == "feasible"
    assert solve(Puzzle(board, [1, 3 * n + 2]), minimal=False).status == "unsolvable"


def test_published_square_nullities(published):
    table = published("square_nullity.csv")
    assert [Board.grid(int(row["n"])).nullity for row in table] == [
        int(r["nullity"]) for r in table
    ]


def test_published_rectangle_ranks(published):
    table = published("rectangle_rank.csv")
    ranks = [Board.grid(int(row["rows"]), int(row["cols"])).rank for row in table]
    assert ranks == [int(row["rank"]) for row in table]


def test_published_all_on_minima(published):
    table = published("all_on_minimum.csv")
    results = [solve(Puzzle.all_on(Board.grid(int(row["n"])))) for row in table]
    assert [(r.status, r.count) for r in results] == [("optimal", int(r["minimum"])) for r in table]
