"""`Algebra`: what linear algebra knows about one board."""

from __future__ import annotations

from abc import ABC, abstractmethod

from lightslab.bits import Words
from lightslab.cells import Cells


class Algebra(ABC):
    """The work that all puzzles on a board share. Safe to use from several threads."""

    @property
    @abstractmethod
    def nullity(self) -> int:
        """The dimension of the quiet patterns."""

    @abstractmethod
    def solution(self, changes: Cells) -> Cells | None:
        """Some presses that toggle exactly `changes`, if there are any."""

    @abstractmethod
    def witness(self, changes: Cells) -> Cells | None:
        """Lights that prove that there is no solution, if there is none."""

    @abstractmethod
    def quiet_patterns(self, count: int | None = None) -> Words:
        """A basis of the quiet patterns, or its first `count`: a row of packed buttons for each."""
