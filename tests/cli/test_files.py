"""`lights solve --file`."""

import csv
import io
import json
import shlex
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from lightslab import read
from lightslab.formats.writing import spreadsheet_safe

MIXED = "# levels\n11/10\n\n12/00\n10000/00000/00000/00000/00000\n01/11\n"


def table(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def test_a_drawn_board_is_turned_off_or_on(lights):
    assert lights("--file -", "11\n10").stdout == "[1]\n"
    assert lights("--file - --turn on", "00\n01").stdout == "[1]\n"
    assert lights("--file - --on O --hole ? --many", "OO\nO?\n\n#O\nOO").stdout == "[1]\n[4]\n"


def test_a_pack_keeps_its_own_words(lights):
    levels = "lit,goal,colours\n00/00,11/10,2\n00/00,22/20,3"
    keys = "--key start=lit --key target=goal --key states=colours"
    assert lights(f"--file - {keys}", levels).output == "[1]\n[1, 1]\n"
    assert "two names" in lights(f"--file - {keys} --key start=goal", levels).stderr
    assert "--key goes with --file" in lights("3 --all-on --key name=a").stderr


def test_an_answer_of_bracketed_pairs_and_one_in_a_workbook(lights):
    puzzle = "check 3 --start '(0,0),(0,1),(1,0)' --numbering pairs0"
    result = lights(f"{puzzle} --presses '[1, 1] [0, 0] [1, 1]'")
    assert (result.exit_code, "3 presses" in result.stdout) == (0, True)
    assert "more than one list" in lights(f"{puzzle} --presses '[[0, 0]] [[1, 1]]'").stderr
    openpyxl.Workbook().save("answers.xlsx")
    said = lights(f"{puzzle} --answers answers.xlsx").stderr
    assert ("workbook" in said, "--encoding" in said) == (True, False)


def test_a_bad_board_keeps_its_place(lights):
    result = lights("--file -", MIXED)
    assert (result.exit_code, result.stdout) == (2, "[1]\nerror\n[]\n[4]\n")
    error, unsolvable = result.stderr.splitlines()
    assert error.startswith("error: line 4: found '2'")
    assert unsolvable.startswith("line 5: unsolvable")
    answers = map(json.loads, lights("--file - --json", MIXED).stdout.splitlines())
    assert [(each["line"], each["status"]) for each in answers] == [
        (2, "optimal"),
        (4, "error"),
        (5, "unsolvable"),
        (6, "optimal"),
    ]
    assert table(lights("--file - --csv", MIXED).stdout)[:3] == [
        ["line", "board", "status", "count", "presses"],
        ["2", "11/10", "optimal", "1", "[1]"],
        ["4", "12/00", "error", "", ""],
    ]


def test_a_lone_bad_board_prints_no_answer(lights):
    result = lights("--file - --csv", "12\n00")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: standard input: line 1: ")


def test_csv_keeps_the_users_columns_and_defuses_formulas(lights):
    levels = "name;board;status\n=1+1;-x|xx;new;spare\nCafé;xx|x-\n".encode("cp1252")
    output = lights("--file - --csv", levels).stdout_bytes
    assert output.startswith(b"\xef\xbb\xbf")
    assert table(output.decode("utf-8-sig"), ";") == [
        ["name", "board", "status", "column 4", "status_2", "count", "presses"],
        ["'=1+1", "'-x|xx", "new", "spare", "optimal", "1", "[4]"],
        ["Café", "xx|x-", "", "", "optimal", "1", "[1]"],
    ]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("ab=-@,;\"'\n é#", max_size=6).map(str.lstrip), min_size=1, max_size=3))
def test_csv_round_trips(lights, notes):
    levels = io.StringIO()
    csv.writer(levels).writerows([["board", "note"], *(["-x|xx", note] for note in notes)])
    output = lights("--file - --csv", levels.getvalue()).stdout
    assert [row[1] for row in table(output)[1:]] == list(map(spreadsheet_safe, notes))
    assert read(output.encode()) == read(levels.getvalue().encode())


def test_each_of_several_boards_gets_its_own_plot(lights):
    assert lights("--file - --plot level.svg", "11/10\n\n01/11").exit_code == 0
    assert sorted(path.name for path in Path().iterdir()) == ["level-1.svg", "level-3.svg"]


def test_a_plot_never_replaces_the_board(lights):
    Image.new("1", (2, 2), 1).save("board.png")
    assert lights("--file board.png --plot ./board.png").exit_code == 2
    assert lights("--file board.png").stdout == "[1, 2, 3, 4]\n"


@pytest.mark.parametrize(
    ("name", "levels", "unsolvable"),
    [("tiger_levels.csv", 1050, 0), ("lights_off_levels.csv", 206, 96)],
)
def test_published_levels(lights, corpus, name, levels, unsolvable):
    result = lights(f"--file {shlex.quote(str(corpus / name))} --csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["count"] for row in rows] == [row["minimum"] for row in rows]
    statuses = [row["status"] for row in rows]
    assert (len(rows), statuses.count("unsolvable")) == (levels, unsolvable)
    assert statuses.count("optimal") == levels - unsolvable
    assert result.exit_code == bool(unsolvable)
