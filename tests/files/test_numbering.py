import numpy as np
import pytest

from lightslab import InputError
from lightslab.formats.cell_lists import NUMBERINGS, Numbering


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("1", [2, 4]),
        ("0", [1, 3]),
        ("columns", [2, 3]),
        ("pairs", [(1, 2), (2, 1)]),
        ("pairs0", [(0, 1), (1, 0)]),
    ],
)
def test_two_cells_of_2_by_3(name, written):
    assert Numbering(name).written([2, 4], (2, 3)) == written


@pytest.mark.parametrize("name", NUMBERINGS)
def test_every_cell_comes_back(name):
    numbering = Numbering(name)
    for cell in range(1, 13):
        numbers = np.ravel(numbering.written([cell], (3, 4))).tolist()
        assert numbering.cells(numbers, (3, 4)) == [cell]


@pytest.mark.parametrize(
    ("name", "numbers", "extent", "message"),
    [
        ("0", [6], (2, 3), "cell 6 is out of range: use 0 to 5"),
        ("columns", [0], (2, 3), "cell 0 is out of range: use 1 to 6"),
        ("pairs", [1, 4], (2, 3), "column 4 is out of range: use 1 to 3"),
        ("pairs0", [1, 1, 0], (2, 3), "give 0 its column"),
        ("pairs", [1, 1], 6, "needs rows and columns"),
        ("rows", [1], 6, "unknown numbering"),
    ],
)
def test_refusals_speak_in_the_users_numbers(name, numbers, extent, message):
    with pytest.raises(InputError, match=message):
        Numbering(name).cells(numbers, extent)
