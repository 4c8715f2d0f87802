"""Compare Lights Out solvers: define a `Study`, run it, and take its tables and plots."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lightsbench.frames import load
    from lightsbench.reports import write_report
    from lightsbench.runner import run_studies
    from lightsbench.size_plots import plot_runtime, plot_solution_size
    from lightsbench.statistics import medians, problems, solution_sizes, summary
    from lightsbench.store import puzzle_of
    from lightsbench.study import Study
    from lightsbench.versus_plots import plot_cactus, plot_phases, plot_profile, plot_scatter

__all__ = [
    "Study",
    "load",
    "medians",
    "plot_cactus",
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
    "write_report",
]

# Imported on first use, so that the command line and a cluster's workers start without pandas.
_HOMES = {
    "frames": ("load",),
    "reports": ("write_report",),
    "runner": ("run_studies",),
    "size_plots": ("plot_runtime", "plot_solution_size"),
    "statistics": ("medians", "problems", "solution_sizes", "summary"),
    "store": ("puzzle_of",),
    "study": ("Study",),
    "versus_plots": ("plot_cactus", "plot_phases", "plot_profile", "plot_scatter"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
