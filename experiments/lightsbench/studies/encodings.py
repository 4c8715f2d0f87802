"""Encoding × presolve: what does the algebra buy, and does difficulty follow n or the nullity?

All 18 models share the smallest sizes, and the scores cover only those. Each then gets the sizes
around its own limit, so compare them by `reach`.
"""

from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from lightsbench import Study, medians, plot_anytime, plot_runtime
from lightsbench.report.plots import figure_files
from lightsbench.report.plots.panel import Panel, grey_marker
from lightsbench.report.writing import write_csv

BITVECTOR, BOOLEAN = "z3:encoding=bitvector", "z3:encoding=xor"
CPSAT, INTEGER = "cpsat:encoding=xor", "cpsat:encoding=integer"
POLYTOPE = "cpsat:encoding=polytope"
CADICAL, GAUSSIAN = "sat:engine=cadical", "sat:engine=cryptominisat"
SEARCHING = [BITVECTOR, BOOLEAN, CPSAT, CADICAL]
EVERY = [*SEARCHING, INTEGER, GAUSSIAN]


def study(minimal: bool, presolve: str, encodings: list[str], sizes: list[int]) -> Study:
    specs = [f"{encoding},presolve={presolve}" for encoding in encodings]
    return Study(specs, sizes, minimal=minimal, instances=5, time_limit=5)


any_solution, minimum = partial(study, False), partial(study, True)

STUDY = [
    *(any_solution(presolve, EVERY, [5, 10]) for presolve in ("none", "chase", "kernel")),
    any_solution("none", SEARCHING, [13, 14, 15, 18]),
    any_solution("none", [INTEGER], [11, 12]),
    any_solution("none", [GAUSSIAN], [15, 40, 50, 55, 60, 66]),
    any_solution("chase", SEARCHING, [15, 40, 45]),
    any_solution("chase", [BOOLEAN, CPSAT, CADICAL], [60]),
    any_solution("chase", [INTEGER], [15, 40, 45]),
    any_solution("chase", [GAUSSIAN], [40, 200, 500, 1000]),
    any_solution("kernel", EVERY, [200]),
    *(minimum(presolve, EVERY, [5, 9]) for presolve in ("none", "chase", "kernel")),
    minimum("none", [*SEARCHING, GAUSSIAN], [11, 12, 13, 14]),
    minimum("none", [INTEGER], [10]),
    minimum("none", [GAUSSIAN], [17, 23]),
    minimum("chase", EVERY, [14, 17, 23]),
    minimum("kernel", EVERY, [17, 23, 49]),
    # Neighbouring sizes whose nullities are far apart tell the two causes from each other.
    any_solution("chase", [CADICAL], [30, 31, 39, 47, 48, 61, 63, 79]),
    minimum("kernel", [CPSAT], [19, 20, 24, 29, 30, 31, 48, 100]),
    # The polytope gives CP-SAT's linear relaxation a bound, where XOR constraints give it none.
    Study([CPSAT, POLYTOPE], [79], targets="planted:0.05", instances=5, time_limit=10),
    Study([CPSAT, POLYTOPE], [12], ignore=0.5, instances=5, time_limit=10),
]
PROBES = {f"{CADICAL},presolve=chase": False, f"{CPSAT},presolve=kernel": True}


def finish(runs: pd.DataFrame, out: Path) -> None:
    is_classic = (runs["targets"] == "random") & (runs["ignored"] == 0)
    if not is_classic.all():
        figure_files.save_panels(runs[~is_classic], plot_anytime, out / "polytope")
    runs = runs[is_classic]
    write_csv(reach(runs), out / "reach.csv")
    for presolve, alike in runs.groupby("option_presolve"):
        figure_files.save_panels(alike, plot_runtime, out / f"runtime-{presolve}")
    probes = runs[runs["backend"].map(PROBES) == runs["minimal"]]
    if len(probes):
        write_csv(correlations(probes), out / "difficulty.csv")
        figure_files.save(difficulty(probes), out / "difficulty")


def reach(runs: pd.DataFrame) -> pd.DataFrame:
    """Of the sizes tried, the largest with most runs solved, and the smallest without."""
    sizes = medians(runs)
    mostly = 2 * sizes["solved"] > sizes["runs"]
    ends = {"reached": sizes["n"].where(mostly), "missed": sizes["n"].mask(mostly)}
    groups = sizes.assign(**ends).groupby(["minimal", "backend"], as_index=False)
    return groups.agg(reached=("reached", "max"), missed=("missed", "min"), tried=("n", "max"))


def capped_seconds(runs: pd.DataFrame) -> "pd.Series[float]":
    return runs["seconds"].where(runs["verdict"] == "correct", runs["time_limit"])


def correlations(runs: pd.DataFrame) -> pd.DataFrame:
    """Spearman's, of the time with n, the nullity, and the rank that chasing leaves."""
    causes = runs[["n", "nullity"]].assign(n_less_nullity=runs["n"] - runs["nullity"])
    table = causes.assign(seconds=capped_seconds(runs)).groupby([runs["minimal"], runs["backend"]])
    matrices = table.corr("spearman").drop(columns="seconds")
    return matrices[matrices.index.get_level_values(-1) == "seconds"].droplevel(-1).reset_index()


def difficulty(runs: pd.DataFrame) -> Figure:
    figure = Figure((11, 4.5), layout="constrained")
    for ax, cause in zip(figure.subplots(1, 2, sharey=True), ("n", "nullity"), strict=True):
        panel = Panel(runs, ax)
        for each in panel.series:
            for solved, part in each.runs.groupby(each.runs["verdict"] == "correct"):
                style = each.look.points(filled=bool(solved))
                ax.semilogy(part[cause], capped_seconds(part), **style)
        panel.keys["unsolved"] = grey_marker("o")
        panel.finish(cause, "seconds", legend=False)
    figure_files.add_legend_below(figure)
    return figure
