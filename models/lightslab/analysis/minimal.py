"""Minimal presses: those that no shorter solution can replace.

Presses stay minimal when some of them are left out. With two states, they are minimal exactly when
they cover at most half of every quiet pattern, so they can also be traded for others that the same
patterns touch: those with the same signature.

A seed must mean the same in every release, so `Cells` and `Counts` each keep their own draws.
"""

from __future__ import annotations

from collections.abc import Iterator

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

Random = np.random.Generator

QUICK_PROOF_SECONDS = 2.0  # a search that proves a minimum at every step needs quicker proofs

_MAX_ENTRIES = 1 << 27  # patterns × buttons
_SECONDS_PER_BUTTON = 5e-8


def every_press(board: Board) -> Pattern:
    """Each button as often as it can be pressed."""
    times = board.buttons.to_array(board.button_count) * np.uint8(board.states - 1)
    return pattern_of(times, board.states)


@per_board
def mean_bound(board: Board) -> int:
    """A bound on every minimum: the mean count of a puzzle's solutions, at its worst.

    Over the solutions, a button's presses run evenly through r, r + g, r + 2g, …, where g is the
    gcd of the states and the button's steps in the quiet patterns, and r is below g.
    """
    states, buttons = board.states, board.buttons
    if not 0 < board.nullity * board.button_count <= _MAX_ENTRIES:
        return len(buttons) * (states - 1)
    steps = np.gcd.reduce(algebra_of(board).generators()[0], axis=0)[buttons.indices()]
    return int((states + np.gcd(steps.astype(np.int64), states) - 2).sum()) // 2


def button_signatures(board: Board) -> Signatures | None:
    """Of a board with two states. None if it has no quiet patterns, or too many to hold.

    The rows are the patterns in `pattern_order`, and last all buttons, so that each has a group.
    """
    size = board.button_count
    if not 0 < board.nullity * size <= _MAX_ENTRIES:
        return None
    patterns = algebra_of(board).quiet_patterns()[pattern_order(board.nullity)]
    return Signatures(np.vstack([patterns, to_words(board.buttons, size)]), size)


def pattern_order(nullity: int) -> Indices:
    """Runs of 32, the last first. It decides the order of the groups, on which seeds depend."""
    return np.argsort(-(np.arange(nullity) // 32), kind="stable")


def group_counts(signatures: Signatures, presses: Cells) -> Indices:
    """How many buttons of each signature are pressed."""
    return (signatures.weights(Cells()) - signatures.weights(presses)) // 2


def with_group_counts(signatures: Signatures, counts: Indices, random: Random) -> Cells:
    """Random presses with these counts."""
    groups, sizes = signatures.signature_of, signatures.weights(Cells())
    order = np.lexsort((random.random(len(groups)), groups))
    ends = np.cumsum(sizes) - sizes + counts
    return Cells(signatures.cells[order[np.arange(len(order)) < ends[groups[order]]]] + 1)


def shortened(board: Board, presses: Pattern, task: Task) -> Pattern:
    """Minimal presses with the same effect, proven within the time that `task` has left."""
    task.check()
    puzzle = Puzzle(board, board.press(presses))
    if isinstance(presses, Counts):  # the start of the search decides its ties
        presses = algebra_of(board).solution(puzzle.changes) or Counts()
    own_task = Task(time_limit=task.seconds_left, threads=task.threads, puzzle=puzzle)
    claim = cheapest(puzzle, presses, own_task)
    if claim.status is not Status.OPTIMAL or claim.presses is None:
        raise OutOfTime
    return gather_presses(claim.presses, board.button_count, board.states)


def climb(
    board: Board, presses: Pattern, stride: int, random: Random, task: Task
) -> Iterator[Pattern]:
    """From minimal presses, an endless walk over minimal presses that never gets shorter.

    A step adds `stride` random presses, and the stride halves whenever that gains nothing.
    """
    most, buttons, states = every_press(board), board.buttons, board.states

    def step(start: Pattern, count: int) -> Pattern:
        more = some_of(subtract(most, start, states), count, random, buttons)
        return shortened(board, add(start, more, states), task)

    while True:
        longer = step(presses, stride)
        if len(longer) <= len(presses):
            stride = max(1, stride // 2)
        if len(longer) < len(presses) and isinstance(longer, Cells):
            longer = step(longer, 1)  # move sideways instead, or the walk would be stuck
        presses = max(longer, presses, key=len)
        yield presses


def climbing_steps(board: Board, seconds: float, most: int) -> int:
    """How many steps take about this long. An estimate, so that a seed always means the same."""
    step = proof_seconds(Puzzle(board)) + board.button_count * _SECONDS_PER_BUTTON
    return min(most, 2 + int(seconds / step))


def spaced(board: Board, most: int, random: Random) -> Cells:
    """Up to `most` presses that need no search to be proven minimal.

    Each toggles as many lights as any button can, and no two share a light.
    """
    wires = wires_of(board)
    starts = wires.starts()
    degrees = np.diff(starts)
    lit = np.zeros(board.light_count, np.bool_)
    presses: list[int] = []
    for button in random.permutation(np.flatnonzero(degrees == max(1, degrees.max()))):
        check_deadline()
        if len(presses) == most:
            break
        lights = wires.lights[starts[button] : starts[button + 1]]
        if not lit[lights].any():
            lit[lights] = True
            presses.append(button + 1)
    return Cells(presses)


def some_of(presses: Pattern, count: int, random: Random, among: Cells | None = None) -> Pattern:
    """A random `count` of the presses, which lie `among` these, or all if there are no more."""
    if isinstance(presses, Cells):
        if len(presses) <= count:
            return presses
        return Cells(random.choice(presses.indices() + 1, count, replace=False))
    buttons = np.arange(presses.highest) if among is None else among.indices()
    times = presses.to_array(buttons.max(initial=0) + 1).astype(np.int64)
    times[buttons] = random.multivariate_hypergeometric(times[buttons], min(count, len(presses)))
    return Counts.from_array(times)
