"""Limits and judging, against processes that sleep, allocate, crash and lie."""

import math

import pytest

from bench.fakes import Fake
from lightsbench import Study, load, puzzle_of, summary
from lightsbench.plan.runs import plan
from lightsbench.run import truth
from lightsbench.run.verdicts import judged
from lightslab import Board, Claim, Puzzle, Status, solve
from lightslab.solving.attempts import Attempt

TWO_PRESSES = Puzzle(Board.grid(4), [7, 10, 12, 14, 16])


def run_once(folder, does, **options):
    study = Study([Fake(does=does)], puzzles=[TWO_PRESSES], **options)
    (row,) = study.run(folder, report=False).itertuples()
    return row


@pytest.mark.parametrize(
    ("does", "status", "verdict", "cause"),
    [
        ("raise", "unknown", "crashed", "KeyError: 'lost it'"),
        ("die", "unknown", "crashed", "signal 9"),
        ("press_wrongly", "feasible", "wrong", "3 of the lights end up wrong"),
        ("deny", "unsolvable", "wrong", "the puzzle has a solution"),
        ("boast", "optimal", "wrong", "8 presses are needed, but 2 are enough"),
        ("overbound", "unknown", "wrong", "3 presses are needed, but 2 are enough"),
        ("decline", "unknown", "unfinished", "not my kind of board"),
    ],
)
def test_a_failure_is_a_row(tmp_path, does, status, verdict, cause):
    row = run_once(tmp_path, does)
    assert (row.status, row.verdict, row.minimum) == (status, verdict, 2)
    assert cause in row.error


def test_a_sleeper_is_killed(tmp_path):
    row = run_once(tmp_path, "sleep", time_limit=0.01)
    assert (row.status, row.limit, row.verdict) == ("unknown", "time", "unfinished")


def test_a_killed_run_keeps_what_it_offered(tmp_path):
    row = run_once(tmp_path, "offer_and_allocate", memory_limit=150, time_limit=None)
    assert (row.status, row.limit, row.verdict) == ("feasible", "memory", "unfinished")
    assert row.excess == row.count - 2


@pytest.mark.parametrize(("seconds", "limit"), [(0.4, None), (0.6, "time")])
def test_an_answer_after_the_limit_is_a_time_out(seconds, limit):
    (run,) = plan([Study(["gf2"], puzzles=[TWO_PRESSES], time_limit=1)])
    attempt = Attempt(Claim(Status.OPTIMAL, [11, 15]), build_seconds=0.5, solve_seconds=seconds)
    outcome = judged(run, TWO_PRESSES, attempt, cheapest=2)
    assert (outcome["limit"], outcome["verdict"]) == (limit, "unfinished" if limit else "correct")


def test_the_memory_limit_holds(tmp_path):
    row = run_once(tmp_path, "allocate", memory_limit=150)
    assert (row.status, row.limit, row.verdict) == ("unknown", "memory", "unfinished")
    assert row.peak_mb > 150


def test_the_study_goes_on_after_failures(tmp_path):
    backends = [Fake(does=does) for does in ("die", "deny", "solve")]
    runs = Study(backends, [3, 4], instances=2).run(tmp_path, jobs=2, report=False)
    counts = summary(runs).set_index("backend")[["solved", "wrong", "crashed"]]
    assert [counts.loc[each.spec].tolist() for each in backends] == [
        [0, 0, 4],
        [0, 4, 0],
        [4, 0, 0],
    ]


def test_a_first_answer_is_enough_only_for_any_solution(tmp_path):
    study = Study([Fake(does="need_a_cold_cache")], [5], minimal=(False, True), instances=3)
    runs = study.run(tmp_path, report=False)
    assert runs["verdict"].tolist() == ["correct"] * 3 + ["unfinished"] * 3
    assert runs["limit"].tolist()[3:] == ["reach"] * 3


def test_the_real_backends_agree_with_the_known_minimum(tmp_path):
    study = Study(["gf2", "gf2-fast", "z3", "cpsat", "sat"], [4, 5], instances=1)
    runs = study.run(tmp_path, jobs=2, report=False)
    assert len(runs) == 10
    assert set(runs["verdict"]) == {"correct"}
    assert set(runs["minimum_by"]) == {"gf2 and gf2-fast"}
    assert runs["nullity"].tolist() == [4, 2] * 5
    for row in runs.itertuples():
        assert row.count == row.minimum == solve(puzzle_of(tmp_path, row.run_id), "gf2").count
    assert "z3-solver" in runs["versions"].iloc[-1]


def test_a_minimum_out_of_reach_stays_unknown(tmp_path):
    (row,) = (
        Study(["gf2-fast"], [159], minimal=False, instances=1)
        .run(tmp_path, report=False)
        .itertuples()
    )
    assert (row.verdict, row.nullity) == ("correct", 128)
    assert math.isnan(row.minimum)


def test_judging_gives_up_at_its_deadline():
    known = truth.truth_of(Puzzle.random(Board.grid(9), 1), poll=lambda: None, patience=-1)
    assert "gf2" not in known.provers


def test_sizes_after_time_outs_are_run_unless_skipping_is_asked_for(tmp_path):
    def limits(**options):
        backends = [Fake(does="time_out_on_4_and_5")]
        study = Study(backends, range(3, 8), instances=1, time_limit=None, **options)
        return study.run(tmp_path, report=False)["limit"].fillna("").tolist()

    assert limits(skip_after=2) == ["", "time", "time", "skipped", "skipped"]
    before = (tmp_path / "runs.jsonl").read_bytes()
    assert summary(load(tmp_path))[["solved", "timeouts", "skipped"]].values.tolist() == [[1, 2, 2]]
    limits(skip_after=2)
    assert (tmp_path / "runs.jsonl").read_bytes() == before
    assert limits() == ["", "time", "time", "", ""]
    assert set(load(tmp_path)["superseded"]) == {0}
