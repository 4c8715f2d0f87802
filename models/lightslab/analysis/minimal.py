"""Minimal presses: those that no shorter solution can replace.

Presses stay minimal when some of them are left out. With two states, they are minimal exactly when
they cover at most half of every quiet pattern, so they can also be traded for others that the same
patterns touch: those with the same signature.

A seed must mean the same in every release, so `Cells` and `Counts` each keep their own draws.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from lightslab.algebra import algebra_of
from lightslab.algebra.cache import per_board
from lightslab.bits import Indices
from lightslab.board import Board, wires_of
from lightslab.cells import Cells, to_words
from lightslab.counts import Counts, Pattern, add, gather_presses, pattern_of, subtract
from lightslab.puzzle import Puzzle
from lightslab.result import Status
from lightslab.runtime.deadline import check_deadline
from lightslab.runtime.task import OutOfTime, Task
from lightslab.search.cheapest import cheapest, proof_seconds
from lightslab.search.exact.transform.signatures import Signatures

QUICK_PROOF_SECONDS = 2.0  # a search that proves a minimum at every step needs quicker proofs

_MAX_ENTRIES = 1 << 27  # patterns × buttons
_SECONDS_PER_BUTTON = 5e-8


def every_press(board: Board) -> Pattern:
    """Each button as often as it can be pressed."""
    times = board.buttons.to_array(board.button_count) * np.uint8(board.states - 1)
    return pattern_of(times, board.states)


def has_patterns_at_hand(board: Board) -> bool:
    """Whether there are quiet patterns, and few enough to hold."""
    return 0 < board.nullity * board.button_count <= _MAX_ENTRIES


@per_board
def mean_bound(board: Board) -> int:
    """A bound on every minimum: the mean count of a puzzle's solutions, at its worst.

    Over the solutions, a button's presses run evenly through r, r + g, r + 2g, …, where g is the
    gcd of the states and the button's steps in the quiet patterns, and r is below g.
    """
    states, buttons = board.states, board.buttons
    if not has_patterns_at_hand(board):
        return len(buttons) * (states - 1)
    steps = np.gcd.reduce(algebra_of(board).generators()[0], axis=0)[buttons.indices()]
    return int((states + np.gcd(steps.astype(np.int64), states) - 2).sum()) // 2


class SignatureGroups:
    """The buttons of a board with two states and its patterns at hand, grouped by signature."""

    def __init__(self, board: Board) -> None:
        # Runs of 32 patterns, the last first, decide the order of the groups. Seeds depend on it.
        order = np.argsort(-(np.arange(board.nullity) // 32), kind="stable")
        everything = to_words(board.buttons, board.button_count)  # so that each button has a group
        rows = np.vstack([algebra_of(board).quiet_patterns()[order], everything])
        self._signatures = Signatures(rows, board.button_count)
        self.sizes = self._signatures.weights(Cells())
        self.basis = self._signatures.matrix[order.argsort()]  # the groups of each quiet pattern

    def counts(self, presses: Cells) -> Indices:
        """How many buttons of each group are pressed."""
        return (self.sizes - self._signatures.weights(presses)) // 2

    def drawn(self, counts: Indices, random: np.random.Generator) -> Cells:
        """Random presses with these counts."""
        cells, groups = self._signatures.cells, self._signatures.signature_of
        order = np.lexsort((random.random(len(groups)), groups))
        ends = np.cumsum(self.sizes) - self.sizes + counts
        return Cells(cells[order[np.arange(len(order)) < ends[groups[order]]]] + 1)


class Climber:
    """Draws minimal presses on one board, within the time that a task has left."""

    def __init__(self, board: Board, random: np.random.Generator, task: Task) -> None:
        self.board, self.random, self.task = board, random, task

    def shortened(self, presses: Pattern) -> Pattern:
        """Minimal presses with the same effect."""
        board, task = self.board, self.task
        task.check()
        puzzle = Puzzle(board, board.press(presses))
        if isinstance(presses, Counts):  # the start of the search decides its ties
            presses = algebra_of(board).solution(puzzle.changes) or Counts()
        own_task = Task(time_limit=task.seconds_left, threads=task.threads, puzzle=puzzle)
        claim = cheapest(puzzle, presses, own_task)
        if claim.status is not Status.OPTIMAL or claim.presses is None:
            raise OutOfTime
        return gather_presses(claim.presses, board.button_count, board.states)

    def climb(self, presses: Pattern, stride: int) -> Iterator[Pattern]:
        """From minimal presses, an endless walk over minimal presses that never gets shorter.

        A step adds `stride` random presses, and the stride halves whenever that gains nothing.
        """
        most, buttons, states = every_press(self.board), self.board.buttons, self.board.states

        def step(start: Pattern, count: int) -> Pattern:
            more = self.some_of(subtract(most, start, states), count, buttons)
            return self.shortened(add(start, more, states))

        while True:
            longer = step(presses, stride)
            if len(longer) <= len(presses):
                stride = max(1, stride // 2)
            if len(longer) < len(presses) and isinstance(longer, Cells):
                longer = step(longer, 1)  # move sideways instead, or the walk would be stuck
            presses = max(longer, presses, key=len)
            yield presses

    @cached_property
    def proof_seconds(self) -> float:
        """For one minimum. An estimate, so that a seed always means the same."""
        return proof_seconds(Puzzle(self.board))

    def steps_within(self, seconds: float, most: int) -> int:
        step = self.proof_seconds + self.board.button_count * _SECONDS_PER_BUTTON
        return min(most, 2 + int(seconds / step))

    def spaced(self, most: int) -> Cells:
        """Up to `most` presses that need no search to be proven minimal.

        Each toggles as many lights as any button can, and no two share a light.
        """
        wires = wires_of(self.board)
        starts = wires.starts()
        degrees = np.diff(starts)
        lit = np.zeros(self.board.light_count, np.bool_)
        presses: list[int] = []
        for button in self.random.permutation(np.flatnonzero(degrees == max(1, degrees.max()))):
            check_deadline()
            if len(presses) == most:
                break
            lights = wires.lights[starts[button] : starts[button + 1]]
            if not lit[lights].any():
                lit[lights] = True
                presses.append(button + 1)
        return Cells(presses)

    def some_of(self, presses: Pattern, count: int, among: Cells | None = None) -> Pattern:
        """A random `count` of the presses, which lie `among` these, or all if there are no more."""
        if isinstance(presses, Cells):
            if len(presses) <= count:
                return presses
            return Cells(self.random.choice(presses.indices() + 1, count, replace=False))
        buttons = np.arange(presses.highest) if among is None else among.indices()
        times, count = presses.to_array(buttons.max(initial=0) + 1), min(count, len(presses))
        times[buttons] = self.random.multivariate_hypergeometric(times[buttons].astype(int), count)
        return Counts.from_array(times)
