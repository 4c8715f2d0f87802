"""`--rule` and `--rules`: rules with weights on the command line."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightslab import Board, InputError, Puzzle, Rule, solve
from lightslab.cli.input.inequalities import InequalityReader
from lightslab.cli.input.notation import Notation
from lightslab.formats.cell_lists import Numbering

EXAMPLE = "4 7 10 12 14 16"  # whose shortest solution is 11 and 15
FOUR = Board.grid(4)


def read(text, board=FOUR, numbering="1"):
    return InequalityReader(Notation(board, Numbering(numbering))).rule(text)


@pytest.mark.parametrize(
    ("text", "weights", "at_least", "at_most"),
    [
        ("x1 + x2 - 2 x16 <= 0", {1: 1, 2: 1, 16: -2}, None, 0),
        ("  -x1+2*x2−3x3≥-1 ", {1: -1, 2: 2, 3: -3}, -1, None),
        ("x1 = x4", {1: 1, 4: -1}, 0, 0),
        ("x1 + 2 == X4 + x1 + x1 - 1", {1: -1, 4: -1}, -3, -3),
        ("x1 > x2", {1: 1, 2: -1}, 1, None),
        ("3 < x1", {1: -1}, None, -4),
        ("1 <= x1 + x2 <= 2", {1: 1, 2: 1}, 1, 2),
        ("5 > x1 + 1 >= -2", {1: 1}, -3, 3),
        ("-1 < x1 < 3", {1: 1}, 0, 2),
        ("x1 - x1 <= 0", {}, None, 0),
    ],
)
def test_a_rule_is_read_as_written(text, weights, at_least, at_most):
    assert read(text) == Rule(None, at_least, at_most, weights=weights)


@given(
    st.dictionaries(st.integers(1, 16), st.integers(-(2**40), 2**40).filter(bool), min_size=1),
    st.integers(-9, 9),
    st.sampled_from([(0, None), (None, 0), (0, 0), (0, 4)]),
)
def test_a_rules_words_are_read_back(weights, base, sides):
    rule = Rule(None, *(None if side is None else base + side for side in sides), weights=weights)
    assert read(rule.words()) == rule


@given(st.text("x12 +-*<>=().,", max_size=12))
def test_any_text_is_a_rule_or_an_input_error(text):
    with suppress(InputError):
        assert read(text).is_weighted


def test_buttons_follow_the_notation():
    rule = Rule(weights={1: 1, 7: -1}, at_most=0)
    assert read("x0 <= x6", numbering="0") == read("x(1,1) <= x(2, 3)", numbering="pairs") == rule
    friends = Board.graph([("ann", "bob lee")])
    assert read("x(ann) <= x(bob lee)", friends).weights == {1: 1, 2: -1}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("x1 + + x2 <= 0", "column 6, at '+ x2 <= 0': expected a term"),
        ("x1 x2 <= 0", "column 4, at 'x2 <= 0': expected +, -, <=, >= or ="),
        ("x1 * x2 <= 0", "column 4, at '* x2 <= 0': expected +"),
        ("x1 + x2", "column 8, at the end: expected +, -, <="),
        ("x1 <=", "column 6, at the end: expected a term"),
        ("x1 != 0", "column 4, at '!= 0'"),
        ("x1 + y2 <= 1", "column 6, at 'y2 <= 1': expected a term"),
        ("x1 + 2 x17 <= 1", "column 8, at 'x17 <= 1': button 17 is out of range"),
        ("x(1-3) <= 1", "column 1, at 'x(1-3) <= 1': an x stands for one button"),
        ("x1 + 0.5 x2 <= 1", "column 6, at '0.5 x2 <= 1': numbers must be whole"),
        ("x1 <= 1 x2 x3", "column 12, at 'x3': expected +, - or the end"),
        ("x1 <= x2 <= x3", "column 10, at '<= x3': a sum between two numbers"),
        ("0 <= x2 >= 1", "column 9, at '>= 1': a sum between two numbers"),
        ("3 <= x2 <= 1", "no sum is at least 3 and at most 1"),
        ("1 + 2 <= 3", "names no button"),
        (f"x1 + {'9' * 5000} x2 <= 1", "column 6, at '9999"),
        (f"{2**53} x1 - x2 <= 1", "too large to add up exactly"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_rule_is_refused_with_its_place(lights, text, fault):
    refusal = lights(f"{EXAMPLE} --rule '{text}'")
    assert refusal.exit_code == 2
    assert fault in refusal.stderr


def test_rules_come_from_flags_and_files_together(lights):
    Path("rules.txt").write_text("# 11 only if 1\r\nx11 <= x1\r\n\r\nx2 = x3  # twins\r\n")
    rules = [read("x11 <= x1"), read("x2 = x3"), read("-x5 - x6 <= -1"), Rule(at_most=9)]
    puzzle = Puzzle(FOUR, [7, 10, 12, 14, 16], rules=rules)
    for source, piped in (("rules.txt", None), ("-", Path("rules.txt").read_text())):
        line = f"{EXAMPLE} --rules {source} --rule '-x5 - x6 <= -1' --at-most 9 --json"
        answer = json.loads(lights(line, piped).stdout)
        assert puzzle.is_solved_by(answer["presses"])
        assert answer["cost"] == solve(puzzle, "gfm").cost > 2


def test_rules_are_not_lost_to_another_flag_that_reads_standard_input(lights):
    refusal = lights("--file - --rules -", "11/10")
    assert (refusal.exit_code, "only once" in refusal.stderr) == (2, True)


def test_a_fault_in_a_file_names_its_line(lights):
    Path("rules.txt").write_text("x1 <= 1\n\n  x2 + <= 1\n")
    assert "rules.txt: line 3: column 8, at '<= 1'" in lights("4 --rules rules.txt").stderr
    assert "absent.txt" in lights("4 --rules absent.txt").stderr
    Path("rules.cnf").write_text("x1 <= 1\n")
    assert "would overwrite" in lights("export 4 --rules rules.cnf --out rules.cnf").stderr


def test_check_says_which_sum_is_wrong(lights):
    marked = lights(f"check {EXAMPLE} --rule 'x11 + x15 - 2 x1 <= 1' --presses 11,15 --json")
    assert marked.exit_code == 1
    assert json.loads(marked.stdout)["broken_rules"] == [
        "-2 x1 + x11 + x15 is 2, where the rule is at most 1"
    ]
    line = "check 4 --numbering pairs --rule 'x(1,2) >= 1' --presses '(1,1)'"
    assert "x(1, 2) is 0, where the rule is at least 1" in lights(line).stdout
