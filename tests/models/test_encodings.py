"""The middle form says exactly what the puzzle says, after every presolve."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Cadical195

from lightslab import Board, Cells, InputError, Puzzle, TooLarge, solve
from lightslab.encodings import presolves
from lightslab.encodings.cnf import Cnf, Counter
from lightslab.encodings.equations import Equations
from lightslab.encodings.model import Model, Objective
from lightslab.encodings.presolves import PRESOLVES, model_of


@st.composite
def puzzles(draw):
    if draw(st.booleans()):
        rows, cols = draw(st.integers(1, 3)), draw(st.integers(1, 3))
        cells = st.sets(st.integers(1, rows * cols), max_size=2)
        board = Board.grid(
            rows, cols, wrap=draw(st.booleans()), missing=draw(cells), broken=draw(cells)
        )
    else:
        lights = draw(st.integers(1, 6))
        buttons = st.lists(st.sets(st.integers(1, lights)), min_size=1, max_size=7)
        board = Board.wired(lights, draw(buttons))
    return Puzzle(board, [light for light in board.lights if draw(st.booleans())])


def holds(equations, values):
    return all(sum(values[v - 1] for v in variables) % 2 == odd for variables, odd in equations)


def solutions(model):
    """Each assignment that meets the equations, with the defined variables filled in."""
    definitions = list(model.objective.definitions)
    equations = list(model.equations)
    for chosen in product([False, True], repeat=model.variable_count - len(definitions)):
        if holds(equations, chosen):
            defined = [sum(chosen[v - 1] for v in terms[:-1]) % 2 == 1 for terms, _ in definitions]
            yield np.array([*chosen, *defined], bool)


@settings(max_examples=80)
@given(puzzles())
def test_a_model_has_the_solutions_of_its_puzzle_and_counts_their_presses(puzzle):
    board = puzzle.board
    every = map(Cells.from_int, range(2**board.button_count))
    expected = [x for x in every if x <= board.buttons and board.press(x) == puzzle.changes]
    for presolve in PRESOLVES:
        model = model_of(puzzle, presolve)
        objective, found = model.objective, []
        for values in solutions(model):
            assert holds(model.all_equations, values)
            found.append(model.presses(values))
            weight = sum(w for v, w in objective.weights.items() if values[v - 1])
            cost = sum(c for v, c in objective.costs.items() if values[abs(v) - 1] == (v > 0))
            assert objective.offset + weight == objective.floor + cost == len(found[-1])
        assert sorted(map(list, found)) == sorted(map(list, expected))


@pytest.mark.parametrize(
    ("board", "kept"),
    [(Board.grid(7), 7), (Board.grid(70, 65), 65), (Board.grid(9, wrap=True), 18)],
)
def test_chasing_keeps_one_row_of_a_grid_and_two_of_a_torus(board, kept):
    model = model_of(Puzzle.random(board, 1), "chase", minimal=False)
    assert model.variable_count == len(model.equations) == kept
    assert model.substitution.kept[: board.shape[1]].tolist() == list(range(1, board.shape[1] + 1))


@pytest.mark.parametrize(
    "board", [Board.grid(23), Board.grid(79), Board.grid(30, wrap=True, missing=[40], broken=[99])]
)
def test_the_kernel_has_one_variable_for_each_quiet_pattern(board):
    puzzle = Puzzle.random(board, 1)
    model = model_of(puzzle, "kernel", minimal=False)
    assert (model.variable_count, len(model.equations)) == (board.nullity, 0)
    values = np.random.default_rng(1).random(model.variable_count) < 0.5
    assert board.press(model.presses(values)) == puzzle.changes


def test_equal_signatures_merge():
    model = model_of(Puzzle.random(Board.grid(49), 1), "kernel")
    assert model.variable_count < 2**8
    assert min(model.objective.weights.values()) < 0


def test_an_objective_that_would_explode_is_left_out(monkeypatch):
    monkeypatch.setattr(presolves, "MAX_OBJECTIVE_TERMS", 10)
    assert model_of(Puzzle.all_on(Board.grid(5)), "chase").objective is None


def test_a_large_chase_leaves_the_minimum_out_of_reach():
    result = solve(Puzzle.random(Board.grid(300), 1), "sat:engine=cryptominisat,presolve=chase")
    assert (result.status, result.limit) == ("feasible", "reach")


def test_a_presolve_that_would_explode_is_refused():
    with pytest.raises(TooLarge, match="use presolve none"):
        model_of(Puzzle(Board.grid(1, 200_000, neighbourhood=[])), "chase", minimal=False)


def test_an_unknown_presolve_is_refused():
    with pytest.raises(InputError, match="none, chase, kernel"):
        model_of(Puzzle(Board.grid(2)), "gauss")


def satisfying(count, write):
    """The assignments of variables 1..count that the clauses from `write(cnf)` allow."""
    with Cadical195() as solver:
        write(Cnf(Model(count, Equations.none(), None), solver.add_clause))
        for values in product([False, True], repeat=count):
            if solver.solve([v if true else -v for v, true in enumerate(values, 1)]):
                yield values


@pytest.mark.parametrize(("length", "odd"), list(product([0, 1, 5, 6, 9, 10], [False, True])))
def test_clauses_say_what_an_xor_says_however_it_is_cut(length, odd):
    equation = Equations(np.array([0, length]), np.arange(1, length + 1), np.array([odd]))
    expected = [each for each in product([False, True], repeat=length) if sum(each) % 2 == odd]
    assert list(satisfying(length, lambda cnf: cnf.require(equation))) == expected


@settings(max_examples=60)
@given(st.lists(st.integers(-9, 9).filter(bool), min_size=1, max_size=6), st.integers(0, 40))
def test_the_counter_allows_exactly_the_sums_within_its_bound(weights, slack):
    objective = Objective(dict(enumerate(weights, 1)), offset=60)
    bound = objective.floor + slack
    every = product([False, True], repeat=len(weights))
    expected = [values for values in every if 60 + np.dot(values, weights) <= bound]
    found = satisfying(len(weights), lambda cnf: Counter(cnf, objective).at_most(bound))
    assert list(found) == expected
