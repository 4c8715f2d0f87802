"""Questions about a board as a whole: its structure, its hardest puzzle, and new puzzles."""

from lightslab.analysis.generating import Unfilled, generate
from lightslab.analysis.hardest_puzzle import Hardest, hardest
from lightslab.analysis.solutions import SolutionCount, all_solutions, count_solutions
from lightslab.analysis.structure import Analysis, analyze, quiet_patterns

__all__ = [
    "Analysis",
    "Hardest",
    "SolutionCount",
    "Unfilled",
    "all_solutions",
    "analyze",
    "count_solutions",
    "generate",
    "hardest",
    "quiet_patterns",
]
