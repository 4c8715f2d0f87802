"""Questions about a board as a whole: its structure, its hardest puzzle, and new puzzles."""

from lightslab.analysis.generating import generate
from lightslab.analysis.given_minimum import Unfilled
from lightslab.analysis.hardest_puzzle import Hardest, hardest
from lightslab.analysis.structure import Analysis, all_solutions, analyze, quiet_patterns

__all__ = [
    "Analysis",
    "Hardest",
    "Unfilled",
    "all_solutions",
    "analyze",
    "generate",
    "hardest",
    "quiet_patterns",
]
