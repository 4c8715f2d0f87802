"""Lists of cells, as students and shells write them."""

import subprocess
import sys

import pytest

from lightslab import InputError, TooLarge
from lightslab.formats.cell_lists import parse_numbers


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("[1,3..9]", [1, 3, 5, 7, 9]),
        ("[1, 4 .. 9]", [1, 4, 7]),
        ("[4,3..1]", [4, 3, 2, 1]),
        ("[1 .. 3]", [1, 2, 3]),
        ("1,3..5", [1, 3, 4, 5]),
        ("(7, 10)", [7, 10]),
    ],
)
def test_ranges(text, numbers):
    assert parse_numbers(text) == numbers


@pytest.mark.parametrize(
    "text", ["(1,2) (2,3)", "[(1,2)]", "[[1, 2], [2, 3]]", "[1,1..5]", "[3,4..1]"]
)
def test_coordinates_and_endless_ranges_are_refused(text):
    with pytest.raises(InputError, match=r"flat list|never reaches"):
        parse_numbers(text)


@pytest.mark.parametrize("text", [f"[1,3..{10**29}]", f"1-{10**29}"])
def test_a_huge_range_is_refused(text):
    with pytest.raises(TooLarge):
        parse_numbers(text)


@pytest.mark.parametrize("flag", ["--start", "--missing", "--broken"])
def test_the_end_of_a_flags_list_is_never_the_target(lights, flag):
    expected = lights(f"press 3 9 {flag} 1,2,6").stdout
    for written in (" [1, 2, 6]", " 1, 2, 6", "=[1 2 6]", " [ 1,2,6 ]"):
        assert lights(f"press 3 {flag}{written} 9").stdout == expected != ""
    unclear = lights(f"3 {flag} 1 2")
    assert (unclear.exit_code, unclear.stdout) == (2, "")
    assert f"{flag} 1,2" in unclear.stderr
    assert lights(f"press 3 {flag}=1 2").stdout == lights(f"press 3 2 {flag} 1").stdout != ""


def test_an_answer_that_powershell_saved(lights):
    answer = "[11, 15]\r\n".encode("utf-16")
    assert lights("check 4 7 10 12 14 16 --presses -", answer).exit_code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("line", ["--file -", "check 3 1 --presses -"])
def test_a_closed_standard_input_is_bad_input(line):
    script = f'"$0" -c "from lightslab.cli import main; main()" {line} <&-'
    ended = subprocess.run(
        ["sh", "-c", script, sys.executable], capture_output=True, text=True, check=False
    )
    assert ended.returncode == 2
    assert "closed" in ended.stderr


def test_a_list_of_states_is_told_from_a_list_of_lights(lights):
    assert "--start lists lights, as in 1=2" in lights("1x5 --start 3,0,2,1,2 --states 4").stderr


def test_a_long_bad_word_is_quoted_in_short(lights):
    assert len(lights(f"4 {'7' * 5000}").stderr) < 200
