"""Joining the records of several machines."""

import json
import shutil

import pytest
from click.testing import CliRunner

from bench import records
from bench.fakes import Fake, lines_in
from bench.modellers import TWO_PRESSES, Talks
from lightsbench import Study, cli, load, merge, puzzle_of, summary
from lightsbench.record.side_files import read_labels, save_labels
from lightslab import Board, InputError, Puzzle

OTHER = records.MACHINE | {"cpu": "Other CPU"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def as_if_run_elsewhere(folder, out):
    shutil.copytree(folder, out)
    lines = map(json.loads, (folder / "runs.jsonl").read_text().splitlines())
    return records.write(out, [line | {"machine": OTHER} for line in lines])


def test_two_machines_runs_are_both_kept_with_their_logs_and_labels(tmp_path):
    here, out = tmp_path / "here", tmp_path / "out"
    Study([Talks], puzzles=[TWO_PRESSES], repetitions=2).run(here, report=False, logs=True)
    there = as_if_run_elsewhere(here, tmp_path / "there")
    save_labels(there, {"Talks:then=finish": "talker"})
    inputs = contents(here), contents(there)
    assert merge([here, there], out) == 4
    runs = load(out)
    assert (len(runs), runs["run_id"].nunique(), set(runs["superseded"])) == (4, 2, {0})
    assert summary(runs)["runs"].tolist() == [2, 2]
    assert all((out / log).read_text().startswith("seed") for log in runs["log"])
    assert read_labels(out) == {"Talks:then=finish": "talker"}
    shown = CliRunner().invoke(cli.main, ["show", str(out), runs["run_id"][0]])
    assert shown.output.count("Repeat it with") == 2

    merged = contents(out)
    assert merge([there, here, here], out) == 0
    assert merge([out, here], tmp_path / "again") == 4
    assert contents(out) == merged
    assert (contents(here), contents(there)) == inputs


def test_records_that_are_joined_by_hand_lose_no_run(tmp_path):
    race = records.race()
    records.write(tmp_path, race + [line | {"machine": OTHER} for line in race])
    assert len(load(tmp_path)) == 2 * len(race)


def test_each_machine_keeps_its_own_edition_and_what_was_superseded_stays_so(tmp_path):
    old, new = (records.line("mine", 3, 0, 1, code=code) for code in ("old", "new"))
    third = records.MACHINE | {"cpu": "Third CPU"}
    first = records.write(tmp_path / "first", [old | {"machine": third}, new])
    second = records.write(tmp_path / "second", [old | {"machine": OTHER}])
    assert load(first)["code"].tolist() == ["new"]
    merge([first, second], tmp_path / "out")
    runs = load(tmp_path / "out")
    assert dict(zip(runs["machine"].str[:5], runs["code"], strict=True)) == {
        "Test ": "new",
        "Other": "old",
    }
    assert len(load(tmp_path / "out", superseded=True)) == 3


def test_of_one_run_on_like_machines_the_later_counts_in_any_order(tmp_path):
    early = records.write(tmp_path / "early", [records.line("mine", 3, 0, 1)])
    tomorrow = "2026-01-02T00:00:00+00:00"
    late = records.write(tmp_path / "late", [records.line("mine", 3, 0, 2, finished=tomorrow)])
    for name, folders in (("a", [early, late]), ("b", [late, early])):
        merge(folders, tmp_path / name)
        assert load(tmp_path / name)[["seconds", "superseded"]].values.tolist() == [[2, 1]]


def test_a_merged_study_can_be_rebuilt_and_extended(tmp_path):
    path = Board.graph([(node, node + 1) for node in range(1, 200)])  # its recipe is stored once
    puzzles = [Puzzle(path, [light]) for light in (1, 2, 3, 4)]
    for name, part in (("a", puzzles[:2]), ("b", puzzles[2:3])):
        Study([Fake], puzzles=part).run(tmp_path / name, report=False)
    out = tmp_path / "out"
    merge([tmp_path / "a", tmp_path / "b"], out)
    runs = Study([Fake], puzzles=puzzles).run(out, report=False)
    assert lines_in(out) == 4
    assert {puzzle_of(out, run_id) for run_id in runs["run_id"]} == set(puzzles)


def test_a_bad_merge_writes_nothing(tmp_path):
    good = records.write(tmp_path / "good", records.race())
    before = contents(good)
    with pytest.raises(InputError, match="is one of the records to merge"):
        merge([good], good / ".." / "good")
    with pytest.raises(InputError, match="there is no"):
        merge([good, tmp_path / "absent"], tmp_path / "out")
    assert contents(tmp_path) == before
