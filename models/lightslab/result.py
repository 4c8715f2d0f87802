"""What a backend says (`Claim`), and what is left of it once it has been checked (`Result`)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NoReturn

from lightslab.cells import Cells
from lightslab.puzzle import Puzzle


class Status(StrEnum):
    OPTIMAL = "optimal"  # a solution, proven to have the fewest presses
    FEASIBLE = "feasible"  # a solution
    UNSOLVABLE = "unsolvable"
    UNKNOWN = "unknown"

    def __bool__(self) -> NoReturn:
        raise TypeError("a status has no truth value: compare it, as in `status == 'optimal'`")


class Limit(StrEnum):
    """Why a solve stopped short."""

    TIME = "time"
    MEMORY = "memory"
    REACH = "reach"  # too large to prove


SOLVED = (Status.OPTIMAL, Status.FEASIBLE)


@dataclass(frozen=True)
class Claim:
    """A backend's answer, not yet checked. An "unsolvable" may leave the witness out."""

    status: Status
    presses: Iterable[int] | None = None
    lower_bound: int = 0
    witness: Iterable[int] | None = None
    limit: Limit | None = None


@dataclass(frozen=True)
class Result:
    """A checked answer: the presses were replayed, or the witness was verified."""

    status: Status
    puzzle: Puzzle
    presses: Cells | None
    lower_bound: int  # proven: no solution has fewer presses
    witness: Cells | None
    limit: Limit | None
    backend: str
    build_seconds: float
    solve_seconds: float

    def __post_init__(self) -> None:
        invariants = {
            "presses go with a solution": (self.presses is not None) == (self.status in SOLVED),
            "a witness goes with unsolvable": (self.witness is not None)
            == (self.status == Status.UNSOLVABLE),
            "the bound is at most the count": self.count is None or self.lower_bound <= self.count,
            "optimal is when the bound meets the count": (self.lower_bound == self.count)
            == (self.status == Status.OPTIMAL),
            "a proof stops at no limit": self.limit is None
            or self.status in (Status.FEASIBLE, Status.UNKNOWN),
        }
        for rule, holds in invariants.items():
            if not holds:
                raise ValueError(f"inconsistent result: {rule}")

    @property
    def count(self) -> int | None:
        """The number of presses, or None with no solution."""
        return None if self.presses is None else len(self.presses)

    def __bool__(self) -> NoReturn:
        raise TypeError("a result has no truth value: compare its `status`")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from lightslab.draw import mime_bundle

        return mime_bundle(self)
