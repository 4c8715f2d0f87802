"""Compare the backends: a study, a pandas table and a plot. Copy this file, and change it.

Run it with `python experiments/compare_backends.py [FOLDER]`. A second time, it runs only what the
folder lacks.
"""

import sys
from pathlib import Path

from matplotlib import pyplot

from lightsbench import Study, plot_runtime, plot_solution_size, summary

out = Path(sys.argv[1] if len(sys.argv) > 1 else "results/local/compare")

study = Study(
    backends=["gf2", "gf2-fast", "z3", "cpsat"],
    sizes=range(3, 10),
    instances=3,
    time_limit=2,
)
runs = study.run(out, report=False)

# `runs` is an ordinary DataFrame, with one row for each backend on each puzzle.
table = summary(runs)[["backend", "runs", "solved", "timeouts", "wrong", "par2", "mean_count"]]
print(table.round(3).to_string(index=False, na_rep=""))

figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
plot_runtime(runs, left)
plot_solution_size(runs, right)
figure.savefig(out / "comparison.png", dpi=130)
print(f"The plot is in {out / 'comparison.png'}")
