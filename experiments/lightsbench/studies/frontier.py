"""Where does the algebra win, and where does a general solver? A map of who proves minima fastest.

Every backend gets the same puzzles in each cell of the map. Across it, ever more lights are
ignored, or ever more buttons are planted. Down it, the puzzles gain costs, or a limit for each row.
"""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from lightsbench import Study
from lightsbench.plan.significance import SIGNIFICANCE
from lightsbench.record.frames import SETTING
from lightsbench.report.plots import figure_files
from lightsbench.report.plots.styles import GREY, all_series
from lightsbench.report.statistics.comparing import leads
from lightsbench.report.text import number, probability
from lightsbench.report.writing import write_csv

Cell = Mapping[Hashable, Any]

# Each in the spec that suits these puzzles, and with no presolve: that would be algebra.
BACKENDS = ["gf2-fast", "z3", "cpsat:encoding=polytope", "sat:counter=modulo", "maxsat", "mip"]
# A clean sweep of 10 instances has p = 2 / 2**10, which is significant among up to 25 cells.
INSTANCES = 10
TIME_LIMIT = 1
# The size, how its puzzles are drawn, and a limit for each row that is near what an optimum needs.
COLUMNS: list[tuple[int, dict[str, Any], int]] = [
    (10, {"ignore": 0.25}, 3),
    (12, {"ignore": 0.5}, 3),
    (30, {"ignore": 0.75}, 4),
    (19, {"targets": "planted:0.03"}, 3),
    (19, {"targets": "planted:0.1"}, 5),
]

STUDY = [
    Study(BACKENDS, [n], instances=INSTANCES, time_limit=TIME_LIMIT, **drawn, **extra)
    for n, drawn, row_limit in COLUMNS
    for extra in list[dict[str, Any]]([{}, {"costs": (1, 9)}, {"row_limit": row_limit}])
]
ROWS = ["fewest presses", "with costs", "with a limit\nfor each row"]


def finish(runs: pd.DataFrame, out: Path) -> None:
    sizes = runs.groupby(SETTING, dropna=False, as_index=False)[["n", "planted"]].max()
    cells = leads(runs).merge(sizes)
    write_csv(cells, out / "winners.csv")
    figure_files.save(winners_map(cells, runs), out / "winners")


def winners_map(cells: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    ordered: list[Cell] = list(
        cells.sort_values(["planted", "ignored"], na_position="first").to_dict("records")
    )
    columns = list(dict.fromkeys(map(column_title, ordered)))
    colours = {each.backend: each.look.colour for each in all_series(runs)}
    figure = Figure((1.4 + 2 * len(columns), 5), layout="constrained")
    ax = figure.add_subplot()
    for cell in ordered:
        column = columns.index(column_title(cell))
        draw_cell(ax, column, row_of(cell), cell, colours[cell["leader"]])
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(ROWS) - 0.5, -0.5), frame_on=False)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_yticks(range(len(ROWS)), ROWS)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    explanation = (
        "The backend that the tests favour, against its closest rival, "
        "with time-outs at the limit.\np is from a paired signed-rank test, corrected for the "
        f"{len(cells)} cells. A cell is pale unless p < {SIGNIFICANCE}."
    )
    ax.set_xlabel(explanation, fontsize="small", color=GREY)
    return figure


def row_of(cell: Cell) -> int:
    """Its place in `ROWS`."""
    if pd.notna(cell["row_limit"]):
        return 2
    return 0 if cell["costs"] == "1" else 1


def column_title(cell: Cell) -> str:
    size = f"{cell['n']:g} × {cell['n']:g}"
    if pd.notna(cell["planted"]):
        return f"{size}\n{cell['planted']:.0%} planted"
    return f"{size}\n{cell['ignored']:.0%} ignored"


def draw_cell(ax: Axes, column: int, row: int, cell: Cell, colour: str) -> None:
    if not cell["solved"]:
        ax.text(column, row, "none solved", ha="center", color=GREY)
        return
    strength = 0.5 if cell["p_adjusted"] < SIGNIFICANCE else 0.12
    ax.add_patch(Rectangle((column - 0.48, row - 0.48), 0.96, 0.96, fc=colour, alpha=strength))
    leader, rival = (cell[role].partition(":")[0] for role in ("leader", "rival"))
    p_value = probability(cell["p_adjusted"])
    lines = [
        f"solved {cell['solved']}/{cell['runs']}",
        f"{number(1 / cell['ratio'])} × as fast as {rival}",
        f"p {p_value}" if p_value.startswith("<") else f"p = {p_value}",
    ]
    if pd.notna(cell["row_limit"]):
        lines[0] += f", limit {cell['row_limit']:g}"
    ax.text(column, row - 0.18, leader, ha="center", fontsize="large", fontweight="bold")
    ax.text(column, row - 0.08, "\n".join(lines), ha="center", va="top", fontsize="small")
