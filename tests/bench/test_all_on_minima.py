"""The table of all-on minima completes its rows, and does not let a wrong one stand."""

import csv

import pytest

from lightsbench.studies import all_on_minima

HEADER = "n,nullity,minimum,top_row\n"


def run(folder, rows, sizes):
    (folder / "minima.csv").write_text(HEADER + rows)
    (folder / "unproven.csv").touch()
    all_on_minima.main(folder, sizes)
    return list(csv.DictReader((folder / "minima.csv").read_text().splitlines()))


def test_kept_and_new_rows_get_their_optima_and_a_verdict(tmp_path):
    rows = run(tmp_path, "5,2,15,xx...\n", [4, 5])
    assert [(row["minimum"], row["optima"], row["certified"]) for row in rows] == [
        ("4", "2", "yes"),
        ("15", "4", "yes"),
    ]
    assert rows[1]["top_row"] == "xx..."


@pytest.mark.parametrize(
    ("row", "cause"),
    [("4,4,10,xxxx\n", "counted at 4"), ("5,2,15,xxxxx\n", "optimal is when|false")],
)
def test_a_wrong_row_stops_the_run(tmp_path, row, cause):
    with pytest.raises((RuntimeError, ValueError), match=cause):
        run(tmp_path, row, [int(row[0])])
