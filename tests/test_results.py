"""The committed results still open, and say what their pages claim."""

import csv
from pathlib import Path

import pytest

from lightsbench import load, problems
from lightslab import Board, Puzzle, count_solutions, solve

RESULTS = Path(__file__).parent.parent / "results"
MINIMA = list(csv.DictReader((RESULTS / "all-on-minima/minima.csv").read_text().splitlines()))


def lights_all(top_row):
    """Chase from a top row, with none of the package's code: the presses, if all ends up lit."""
    n = len(top_row)
    rows = [[0] * n, [int(mark == "x") for mark in top_row]]
    for _ in range(n):
        above, row = rows[-2], [0, *rows[-1], 0]
        rows.append([(1 + above[i] + sum(row[i : i + 3])) % 2 for i in range(n)])
    return None if any(rows[-1]) else sum(map(sum, rows))


def test_every_top_row_replays_to_its_minimum():
    assert [int(row["n"]) for row in MINIMA] == list(range(1, 159))
    for row in MINIMA:
        assert len(row["top_row"]) == int(row["n"])
        assert lights_all(row["top_row"]) == int(row["minimum"])
        assert Board.grid(int(row["n"])).nullity == int(row["nullity"])
    b_file = (RESULTS / "all-on-minima/b075464.txt").read_text().splitlines()
    assert b_file == [f"{row['n']} {row['minimum']}" for row in MINIMA]


def test_the_rows_are_certified_and_counted_as_their_page_says():
    assert [row["n"] for row in MINIMA if row["certified"] != "yes"] == ["95", "123", "131"]
    for row in MINIMA[:40]:
        assert count_solutions(Puzzle.all_on(Board.grid(int(row["n"])))).optima == int(
            row["optima"]
        )


def test_the_unproven_answer_replays():
    [row] = csv.DictReader((RESULTS / "all-on-minima/unproven.csv").read_text().splitlines())
    assert (row["n"], row["status"]) == ("159", "unproven")
    assert int(row["lower_bound"]) < lights_all(row["top_row"]) == int(row["best_known"])


def test_the_minima_are_still_what_the_search_proves():
    quick = [row for row in MINIMA if int(row["nullity"]) <= 56]
    counts = [solve(Puzzle.all_on(Board.grid(int(row["n"])))).count for row in quick]
    assert counts == [int(row["minimum"]) for row in quick]


def test_the_minima_agree_with_the_published_ones(published):
    table = published("all_on_minimum.csv")
    assert [row["minimum"] for row in MINIMA[: len(table)]] == [row["minimum"] for row in table]


@pytest.mark.parametrize("study", sorted(each.parent.name for each in RESULTS.glob("*/runs.jsonl")))
def test_a_published_record_opens_and_has_no_wrong_answer(study):
    assert problems(load(RESULTS / study)).empty


def test_the_results_stay_small():
    files = (path for path in RESULTS.rglob("*") if "local" not in path.relative_to(RESULTS).parts)
    assert sum(path.stat().st_size for path in files) < 20_000_000
