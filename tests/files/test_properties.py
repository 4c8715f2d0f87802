"""Whatever is written is read back, and whatever is read gives puzzles or one clear line."""

import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from files.wirings import read_graph, read_matrix, read_wiring
from lightslab import Board, Cells, InputError, Puzzle, TooLarge, read
from lightslab.formats import source
from lightslab.formats.options import ReadOptions
from lightslab.formats.writing import one_line, spreadsheet_safe

PIECES = [
    *"01012x#O.-_ ,;|/\t\n\n\n[](){}\"':+=?\r\0é■",
    *("TRUE", "0.0", "board", "Level", "3x3:", "f80", "# ", "//", "->", "source,target", "9" * 12),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "on": st.sampled_from(["x", "0", "/", "true"]),
        "hole": st.sampled_from([".", "-1"]),
        "many": st.just(True),
        "column": st.sampled_from(["board", "2"]),
        "states": st.sampled_from([3, 12]),
        "header": st.just(True),
        "lit_cells": st.just(True),
        "numbering": st.sampled_from(["0", "pairs"]),
        "size": st.sampled_from([1, 2, (2, 3)]),
    },
)


@st.composite
def grid_puzzles(draw):
    rows, cols = draw(st.integers(1, 6)), draw(st.integers(1, 6))
    cells = st.sets(st.integers(1, rows * cols))
    missing = draw(cells) - {1}
    return Puzzle(Board.grid(rows, cols, missing=missing), start=draw(cells) - missing)


@st.composite
def wired_puzzles(draw):
    count = draw(st.integers(1, 12))
    lights = st.sets(st.integers(1, count))
    return Puzzle(Board.wired(count, draw(st.lists(lights, min_size=1, max_size=5))), draw(lights))


@given(st.lists(grid_puzzles() | wired_puzzles(), min_size=1, max_size=3))
def test_one_line_boards_round_trip(puzzles):
    assert read("\n".join(map(one_line, puzzles)).encode()) == puzzles


def assert_read_or_refused(reader, data, /, **options):
    try:
        found = reader(data, **options)
    except InputError as error:
        message = str(error)
    else:
        assert isinstance(found, Board) or {type(each) for each in found} == {Puzzle}
        return
    assert message.isprintable()
    assert ": " in message or " not " in message


@settings(max_examples=300)
@given(TEXTS.map(str.encode) | st.binary(max_size=30), OPTIONS)
def test_arbitrary_bytes(data, options):
    assert_read_or_refused(read, data, **options)
    assert_read_or_refused(read_graph, data, options=ReadOptions(directed=True))
    assert_read_or_refused(read_wiring, data)
    assert_read_or_refused(read_matrix, data)


KEYS = st.sampled_from(["board", "start", "target", "size", "states", "name", "edges", "nodes", ""])
LEAVES = st.sampled_from(
    [0, 1, 2, -1, 0.5, None, True, "", "01", "0110", "01/10", "2x2", "x\n", "?"]
)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3)
)


@settings(max_examples=150)
@given(VALUES, OPTIONS)
def test_arbitrary_json(value, options):
    data = json.dumps(value).encode()
    assert_read_or_refused(read, data, format="json", **options)
    assert_read_or_refused(read_graph, data)


@pytest.mark.parametrize("kind", ["npy", "png"])
def test_a_changed_byte_anywhere_in_an_array_or_picture(kind):
    file, lit = io.BytesIO(), np.eye(3, dtype=bool)
    np.save(file, lit) if kind == "npy" else Image.fromarray(lit).save(file, "png")
    data = file.getvalue()
    assert read(data)[0].start == Cells([1, 5, 9])
    for at in range(len(data)):
        assert_read_or_refused(read, data[:at])
        assert_read_or_refused(read, data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])


def test_limits():
    with pytest.raises(TooLarge, match="nested"):
        read(b"[" * 100_000)
    with pytest.raises(TooLarge, match="lines"):
        read(b"01\n" * (source.MAX_LINES + 1))
    with pytest.raises(TooLarge, match="PNG"):
        read(b"0" * (source.MAX_TEXT_BYTES + 1))


def test_formulas_become_text_and_numbers_stay_numbers():
    for text in ("=1+1", "+A1", "-x---|xxx--", "@SUM(A1)", " =1", "\t1", "-1+1"):
        assert spreadsheet_safe(text) == f"'{text}"
    for text in ("-1", "+2.5e3", "-0,5", "a=b", "", "[1, 2]"):
        assert spreadsheet_safe(text) == text
