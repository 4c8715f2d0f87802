"""Count the ways through the trellis, from its end back to its start.

The counts are Python's own integers, held in arrays of objects, so that they never overflow.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightslab.algebra import algebra_of
from lightslab.bits import Indices
from lightslab.errors import TooLarge
from lightslab.puzzle import Puzzle
from lightslab.runtime.deadline import check_deadline, spans
from lightslab.runtime.task import Task
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.trellis.full_tables import FullTables
from lightslab.search.exact.trellis.keys import KeyLayout
from lightslab.search.exact.trellis.pruned import PrunedTrellis
from lightslab.search.method import Ways

_NO_WAY = 1 << 61  # a cost
_ENTRIES_AT_ONCE = 1 << 12
_POLYNOMIALS_HELD = 3  # for each entry of a table: the old, the new, and those being added up


def optima_in_full_tables(tables: FullTables, model: CostModel) -> Ways:
    """Follow every cheapest way back at once. They seldom pass through many entries."""
    entries, ways, costs = np.zeros(1, np.int64), np.ones(1, object), []
    for step, table in tables.backwards():
        if 16 * len(entries) * step.states * (len(step.after) + 8) > model.trellis_bytes:
            raise TooLarge("the cheapest solutions are too many, and too unlike, to be counted")
        sources, totals = step.ways_to(entries, table)
        later, counts = np.nonzero(totals == totals.min(axis=1, keepdims=True))
        entries, earlier = np.unique(sources[later, counts], return_inverse=True)
        ways = _sums(earlier, ways[later], len(entries))
        costs.append(int(totals.min()))
    return {costs[0]: ways[0]}


def optima_when_pruned(trellis: PrunedTrellis, puzzle: Puzzle) -> Ways:
    """After the pass that found the minimum, which has dropped no cheapest answer."""
    to_come, ways = np.zeros(1, np.int64), np.ones(1, object)
    for button, targets in trellis.links_backwards():
        check_deadline()
        totals = np.append(to_come, _NO_WAY)[targets]
        totals += puzzle.cost_array()[button] * np.arange(puzzle.board.states)
        to_come = totals.min(axis=1, initial=_NO_WAY)
        entries, counts = np.nonzero((totals == to_come[:, None]) & (totals < _NO_WAY))
        ways = _sums(entries, ways[targets[entries, counts]], len(targets))
    return {int(to_come[0]): ways[0]}


def every_cost_seconds(layout: KeyLayout, puzzle: Puzzle, model: CostModel) -> float:
    """Roughly how long `every_cost` takes, after its pass; infinite if it may not fit."""
    costs, _, coefficient_bytes = _polynomial_shape(puzzle)
    turn_costs = (puzzle.board.states - 1) * costs[layout.turns[:-1, 0]]
    degrees = np.cumsum(turn_costs[::-1], dtype=np.float64)[::-1]
    table_bytes = layout.most_sizes[:-1] * (degrees + 1) * coefficient_bytes
    if _POLYNOMIALS_HELD * table_bytes.max() > model.trellis_bytes:
        return np.inf
    seconds = layout.most_sizes.sum() * model.big_sum_seconds
    seconds += table_bytes.sum() * model.big_sum_byte_seconds
    return puzzle.board.states * float(seconds)


def every_cost(trellis: PrunedTrellis, puzzle: Puzzle, task: Task) -> Ways:
    """Each entry gets a polynomial, whose coefficient of x^c counts its ways on at a cost of c.

    A polynomial is held as one integer, its value at a huge power of two. So presses are a shift.
    """
    if not trellis.keep_all(puzzle.changes.to_array(puzzle.board.light_count)):
        return {}
    costs, common_factor, coefficient_bytes = _polynomial_shape(puzzle)
    polynomials = np.ones(1, object)
    for done, (button, targets) in enumerate(trellis.links_backwards(), 1):
        later, polynomials = np.append(polynomials, 0), np.empty(len(targets), object)
        shifts = 8 * coefficient_bytes * int(costs[button]) * np.arange(puzzle.board.states)
        for first, end in spans(len(targets), _ENTRIES_AT_ONCE):
            polynomials[first:end] = (later[targets[first:end]] << shifts).sum(axis=1)
        if len(targets) > _ENTRIES_AT_ONCE:
            task.advance(done / len(costs))
    packed = polynomials[0].to_bytes(polynomials[0].bit_length() // 8 + 1, "little")
    ways = (
        int.from_bytes(packed[first : first + coefficient_bytes], "little")
        for first in range(0, len(packed), coefficient_bytes)
    )
    return {cost * common_factor: count for cost, count in enumerate(ways) if count}


def _polynomial_shape(puzzle: Puzzle) -> tuple[Indices, int, int]:
    """The costs without their common factor, that factor, and the bytes of a coefficient.

    Two ways on from one entry differ by a quiet pattern, so no coefficient exceeds their number.
    """
    common_factor = max(1, int(np.gcd.reduce(puzzle.cost_array())))
    coefficient_bytes = algebra_of(puzzle.board).solution_count.bit_length() // 8 + 1
    return puzzle.cost_array() // common_factor, common_factor, coefficient_bytes


def _sums(indices: Indices, amounts: NDArray[Any], size: int) -> NDArray[Any]:
    sums = np.zeros(size, object)
    np.add.at(sums, indices, amounts)
    return sums
