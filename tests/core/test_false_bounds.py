"""A bound above a valid answer is a fault at once, and the answer survives it."""

import pickle
import subprocess
import sys
from contextlib import nullcontext, suppress

import pytest
from click.testing import CliRunner

from lightslab import Backend, Board, Claim, Puzzle, Rule, Task, WrongAnswer, solve
from lightslab.backends.registry import get_backend
from lightslab.cli import main
from lightslab.solving.attempts import attempt_here

EXAMPLE = Puzzle(Board.grid(4), [7, 10, 12, 14, 16])
BEST = [11, 15]
WORSE = [1, 2, 4, 8, 9, 10, 14, 15]


def backend_that(*steps, claims=None, cooperates=True, swallows=False):
    """Each step is presses or a bound to offer. With no claim, it must not get past them."""

    class Mine(Backend):
        cooperative, supports = cooperates, frozenset({"rules"})

        def solve(self, puzzle, task):
            for step in steps:
                with suppress(WrongAnswer) if swallows else nullcontext():
                    task.offer(lower_bound=step) if isinstance(step, int) else task.offer(step)
            return claims

    return Mine()


def fault_of(backend, puzzle=EXAMPLE, cause="exceeds", **options):
    with pytest.raises(WrongAnswer, match=cause) as caught:
        solve(puzzle, backend, **options)
    result = pickle.loads(pickle.dumps(caught.value)).result
    assert (result.status, result.presses, result.lower_bound) == ("feasible", set(BEST), 0)
    assert {bound for _, _, bound in result.trace} == {0}
    assert result.trace[-1].cost == 2
    return result


@pytest.mark.parametrize("cooperates", [True, False])
@pytest.mark.parametrize("steps", [(BEST, 3), (3, BEST), (WORSE, 1, 8, BEST)])
def test_whichever_comes_first(steps, cooperates):
    news = []
    fault_of(backend_that(*steps, cooperates=cooperates), on_progress=news.append)
    assert all(each.cost is None or each.lower_bound <= each.cost for each in news)


@pytest.mark.parametrize(
    "backend",
    [
        backend_that(3, claims=Claim("optimal", BEST)),
        backend_that(BEST, claims=Claim("optimal", WORSE)),
        backend_that(BEST, claims=Claim("unknown", lower_bound=3)),
        backend_that(claims=Claim("feasible", BEST, lower_bound=3)),
        backend_that(BEST, 3, 2, claims=Claim("optimal", BEST), swallows=True),
    ],
)
def test_the_claim_and_the_offers_are_held_against_each_other(backend):
    fault_of(backend)


def test_with_a_button_pressed_in_advance():
    puzzle = Puzzle(EXAMPLE.board, EXAMPLE.target, rules=[Rule([15], at_least=1)])
    fault_of(backend_that([11], 2), puzzle)


def test_an_offer_refutes_infeasible():
    puzzle = Puzzle(EXAMPLE.board, EXAMPLE.target, rules=[Rule(at_most=5)])
    fault_of(backend_that(BEST, claims=Claim("infeasible")), puzzle, "offered a valid answer")


def test_what_is_no_answer_refutes_no_bound():
    assert solve(EXAMPLE, backend_that([1], 2, claims=Claim("optimal", BEST))).count == 2


def test_the_command_prints_the_answer_and_the_fault(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from lightslab import *\n"
        "class Mine(Backend):\n"
        "    def solve(self, puzzle, task):\n"
        "        task.offer([11, 15], lower_bound=9)\n"
    )
    words = ["4", "7,10,12,14,16", "--ignore", "1", "--backend", f"{tmp_path}/mine.py:Mine"]
    done = CliRunner().invoke(main, words)
    assert (done.exit_code, done.stdout) == (4, "[11, 15]\n")
    assert "its bound exceeds the cost of a valid answer by 7" in done.stderr


@pytest.mark.parametrize("engine", ["highs", "scip"])
def test_an_integer_programme_offers_only_true_bounds(engine):
    puzzle, task = Puzzle(Board.from_matrix([[5, 106]], states=134), {1: 26}), Task()
    attempt = attempt_here(get_backend(f"mip:engine={engine},encoding=integer"), puzzle, task)
    assert (attempt.claim.status, puzzle.cost_of(attempt.claim.presses)) == ("optimal", 11)
    assert max(bound for _, _, bound in attempt.trace) == 11


def test_highs_answers_where_its_presolve_fails():
    board = Board.from_matrix([[0, 0, -2, 0], [0, 0, 0, 2], [4, 0, 0, 0]], states=6)
    puzzle = Puzzle(board, {1: 2}, rules=[Rule([1, 3], 7, 7), Rule(None, 13, 13)], costs=[0] * 4)
    assert solve(puzzle, "mip:encoding=integer,presolve=kernel").status == "infeasible"


def test_highs_answers_after_the_user_gave_it_other_threads():
    program = """
from ortools.math_opt.python import mathopt
from lightslab import *

puzzle, parameters = Puzzle.all_on(Board.grid(3)), mathopt.SolveParameters()
parameters.highs.int_options["threads"] = 2
mathopt.solve(formulate(puzzle, "mip").native, mathopt.SolverType.HIGHS, params=parameters)
print(formulate(puzzle, "mip").solve().status)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "optimal\n"
