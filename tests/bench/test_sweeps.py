"""Sweeps over a backend's settings, and the flags that describe a study."""

import inspect

import pytest
from click.testing import CliRunner

from bench import records
from bench.fakes import Fake
from lightsbench import Study, cli, load, sweep
from lightsbench.cli.flags import described_studies
from lightsbench.cli.scripts import Script, find_script
from lightslab import Board, InputError, Puzzle


def test_a_sweep_has_a_backend_for_each_combination():
    specs = sweep("cpsat:presolve=chase", encoding=["xor", "integer"], symmetry_level=range(2))
    assert specs == [
        f"cpsat:encoding={encoding},presolve=chase,symmetry_level={level}"
        for encoding in ("xor", "integer")
        for level in (0, 1)
    ]
    assert Study([specs, "gf2"], [3]).backends == (*specs, "gf2")
    made = sweep(Fake(folder="a,b"), does=["die", "deny"])
    assert [each.spec for each in made] == [
        'Fake:does=die,folder="a,b"',
        'Fake:does=deny,folder="a,b"',
    ]
    assert sweep("dimacs", command="true") == ["dimacs:command=true,presolve=none"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"presolve": []}, "no value"), ({"presolve": ["none", "x"]}, "unknown presolve 'x'")],
)
def test_a_bad_sweep_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        sweep("z3", **settings)


def test_options_become_columns_of_text_or_numbers(tmp_path):
    specs = ["a:depth=10,way=up", 'a:depth=2,way="1,2"', "./b.py:B:way=3", "c", "odd: name"]
    runs = load(records.write(tmp_path, [records.line(spec, 3, 0, 1) for spec in specs]))
    table = runs[["solver", "option_depth", "option_way"]].astype(object).fillna("")
    assert table.values.tolist() == [
        ["./b.py:B", "", "3"],
        ["a", 10, "up"],
        ["a", 2, "1,2"],
        ["c", "", ""],
        ["odd: name", "", ""],
    ]


def described(words):
    """The one study that some flags describe."""
    given = cli.run.make_context("run", words.split()).params
    script = find_script(given["study"]) if given["study"] else Script("study", [])
    for_the_command = inspect.signature(cli.run.callback).parameters
    flags = {name: value for name, value in given.items() if name not in for_the_command}
    (study,) = described_studies(script, flags)
    return study


def test_vary_applies_to_the_backends_that_take_the_key():
    backends = "--backend gf2 --backend z3 --backend cpsat --sizes 3"
    study = described(f"{backends} --vary presolve=none,chase --vary symmetry_level=0,1")
    assert [spec.partition(":")[0] for spec in study.backends] == [
        "gf2",
        *["z3"] * 2,
        *["cpsat"] * 4,
    ]
    assert len(described("quick --vary presolve=chase,kernel").backends) > len(
        described("quick").backends
    )


def test_factors_take_several_values_from_flags():
    study = described(
        "--backend gf2-fast --sizes 3,4x5 --wrap --states 2,3 --ignore 0,0.3 --costs 1 --costs 1-9 "
        "--row-limit none,2 --targets random,planted:.05"
    )
    assert study == Study(
        ["gf2-fast"],
        [Board.grid(3, wrap=True), Board.grid(4, 5, wrap=True)],
        targets=["random", "planted:0.05"],
        states=[2, 3],
        ignore=[0, 0.3],
        costs=[1, (1, 9)],
        row_limit=[None, 2],
    )


def test_the_levels_of_a_file_keep_their_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "levels.json").write_text('{"first": [[2, 0], [0, 0]], "last": [[0, 0], [0, 1]]}')
    board = Board.grid(2, states=3)
    assert described("--backend gf2-fast --file levels.json --states 3").puzzles == (
        ("first", Puzzle(board, start={1: 2})),
        ("last", Puzzle(board, start=[4])),
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--backend gf2 --sizes 3 --vary presolve=chase", "unknown option 'presolve' for gf2"),
        ("--backend z3 --sizes 3 --vary presolve=chase,x", "unknown presolve 'x'"),
        ("--backend z3 --sizes 3 --vary presolve", "takes KEY=A,B"),
        ("--backend gf2 --sizes 3 --ignore half", "--ignore"),
        ("--backend gf2 --sizes 3 --targets some", "unknown targets 'some'"),
        ("--backend gf2 --sizes 3 --states 3", "more than two states"),
        ("--backend gf2 --sizes 3 --directed", "goes with --graph"),
        ("--backend gf2 --sizes 3 --turn on", "--turn goes with --file"),
        ("--backend gf2 --file x --states 2,3", "one number of states"),
        ("speed --logs", "give it only --out"),
    ],
)
def test_bad_flags_are_refused(tmp_path, flags, message):
    result = CliRunner().invoke(cli.main, ["run", *flags.split(), "--out", str(tmp_path)])
    assert (result.exit_code, message in result.output) == (2, True)
