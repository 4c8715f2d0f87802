"""Digits, ignored lights, drawings on a given board, and costs."""

import io
import random

import numpy as np
import pytest

from lightslab import Board, Cells, InputError, Puzzle, read
from lightslab.formats.options import ReadOptions
from lightslab.formats.reading import read_costs, read_pattern
from lightslab.formats.writing import one_line

THREE = Puzzle(Board.grid(2, 3, states=3), start={1: 2, 3: 1, 5: 2})


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        b"201\n020",
        b"2 3\n2 0 1\n0 2 0",
        b"201/020",
        b"2.0;0.0;1.0\n0.0;2.0;0.0",
        b"[[2,0,1],[0,2,0]]",
        b"name,layout\na,201/020",
        b'{"cells": ["201", "020"]}',
        npy([[2, 0, 1], [0, 2, 0]]),
    ],
    ids=range(8),
)
def test_digits_need_their_states(data):
    assert read(data, states=3) == [THREE]
    with pytest.raises(InputError, match="give --states"):
        read(data)


def test_a_digit_past_the_states_is_refused():
    for data in (b"013\n020", npy([[0, 3]]), npy([[0, 1.5]]), npy([[0, -1]])):
        with pytest.raises(InputError, match="found"):
            read(data, states=3)


def test_states_of_several_digits():
    assert dict(read(b"0 11\n255 1", states=256)[0].start.items()) == {2: 11, 3: 255, 4: 1}
    assert read(b"10\n11", states=12)[0].board.shape == (2, 2)


def test_turning():
    assert read(b"201/020", states=3, turn="same") == [Puzzle.all_same(THREE.board, THREE.start)]
    assert list(read(b"21/02", states=3, turn=2)[0].target) == [1, 1, 2, 2, 3, 3, 4, 4]
    with pytest.raises(InputError, match="0 to 2"):
        read(b"21/02", states=3, turn=3)


@pytest.mark.parametrize("states", [2, 3, 10, 11, 256])
def test_what_is_written_is_read_back(states):
    rng = random.Random(states)
    for _ in range(25):
        rows, cols = rng.randint(1, 3), rng.randint(1, 3)
        count = rows * cols
        steps = [[rng.randrange(states) for _ in range(2)] for _ in range(count)]
        board = rng.choice(
            [Board.grid(rows, cols, states=states), Board.from_matrix(steps, states=states)]
        )
        ignore = [cell for cell in range(2, count + 1) if rng.random() < 0.2]
        start = {cell: rng.randrange(states) for cell in board.lights - ignore}
        puzzle = Puzzle(board, start=start, ignore=ignore)
        [found] = read(one_line(puzzle).encode(), states=states)
        assert (found.board, found.changes, found.ignore) == (board, puzzle.changes, puzzle.ignore)


@pytest.mark.parametrize("text", ["1?\n01", "x?/-x", '[[1,"?"],[0,1]]', "x,?\n,x"])
def test_a_question_mark_is_an_ignored_light(text):
    assert read(text.encode()) == [Puzzle(Board.grid(2), start=[1, 4], ignore=[2])]


def test_unless_it_is_named_or_nothing_else_is_dark(caplog):
    assert read(b"?./.?", on="?") == [Puzzle(Board.grid(2), start=[1, 4])]
    assert read(b"1?/01", hole="?") == [Puzzle(Board.grid(2, missing=[2]), start=[1, 4])]
    assert read(b"X?/OX", on="X") == [Puzzle(Board.grid(2), start=[1, 4], ignore=[2])]
    assert not caplog.text
    assert read(b"X?/?X", on="X") == [Puzzle(Board.grid(2), start=[1, 4])]
    assert "'?' is read as dark" in caplog.text


def test_a_drawing_on_a_given_board():
    path = Board.graph([(1, 2), (2, 3), (3, 4)], states=3)
    assert read(b"20/01", board=path) == [Puzzle(path, start={1: 2, 4: 1})]
    with pytest.raises(InputError, match="4 states, and its wiring 2"):
        read(b"board,states\n30/01,4", board=Board.grid(2), states=4)
    assert read_pattern(b"1?0\n001", Board.grid(2, 3), ReadOptions()) == (Cells([1, 6]), Cells([2]))
    for text in (b"10/00/01", b"1_0/001", b"100/001\n100/001"):
        with pytest.raises(InputError):
            read_pattern(text, Board.grid(2, 3), ReadOptions())


def test_missing_cells_in_the_users_numbering():
    [puzzle] = read(b"000/001", missing=[(1, 2)], broken=[(2, 1)], numbering="pairs")
    assert (list(puzzle.board.missing), list(puzzle.board.broken)) == ([2], [4])


@pytest.mark.parametrize(
    "data",
    [
        b"1 0 25\n3 _ 1",
        b"Costs\n1,0,25\n3,9,1\n",
        b"1,0;0,0;25,0\n3,0;1,0;1,0",
        b"[[1,0,25],\n[3,0,1]]",
        b"1 0 25/3 1 1",
        b"1\n0\n25\n3\n1\n1",
        npy([[1, 0, 25], [3, np.nan, 1]]),
    ],
    ids=range(7),
)
def test_costs(data):
    assert read_costs(data, Board.grid(2, 3, missing=[5])) == {1: 1, 2: 0, 3: 25, 4: 3, 6: 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n3 4\n5 6", "the costs are 3 × 2, but the buttons are 2 × 3"),
        ("1 2 3\n4 -5 6", "row 2, column 2 must be a whole number from 0, not -5"),
        ("1 2 3\n4 5 0.5", "not 0.5"),
        ("1 2 3\n4 5 1.000", "line 2: '1.000'"),
        ("n/a,2,3\n4,5,6", "line 1: 'n/a' is no"),
        ("1 2 3\n4 5", "line 2: this row has 2"),
    ],
)
def test_bad_costs(text, message):
    with pytest.raises(InputError, match=message):
        read_costs(text.encode(), Board.grid(2, 3))
