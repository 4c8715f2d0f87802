"""Compare Lights Out solvers: define a `Study`, run it, and take its tables and plots."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lightsbench.plan.sweeps import sweep
    from lightsbench.record.frames import load
    from lightsbench.record.merging import merge
    from lightsbench.record.store import puzzle_of
    from lightsbench.report.plots.anytime import plot_anytime
    from lightsbench.report.plots.sizes import plot_measure, plot_runtime, plot_solution_size
    from lightsbench.report.plots.versus import plot_cactus, plot_phases, plot_profile, plot_scatter
    from lightsbench.report.statistics.comparing import compare
    from lightsbench.report.statistics.fitting import growth
    from lightsbench.report.statistics.summaries import medians, problems, solution_sizes, summary
    from lightsbench.report.writing import write_report
    from lightsbench.study import Study, run_studies

__all__ = [
    "Study",
    "compare",
    "growth",
    "load",
    "medians",
    "merge",
    "plot_anytime",
    "plot_cactus",
    "plot_measure",
    "plot_phases",
    "plot_profile",
    "plot_runtime",
    "plot_scatter",
    "plot_solution_size",
    "problems",
    "puzzle_of",
    "run_studies",
    "solution_sizes",
    "summary",
    "sweep",
    "write_report",
]

# Imported on first use, so that the command line and a cluster's workers start without pandas.
_HOMES = {
    "record.frames": ("load",),
    "report.writing": ("write_report",),
    "study": ("Study", "run_studies"),
    "report.plots.anytime": ("plot_anytime",),
    "report.statistics.comparing": ("compare",),
    "report.statistics.fitting": ("growth",),
    "report.plots.sizes": ("plot_measure", "plot_runtime", "plot_solution_size"),
    "report.statistics.summaries": ("medians", "problems", "solution_sizes", "summary"),
    "record.store": ("puzzle_of",),
    "plan.sweeps": ("sweep",),
    "record.merging": ("merge",),
    "report.plots.versus": ("plot_cactus", "plot_phases", "plot_profile", "plot_scatter"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
