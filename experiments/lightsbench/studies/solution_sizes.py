"""Presses against n, and how far the first answer of each backend is from the minimum."""

from functools import partial
from pathlib import Path

import pandas as pd

from lightsbench import Study, plot_solution_size
from lightsbench.report.plots.figure_files import save_panels

SMALL = [3, 4, 5, 7, 9, 11]
LARGER = [14, 16, 17, 19, 20, 23, 24, 29, 30, 32, 35]
CHASING = ["z3:encoding=xor,presolve=chase", "cpsat:presolve=chase", "sat:presolve=chase"]

study = partial(Study, minimal=False, instances=5, time_limit=2)

STUDY = [
    study(["gf2", "gf2-fast", *CHASING], SMALL + LARGER),
    study(["z3", "cpsat", "sat"], SMALL),
]


def finish(runs: pd.DataFrame, out: Path) -> None:
    save_panels(runs, plot_solution_size, out / "presses")
    save_panels(runs, partial(plot_solution_size, excess=True), out / "excess")
