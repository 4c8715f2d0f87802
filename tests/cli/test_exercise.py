"""A student reads our formula, writes their own, and hands in a SAT solver's answer."""

import json
import random
from itertools import product
from pathlib import Path

import pytest
from pysat.formula import CNF
from pysat.solvers import Cadical195

from lightslab import Board, Puzzle, Rule, export
from lightslab.analysis.formulas import compare_formula

EXAMPLE = "4 7 10 12 14 16"
PUZZLE = Puzzle(Board.grid(4), [7, 10, 12, 14, 16])


def clauses_of(puzzle, **options):
    return CNF(from_string=export(puzzle, "dimacs", **options)).clauses


def write(clauses):
    CNF(from_clauses=clauses).to_file("mine.cnf")


def test_the_text_has_a_line_for_each_light_then_the_rules_and_the_objective(lights):
    printed = lights("export 2 1 --ignore 4 --costs 2=5 --at-most 2 --format text").stdout
    assert [line for line in printed.splitlines() if not line.startswith("#")] == [
        "light 1: x1 ⊕ x2 ⊕ x3 = 1",
        "light 2: x1 ⊕ x2 ⊕ x4 = 0",
        "light 3: x1 ⊕ x3 ⊕ x4 = 0",
        "rule 1: x1 + x2 + x3 + x4 <= 2",
        "minimise x1 + 5 x2 + x3 + x4",
    ]
    lights("export 2 1=2 --states 3 --out model.txt")
    assert "light 1: x1 + x2 + x3 = 2 (mod 3)\n" in Path("model.txt").read_text("utf-8")
    assert "\nlight" not in lights(f"export {EXAMPLE} --presolve chase --format text").stdout


def test_dimacs_names_each_light_ahead_of_its_clauses():
    lines = export(PUZZLE, "dimacs").splitlines()
    first = lines.index("c light 1: x1 ^ x2 ^ x5 = 0")
    assert lines[first + 1 : first + 6 : 4] == ["1 2 -5 0", "c light 2: x1 ^ x2 ^ x3 ^ x6 = 0"]
    assert sum(line.startswith("c light ") for line in lines) == 16


def test_a_solvers_answer_is_judged_however_it_is_handed_in(lights):
    with Cadical195(bootstrap_with=clauses_of(PUZZLE)) as solver:
        assert solver.solve()
        values = " ".join(map(str, solver.get_model()))
    head, tail = values.split(" ", 1)
    output = f"c a remark, v 3\ns SATISFIABLE\nv {head}\nv {tail} -17 18 0\n"
    for presses, stdin in [
        (f"'v {values} 0'", None),
        (f"s SATISFIABLE v {head} v {tail} 0", None),
        ("-", output),
    ]:
        assert lights(f"check {EXAMPLE} --presses {presses}", stdin).stdout.startswith("valid")
    assert lights(f"check {EXAMPLE} --presses 'v 1 -2 0'").exit_code == 1
    assert lights(f"check {EXAMPLE} --presses -", "s UNSATISFIABLE\n").exit_code == 1
    assert lights("check 4 1 --presses -", "s UNSATISFIABLE\n").exit_code == 0


@pytest.mark.parametrize(
    ("puzzle", "answer", "verdict"),
    [
        ("4 1", "v -1 -2 0", "wrong"),
        ("4 1", "s UNSATISFIABLE", "valid"),
        ("3 --at-least 1", "v -1 -2 0", "wrong"),
        ("3 --at-least 1", "s UNSATISFIABLE", "valid"),
        ("3", "v -1 -2 0", "valid"),
        ("3", "s UNSATISFIABLE", "wrong"),
    ],
)
def test_a_model_with_no_presses_does_not_mean_impossible(lights, puzzle, answer, verdict):
    alone = lights(f"check {puzzle} --presses -", answer)
    assert (alone.exit_code, alone.stdout.partition(":")[0]) == (verdict == "wrong", verdict)
    assert f"1,{verdict}," in lights(f"check {puzzle} --answers - --csv", answer).stdout


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("'v -1 11 15'", "cut short"),
        ("'v 11 -11 0'", "both true and false"),
        ("'v 11 0 15 0'", "one answer"),
        ("'v 11 x 0'", "'x'"),
        ("'s UNKNOWN'", "in place of a solution"),
        ("'v 1 0' --states 3", "two states"),
    ],
)
def test_a_faulty_answer_of_a_solver_is_malformed(lights, answer, cause):
    done = lights(f"check {EXAMPLE} --presses {answer}")
    assert (done.exit_code, cause in done.stderr) == (2, True)


