"""Solve Lights Out puzzles: find presses, ideally the fewest, that give a wanted pattern."""

import importlib
from typing import TYPE_CHECKING

from lightslab.backends.base import Backend, Option
from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.counts import Counts
from lightslab.errors import (
    BackendFailed,
    InputError,
    Interrupted,
    NoCertificate,
    TooLarge,
    WrongAnswer,
)
from lightslab.puzzle import Puzzle
from lightslab.result import Claim, Limit, Result, Status
from lightslab.rules import Rule
from lightslab.runtime.task import Progress, Task
from lightslab.solving.solve import lights, solve

if TYPE_CHECKING:
    from lightslab import conformance
    from lightslab.analysis import (
        Analysis,
        Hardest,
        SolutionCount,
        Unfilled,
        all_solutions,
        analyze,
        count_solutions,
        generate,
        hardest,
        quiet_patterns,
    )
    from lightslab.certificates.making import certify
    from lightslab.draw import plot
    from lightslab.encodings.files.exports import export
    from lightslab.encodings.model import Model
    from lightslab.encodings.presolves import model_of
    from lightslab.formats import read
    from lightslab.solving.formulating import Formulation, formulate
    from lightslab.solving.many.solve_many import solve_many

__version__ = "1.2.0"

__all__ = [
    "Analysis",
    "Backend",
    "BackendFailed",
    "Board",
    "Cells",
    "Claim",
    "Counts",
    "Formulation",
    "Hardest",
    "InputError",
    "Interrupted",
    "Limit",
    "Model",
    "NoCertificate",
    "Option",
    "Progress",
    "Puzzle",
    "Result",
    "Rule",
    "SolutionCount",
    "Status",
    "Task",
    "TooLarge",
    "Unfilled",
    "WrongAnswer",
    "all_solutions",
    "analyze",
    "certify",
    "conformance",
    "count_solutions",
    "export",
    "formulate",
    "generate",
    "hardest",
    "lights",
    "model_of",
    "plot",
    "quiet_patterns",
    "read",
    "solve",
    "solve_many",
]

# Imported on first use, so that solving a small board starts quickly.
_HOMES = {
    **dict.fromkeys(["Analysis", "analyze", "quiet_patterns"], "analysis"),
    **dict.fromkeys(["SolutionCount", "all_solutions", "count_solutions"], "analysis"),
    **dict.fromkeys(["Hardest", "hardest", "Unfilled", "generate"], "analysis"),
    **dict.fromkeys(["Formulation", "formulate"], "solving.formulating"),
    "Model": "encodings.model",
    "model_of": "encodings.presolves",
    "export": "encodings.files.exports",
    "certify": "certificates.making",
    "plot": "draw",
    "read": "formats",
    "solve_many": "solving.many.solve_many",
}

if not TYPE_CHECKING:  # or a misspelt name would pass type checks

    def __getattr__(name: str) -> object:
        if name == "conformance":
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
