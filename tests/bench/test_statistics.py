"""Each statistic, against an example worked out here."""

import math

import pytest

from bench.records import MACHINE, line, race
from lightsbench import medians, problems, solution_sizes, summary
from lightsbench.report.tables.layout import summary_table
from lightsbench.report.text import number


def test_counts_and_scores(loaded):
    table = summary(loaded(race())).set_index("backend")
    assert table.index.tolist() == ["hare", "tortoise", "virtual best"]
    assert table["solved"].tolist() == [2, 4, 4]
    assert table["timeouts"].tolist() == [2, 0, 0]
    assert table["largest_n"].tolist() == [3, 4, 4]
    assert table["par2"].tolist() == [
        (1 + 3 + 20 + 20) / 4,
        (7 + 1 + 3 + 7) / 4,
        (1 + 1 + 3 + 7) / 4,
    ]
    assert table["over_best"].tolist() == [44 / 12, 18 / 12, 1]
    products = [2 * 4 * 11 * 11, 8 * 2 * 4 * 8, 2 * 2 * 4 * 8]
    assert table["sgm"].tolist() == pytest.approx([each**0.25 - 1 for each in products])
    shifted = summary(loaded(race()), shift=10).iloc[0]
    assert shifted["sgm"] == pytest.approx((11 * 13 * 20 * 20) ** 0.25 - 10)
    assert shifted["shift"] == 10


def test_a_wrong_answer_or_a_crash_is_unsolved_however_fast(loaded):
    lines = [
        line("liar", 3, 0, 0.1, verdict="crashed", count=None, error="no"),
        line("liar", 3, 1, 0.1, verdict="wrong", error="no"),
    ]
    (row,) = summary(loaded(lines)).itertuples()
    assert (row.solved, row.wrong, row.crashed, row.par2, row.answers) == (0, 1, 1, 20, 0)
    assert math.isnan(row.largest_n)
    assert problems(loaded(lines))["verdict"].tolist() == ["wrong", "crashed"]


def test_scores_cover_only_the_instances_that_all_were_given(loaded):
    extras = [line("hare", 9, 0, 2), line("tortoise", 3, 0, 9, repetition=1)]
    table = summary(loaded(race() + extras))
    assert table["par2"].tolist() == [11, 4.5, 3]
    assert table["runs"].tolist() == [5, 5, 4]
    assert table["largest_n"].tolist() == [9, 4, 4]
    caption = summary_table(table).sections[0].caption
    assert caption.endswith("cover the 4 instances given to every backend, to n = 4.")


def test_backends_with_no_instance_in_common_are_not_scored(loaded):
    table = summary(loaded([line("a", 3, 0, 1), line("b", 4, 0, 1)]))
    assert table["par2"].isna().tolist() == [True, True]
    assert "not scored" in summary_table(table).text()


@pytest.mark.parametrize(
    "change",
    [
        {"minimal": True},
        {"time_limit": 20.0},
        {"threads": 2},
        {"memory_limit": 99.0, "run_id": "other"},
        {"targets": "unsolvable"},
        {"machine": MACHINE | {"cpu": "Other CPU"}},
    ],
)
def test_different_settings_are_not_pooled(loaded, change):
    runs = loaded([line("a", 3, 0, 1), line("a", 3, 0, 5, **change)])
    assert sorted(summary(runs)["par2"]) == sorted(medians(runs)["median"]) == [1, 5]
    assert len({each.caption for each in summary_table(summary(runs)).sections}) == 2


def test_medians_count_time_outs(loaded):
    table = medians(loaded(race()))
    assert table[["backend", "n", "median", "fastest", "slowest"]].values.tolist() == [
        ["hare", 3, 3, 1, math.inf],
        ["hare", 4, math.inf, math.inf, math.inf],
        ["tortoise", 3, 3, 1, 7],
        ["tortoise", 4, 7, 7, 7],
    ]
    assert table["timeouts"].tolist() == [1, 1, 0, 0]


def test_repetitions_make_one_instance(loaded):
    lines = [line("a", 3, 0, time, repetition=each) for each, time in enumerate([1, 2, 9])]
    runs = loaded([*lines, line("a", 3, 1, 8)])
    (row,) = summary(runs).itertuples()
    assert (row.instances, row.runs, row.par2) == (2, 4, (4 + 8) / 2)
    assert medians(runs)["median"].item() == (2 + 8) / 2


def test_solution_size_and_excess(loaded):
    lines = [
        line("a", 5, 0, 1, count=12, minimum=8),
        line("a", 5, 1, None, count=11, minimum=10, status="feasible"),
        line("a", 5, 2, 1, count=16),
        line("a", 5, 3, None, minimum=1),
    ]
    (row,) = solution_sizes(loaded(lines)).itertuples()
    assert (row.runs, row.answers, row.with_minimum) == (4, 3, 2)
    assert (row.mean_count, row.mean_minimum, row.mean_excess, row.max_excess) == (13, 9, 2.5, 4)


def test_a_shorter_answer_refutes_a_claimed_optimum_and_our_own(loaded):
    optimal = {"status": "optimal", "count": 9, "lower_bound": 9}
    lines = [line("sure", 5, 0, 1, minimum=9, **optimal), line("sure", 5, 1, 1, **optimal)]
    assert loaded(lines)["minimum_by"].tolist() == ["gf2", "claim"]
    runs = loaded([*lines, line("lucky", 5, 0, 1, count=7)])
    assert runs["verdict"].tolist() == ["correct", "wrong", "correct"]
    assert "9 presses are needed, but 7 are enough" in runs["error"][1]
    assert runs["minimum"].isna().all()


@pytest.mark.parametrize(
    ("trace", "others", "error"),
    [
        ([[1, 12, 894], [2, 9, 3]], [], "a lower bound of 894, but a valid answer costs 9"),
        ([[1, None, 8]], [line("b", 5, 0, 1, count=7)], "8, but a valid answer costs 7"),
        ([[1, 4, 0]], [line("b", 5, 0, 1, count=7, minimum=7)], "cost 4, but the minimum is 7"),
        ([[1, 12, 3], [2, 9, 9]], [], None),
    ],
)
def test_a_trace_is_judged_by_all_that_the_record_knows(loaded, trace, others, error):
    runs = loaded([line("a", 5, 0, None, count=9, trace=trace), *others])
    assert (runs["verdict"][0], runs["trace"][0]) == ("unfinished", tuple(map(tuple, trace)))
    found = problems(runs)
    assert found["verdict"].tolist() == ["false trace"] * bool(error)
    assert all(error in each for each in found["error"])


def test_a_false_offer_earns_nothing_in_the_primal_integral(loaded):
    run = line("a", 5, 0, 6, count=7, minimum=7, trace=[[1, 4, 0], [6, 7, 7]])
    assert loaded([run])["primal_integral"].item() == 6


def test_numbers_keep_three_digits():
    values = [0, 0.00234, 0.01234, 0.9996, 1234.5, math.inf]
    assert list(map(number, values)) == ["0", "0.0023", "0.0123", "1.00", "1,234", "∞"]


def test_a_proof_under_an_earlier_constraint_says_nothing_of_a_trace_under_the_edited_one(loaded):
    before, edited = ({"code": code, "constraint": {"name": "Mine", "id": code}} for code in "12")
    lines = [
        line("Mine", 5, 0, 1, count=None, status="infeasible", trace=[], **before),
        line("Mine", 5, 0, 1, count=9, trace=[[1, 9, 0]], **edited),
    ]
    assert problems(loaded(lines)).empty