def test_a_formula_is_judged_in_the_words_of_the_puzzle(lights):
    right = clauses_of(PUZZLE)
    write([*right, [10**9, -(10**9 + 1)]])
    done = lights(f"check {EXAMPLE} --cnf mine.cnf")
    assert (done.exit_code, "exactly the puzzle's 16 solutions" in done.stdout) == (0, True)

    write(clauses_of(Puzzle(PUZZLE.board, PUZZLE.target ^ PUZZLE.board.press([1]))))
    done = lights(f"check {EXAMPLE} --cnf mine.cnf")
    assert done.exit_code == 1
    assert "satisfy your formula, but leave lights 1, 2, 5 lit" in done.stdout

    write([*right, [-11]])
    done = lights(f"check {EXAMPLE} --cnf mine.cnf")
    assert (done.exit_code, "this solution is excluded" in done.stdout) == (1, True)
    assert f"the clause on line {len(right) + 2}: -11 0" in done.stdout
    found = json.loads(lights(f"check {EXAMPLE} --cnf mine.cnf --json").stdout)
    assert PUZZLE.is_solved_by(found["presses"])
    assert 11 in found["presses"]


def test_a_formula_with_no_model_is_right_for_a_puzzle_with_no_solution(lights):
    write([[1], [-1]])
    done = lights("check 4 1 --cnf mine.cnf")
    assert done.stdout == "right: your formula has no model, and the puzzle has no solution\n"
    assert done.exit_code == 0


def test_a_formula_with_too_many_solutions_to_try_is_undecided(lights):
    write(clauses_of(Puzzle.all_on(Board.grid(10), ignore=range(1, 61))))
    done = lights("check 10 --all-on --ignore 1-60 --cnf mine.cnf --time-limit 0.3")
    assert (done.exit_code, done.stdout.startswith("undecided")) == (3, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 0\n", "p cnf"),
        ("p cnf 2 1\n1 2\n", "cut short"),
        ("p cnf 2 1\nx1 2 0\n", "line 2 holds 'x1'"),
        ("p cnf 2 5\n1 2 0\n", "announces 5 clauses"),
    ],
)
def test_a_faulty_file_is_named(lights, text, cause):
    assert cause in lights(f"check {EXAMPLE} --cnf -", text).stderr


@pytest.mark.parametrize("seed", range(12))
def test_the_verdict_is_that_of_trying_every_assignment(seed):
    draw = random.Random(seed)
    board = Board.grid(2, 3, missing=[6] if seed % 4 == 3 else [])
    rules = [Rule(at_most=3)] if seed % 2 else []
    puzzle = Puzzle(board, draw.sample(range(1, 6), 2), ignore=[seed % 5 + 1], rules=rules)
    clauses = clauses_of(puzzle)
    if seed % 3 == 1:
        clauses = draw.sample(clauses, len(clauses) - 6)
    elif seed % 3 == 2:
        clauses.append([] if seed == 2 else [draw.randint(1, 5), -draw.randint(1, 5)])

    def is_model(presses):
        with Cadical195() as solver:
            solver.append_formula(clauses)
            return solver.solve([each if each in presses else -each for each in range(1, 7)])

    choices = product(*([(), (button,)] for button in board.buttons))
    every = [set(sum(choice, ())) for choice in choices]
    differences = [each for each in every if is_model(each) != puzzle.is_solved_by(each)]
    found = compare_formula(puzzle, clauses, float("inf"))
    assert set(found.presses) in differences if differences else found.verdict == "exact"


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("s UNSATISFIABLE\n", "says that there is no solution, but there is one\nthe puzzle can"),
        ("c --- [ banner ] ---\nc\nc reading DIMACS file\n", "but no answer"),
        ("-1 11 15 0\n", "begin them with v"),
    ],
)
def test_a_slip_with_a_solver_is_named(lights, output, said):
    done = lights(f"check {EXAMPLE} --presses -", output)
    assert done.exit_code != 0
    assert said in done.output
