"""Spoil one row of a good file: the result is never another puzzle without a word."""

import json
import random

import pytest

from files.wirings import read_graph, read_matrix, read_wiring
from lightslab import InputError, read

TRIALS = 20
# No marks, for which another puzzle would be right, and nothing that begins a comment.
SLIPS = "abelIqZ7é!&"
PUNCTUATION = ' ,;\t|"[]:'


def board(rng, marks="01", between=""):
    rows = [rng.choices(marks, k=4) for _ in range(4)]
    rows[1][:2] = rows[2][:2] = marks[0], marks[1]  # both marks outlast the loss of any row
    return [between.join(row) for row in rows]


def levels(rng, form):
    return [form.format(number, "/".join(board(rng))) for number in range(1, 5)]


def lists(rng):
    return [f"[{row}]," for row in board(rng, between=", ")]


# The lines above, the rows, and the lines below.
FILES = {
    "digits": lambda rng: ([], board(rng), []),
    "hashes": lambda rng: (["// mine"], board(rng, ".#"), []),
    "spaced hashes": lambda rng: ([], board(rng, ".#", " "), []),
    "sized": lambda rng: (["4 4"], board(rng, between=" "), []),
    "csv": lambda rng: ([], board(rng, between=","), []),
    "words": lambda rng: ([], board(rng, ["FALSE", "TRUE"], ";"), []),
    "markdown": lambda rng: ([], [f"| {row} |" for row in board(rng, between=" | ")], []),
    "nested": lambda rng: (["["], lists(rng), ["]"]),
    "a board a line": lambda rng: ([], levels(rng, "{1}"), []),
    "table": lambda rng: (["level,board"], levels(rng, "{},{}"), []),
    "table without a header": lambda rng: ([], levels(rng, "L{};{}"), []),
    "json lines": lambda rng: ([], levels(rng, '{{"level": {}, "board": "{}"}}'), []),
    "json by name": lambda rng: (["{"], levels(rng, '"L{}": "{}",'), ['"last": "01/10"}']),
    "json list": lambda rng: (["["], levels(rng, '"{1}",'), [json.dumps("01/10") + "]"]),
    "plist": lambda rng: (
        ["<plist><array>"],
        levels(rng, "<string>{1}</string>"),
        ["</array></plist>"],
    ),
}


def spoiled(row, rng):
    at, slip = rng.randrange(len(row)), rng.choice(SLIPS + PUNCTUATION)
    everywhere = "".join(rng.choice(SLIPS) if each not in PUNCTUATION else each for each in row)
    return rng.choice(
        [
            row[:at] + slip + row[at + 1 :],
            row[:at] + slip + row[at:],
            row[:at] + row[at + 1 :],
            row[: at + 1],
            row[:at] + everywhere[at:],
            everywhere,
            f"{row} easy one",
            f"Row {row}",
        ]
    )


def silent_changes(reader, make, caplog, seed):
    rng = random.Random(seed)
    for _ in range(TRIALS):
        above, rows, below = make(rng)
        good = reader("\n".join(above + rows + below).encode())
        at = rng.choice([0, -1, rng.randrange(len(rows))])
        rows[at] = spoiled(rows[at], rng)
        caplog.clear()
        try:
            found = reader("\n".join(above + rows + below).encode())
        except InputError:
            continue
        if found != good and not caplog.records:
            yield rows, at


@pytest.mark.parametrize("form", FILES)
@pytest.mark.slow
def test_a_spoiled_row_of_a_board_or_a_pack(form, caplog):
    changes = silent_changes(read, FILES[form], caplog, form)
    assert [rows for rows, at in changes if not is_fair(rows[at], form)] == []


def is_fair(row, form):
    """Whether a row has become a comment, or nothing, or a good board of fewer rows."""
    if row.startswith("# ") or not row.strip(PUNCTUATION + "#"):
        return True
    cut = row.rpartition(",")[2].rpartition(";")[2].removesuffix("/").split("/")
    return "/" in row and len(cut) < 4 and {len(each) for each in cut} == {4}


@pytest.mark.parametrize(
    ("reader", "rows"),
    [
        (read_graph, ["1 2", "2 3", "3 4", "4 1", "1 3"]),
        (read_wiring, ["(1,2)", "(2,3)", "(1,3)"]),
        (read_matrix, ["1,0,1", "1,1,0", "0,1,1"]),
    ],
)
def test_a_spoiled_row_of_wiring(reader, rows, caplog):
    changes = silent_changes(reader, lambda rng: ([], list(rows), []), caplog, 1)
    # Other numbers are other wiring, and rightly so.
    assert [rows for rows, at in changes if any(map(str.isalpha, rows[at]))] == []
