"""All that `lightsbench` uses of this package beyond its public names.

The two packages are released together, so these names carry no promise to anyone else.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lightslab import bits, draw
from lightslab.algebra import algebra_of
from lightslab.algebra.cache import forget_boards
from lightslab.analysis.generating import has_unsolvable_puzzles, unsolvable_puzzle
from lightslab.backends.external import External
from lightslab.backends.plugins import failing_line, run_file
from lightslab.backends.registry import (
    BUILT_IN,
    backend_class,
    backend_names,
    get_backend,
    split_spec,
)
from lightslab.bits import Words, random_numbers
from lightslab.board import grid_of, plain_grid_of, wires_of
from lightslab.cells import check_cell_count, to_words
from lightslab.counts import Pattern, checked_states
from lightslab.errors import whole_number
from lightslab.formats import spreadsheet_safe
from lightslab.formats.cell_lists import parse_numbers, parse_size
from lightslab.grid import NEIGHBOURHOODS, Grid, offsets_of
from lightslab.puzzle import Puzzle, planted_presses
from lightslab.runtime import isolation
from lightslab.runtime.cluster import connect
from lightslab.runtime.compiled import Kernels, kernel, kernel_modules
from lightslab.runtime.deadline import running
from lightslab.runtime.isolation import Usage
from lightslab.runtime.isolation.packing import packed
from lightslab.runtime.progress import Meter, note, showing_progress
from lightslab.runtime.task import OutOfTime, available_cores
from lightslab.runtime.workers import Workers
from lightslab.solving.attempts import Attempt, attempt_here, attempt_isolated
from lightslab.solving.estimates import proof_seconds
from lightslab.solving.reductions import Reduction, check_accepts
from lightslab.solving.verify import verified

if TYPE_CHECKING:
    from lightslab.runtime.vectors import lowest_bit, popcount

# fmt: off
__all__ = [  # noqa: RUF022 (by topic)
    # Checking a study
    "check_accepts", "check_cell_count", "checked_states", "parse_numbers", "parse_size",
    "whole_number",
    # Drawing puzzles, and writing them down
    "Grid", "NEIGHBOURHOODS", "Pattern", "grid_of", "has_unsolvable_puzzles",
    "offsets_of", "plain_grid_of", "planted_presses", "random_numbers", "to_words",
    "unsolvable_puzzle", "wires_of",
    # Finding backends and scripts
    "BUILT_IN", "External", "backend_class", "backend_names", "failing_line", "get_backend",
    "run_file", "split_spec",
    # Running
    "connect",
    "Attempt", "Meter", "OutOfTime", "Usage", "attempt_here", "attempt_isolated",
    "available_cores", "isolation", "note", "packed", "running",
    "showing_progress",
    # Timing the pieces of a proof
    "Workers",
    # Judging
    "has_at_most", "proof_seconds", "verified",
    # Reporting
    "draw", "spreadsheet_safe",
    # The speed study's cold starts and compiled baseline
    "Kernels", "Words", "algebra_of", "bits", "forget_boards", "kernel", "kernel_modules",
    "lowest_bit", "popcount",
]
# fmt: on

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """These two load Numba, which most commands do without."""
        if name not in ("lowest_bit", "popcount"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from lightslab.runtime import vectors

        return getattr(vectors, name)


def has_at_most(solutions: int, puzzle: Puzzle) -> bool:
    """Whether a backend surely has no more than this many solutions to choose among."""
    board = Reduction(puzzle).puzzle.board
    return board.nullity < solutions.bit_length() and board.states**board.nullity <= solutions
