"""Solve Lights Out puzzles: find presses, ideally the fewest, that give a wanted pattern."""

from lightslab.backends.base import Backend, Option
from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.errors import BackendFailed, InputError, Interrupted, TooLarge, WrongAnswer
from lightslab.puzzle import Puzzle
from lightslab.result import Claim, Limit, Result, Status
from lightslab.solving import lights, solve
from lightslab.task import Progress, Task

__version__ = "1.0.0"

__all__ = [
    "Backend",
    "BackendFailed",
    "Board",
    "Cells",
    "Claim",
    "InputError",
    "Interrupted",
    "Limit",
    "Option",
    "Progress",
    "Puzzle",
    "Result",
    "Status",
    "Task",
    "TooLarge",
    "WrongAnswer",
    "lights",
    "solve",
]
