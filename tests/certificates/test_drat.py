"""The route for puzzles with no certificate: CaDiCaL refutes "one less", and dratify checks."""

import shutil
import subprocess
from dataclasses import replace

import dratify
import pytest

from lightslab import Board, Puzzle, Rule, export, solve

pytestmark = pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")

SATISFIABLE, UNSATISFIABLE = 10, 20
PUZZLES = {
    "all-on": Puzzle.all_on(Board.grid(9)),
    "ignored lights": Puzzle.random(Board.grid(6), 1, ignore=range(1, 37, 3)),
    "costs": Puzzle.all_on(Board.grid(5), costs={1: 10, 13: 0}),
    "a rule": Puzzle.all_on(Board.grid(4), rules=[Rule(weights={2: 1, 3: 1, 4: -2}, at_most=0)]),
    "three states": Puzzle.all_on(Board.grid(5, states=3)),
}


def run_cadical(puzzle, most, folder):
    """Its exit status, the formula for a cost of at most `most`, and its proof."""
    costs = {button: puzzle.costs.get(button, 1) for button in puzzle.board.buttons}
    limited = replace(puzzle, rules=[*puzzle.rules, Rule(weights=costs, at_most=most)])
    formula, proof = folder / "less.cnf", folder / "less.drat"
    formula.write_text(export(limited, "dimacs"))
    done = subprocess.run(["cadical", "-q", "--no-binary", formula, proof], capture_output=True)
    return done.returncode, dratify.parse_dimacs(formula.read_text()), proof.read_text()


@pytest.mark.parametrize("name", PUZZLES)
def test_one_less_is_refuted_and_the_minimum_is_not(name, tmp_path):
    minimum = solve(PUZZLES[name], "gfm").cost
    status, formula, proof = run_cadical(PUZZLES[name], minimum - 1, tmp_path)
    assert status == UNSATISFIABLE
    assert dratify.check_proof(formula, proof).ok

    status, looser_formula, _ = run_cadical(PUZZLES[name], minimum, tmp_path)
    assert status == SATISFIABLE
    assert not dratify.check_proof(looser_formula, proof).ok
