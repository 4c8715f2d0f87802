"""What was released keeps working. Each folder here was written by the commit that names it.

The study record of 660fe0d, format 1, is held in tests/bench.
"""

import json
import pickle
import runpy
import shutil
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pytest

from lightsbench import load, puzzle_of
from lightsbench.plan.runs import plan
from lightslab import Interrupted, Puzzle, solve
from lightslab.draw import text
from release import surface

FIRST, SECOND = RELEASES = [Path(__file__).with_name(name) for name in ("660fe0d", "a09c8d5")]
CHECKPOINTS = runpy.run_path(str(SECOND / "checkpoints.py"))
PROOFS = CHECKPOINTS["PROOFS"]
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def pinned_surface(release):
    return json.loads((release / "surface.json").read_text("utf-8"))


def stored_values(release):
    return pickle.loads((release / "values.pickle").read_bytes())


def new_values(release):
    return runpy.run_path(str(release / "values.py"))["values"]()


def is_installed(versions):
    return all(version(package) == given for package, given in versions.items())


def takes_every_released_call(now, released):
    in_order = [each for each in released if each[1] in POSITIONAL]
    added = [each for each in now if each not in released]
    return (
        now[: len(in_order)] == in_order
        and all(each in now for each in released)
        and all(default is not None or kind.startswith("VAR") for _, kind, default in added)
    )


@each_release
def test_every_public_name_takes_its_released_calls(release):
    now = surface.names()
    released = {name: pinned for name, pinned in pinned_surface(release).items() if " " not in name}
    assert sorted(released.keys() - now.keys()) == []
    released["lightslab.solve"][1][2] = "'auto'"  # the one default that was changed on purpose
    changed = [
        name
        for name, parameters in released.items()
        if parameters is not None and not takes_every_released_call(now[name], parameters)
    ]
    assert changed == []


@each_release
def test_every_flag_takes_its_released_values(release):
    now = surface.flags()
    released = {flag: pinned for flag, pinned in pinned_surface(release).items() if " " in flag}
    assert sorted(released.keys() - now.keys()) == []
    for flag, pinned in released.items():
        assert now[flag]["takes a value"] == pinned["takes a value"], flag
        assert now[flag]["repeats"] or not pinned["repeats"], flag
        assert not now[flag]["choices"] or set(pinned["choices"]) <= set(now[flag]["choices"]), flag


@each_release
def test_pickled_values_equal_new_ones(release):
    stored, new = stored_values(release), new_values(release)
    for kind in stored.keys() - {"results"}:
        assert stored[kind] == new[kind]
        assert list(map(hash, stored[kind])) == list(map(hash, new[kind]))
        assert list(map(repr, stored[kind])) == list(map(repr, new[kind]))


@each_release
def test_pickled_results_are_whole(release):
    stored, new = stored_values(release)["results"], new_values(release)["results"]
    for old, fresh in zip(stored, new, strict=True):
        timings = {"build_seconds": old.build_seconds, "solve_seconds": old.solve_seconds}
        assert old == replace(fresh, **timings)
        assert pickle.loads(pickle.dumps(old)) == old
        assert text(old) == text(fresh)


def test_pickles_of_the_first_release_take_what_is_new():
    stored = stored_values(FIRST)
    assert stored["boards"][3].labels == ("ann", "bob", "cy")
    for old in stored["results"]:
        assert (old.cost, dict(old.statistics), old.trace) == (old.count, {}, ())
    unsolvable = stored["puzzles"][-1]
    assert solve(unsolvable).status == "unsolvable"
    assert solve(replace(unsolvable, ignore=[1, 3])).count == 0


def test_pickled_puzzles_with_states_costs_and_rules_are_solved_as_they_were():
    stored = stored_values(SECOND)["results"]
    for old in stored:
        fresh = solve(old.puzzle, "gf2-fast")
        assert (fresh.status, fresh.cost) == (old.status, old.cost)
    assert stored[-1].trace[-1].cost == stored[-1].cost
    assert stored[-1].statistics["variables"] > 0


def test_an_interruption_unpickles():
    result = solve(Puzzle.all_on(stored_values(FIRST)["boards"][0]))
    assert pickle.loads(pickle.dumps(Interrupted(result))).result == result


def test_a_record_of_format_2_opens_whole_and_its_runs_keep_their_ids():
    lines = [json.loads(line) for line in (SECOND / "runs.jsonl").read_text("utf-8").splitlines()]
    studies = runpy.run_path(str(SECOND / "studies.py"))["STUDIES"]
    runs = load(SECOND).set_index("run_id")
    assert {line["format"] for line in lines} == {2}
    assert {line["run_id"] for line in lines} == set(runs.index)
    # An id also covers the versions of the solver's packages.
    repeatable = {line["run_id"] for line in lines if is_installed(line["versions"])}
    assert repeatable
    assert repeatable <= {run.id for run in plan(studies)}
    for run_id, row in runs.iterrows():
        assert solve(puzzle_of(SECOND, run_id), "gf2-fast").cost == row["cost"]


def marked(method):
    """These two are also proven afresh, which takes seconds."""
    is_long = method in ("modular-transform", "rules")
    return pytest.param(method, marks=pytest.mark.slow if is_long else [])


@pytest.mark.parametrize("method", list(map(marked, PROOFS)))
def test_an_unfinished_checkpoint_resumes(method, tmp_path):
    stopped = shutil.copy(SECOND / f"{method}.checkpoint", tmp_path)
    resumed = solve(PROOFS[method], checkpoint=stopped, threads=1)
    afresh = solve(PROOFS[method], checkpoint=tmp_path / "new.checkpoint", threads=1)
    assert (resumed.status, resumed.cost) == ("optimal", afresh.cost)
    assert resumed.statistics["pieces"] < afresh.statistics["pieces"]


@pytest.mark.slow
def test_a_checkpoint_with_several_parts_and_three_states_resumes(tmp_path):
    stopped = shutil.copy(SECOND / "two-rooms.checkpoint", tmp_path)
    resumed = solve(CHECKPOINTS["TWO_ROOMS"], checkpoint=stopped, threads=1)
    assert (resumed.status, resumed.cost) == ("optimal", 2665)  # as the release proves
    one_room = solve(PROOFS["modular-transform"], "gf2-fast")
    assert resumed.statistics["pieces"] < one_room.statistics["pieces"]
