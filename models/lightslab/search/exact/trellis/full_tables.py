"""The trellis with nothing pruned: a table with an entry for every state, and the plan for them.

An entry takes a thirtieth of the time that it takes in a hash table, and the work is known ahead.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lightslab.algebra.cache import per_board
from lightslab.bits import Indices
from lightslab.board import Board, wires_of
from lightslab.counts import Digits
from lightslab.puzzle import Puzzle
from lightslab.runtime.deadline import check_deadline
from lightslab.runtime.task import Task
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.trellis.order import Planner, open_counts, table_sizes
from lightslab.search.exact.trellis.steps import Step, Table, steps_of

_HOPELESS_ENTRIES = 2.0**46  # after a sweep of this size, planning does not get within reach
_DENSE_SHARE = 0.9  # with so many of its lights open after a sweep, a board has no narrow order
_PATIENCE = 50  # orders in a row that are no better
_REPORT_ENTRIES = 1 << 27


@dataclass(frozen=True)
class Plan:
    """An order of the buttons, and what it costs."""

    order: Indices
    entries: float  # of all the tables
    usual_width: float  # the median number of open lights
    passes: float  # over them; infinite if they do not fit
    seconds: float
    compiled: bool


def plan_of(board: Board, known_cost: int, planning_seconds: float, model: CostModel) -> Plan:
    """For a puzzle that has a solution at this cost."""
    return _best_plan(board, _entry_type(known_cost + 1).itemsize, planning_seconds, model)


def _entry_type(ceiling: int) -> np.dtype[Any]:
    kinds = (np.uint8, np.uint16, np.uint64)
    return np.dtype(next(kind for kind in kinds if ceiling <= np.iinfo(kind).max))


@per_board
def _best_plan(board: Board, entry_bytes: int, planning_seconds: float, model: CostModel) -> Plan:
    """Look for narrower orders, for as long as that is cheap beside the search itself."""
    wires = wires_of(board)
    best = _plan_for(np.arange(board.button_count), board, entry_bytes, model)
    if model.order_wire_seconds * len(wires.lights) > planning_seconds:
        return best
    wired_lights = np.count_nonzero(np.bincount(wires.lights))
    spent, latest_gain = 0.0, 0
    for attempt, (order, seconds) in enumerate(Planner(wires, board.states, model).orders()):
        plan = _plan_for(order, board, entry_bytes, model)
        if (plan.seconds, plan.entries) < (best.seconds, best.entries):
            best, latest_gain = plan, attempt
        spent += seconds
        most_to_save = best.seconds - model.step_seconds * board.button_count
        is_dense = best.usual_width >= _DENSE_SHARE * wired_lights
        is_stuck = attempt > latest_gain + _PATIENCE
        is_hopeless = is_dense or is_stuck or best.entries > _HOPELESS_ENTRIES
        if is_hopeless or spent > min(planning_seconds, model.planning_share * most_to_save):
            break
    return best


def _plan_for(order: Indices, board: Board, entry_bytes: int, model: CostModel) -> Plan:
    counts = open_counts(wires_of(board), order)
    sizes = table_sizes(counts, board.states)
    entries = float(sizes.sum())
    passes = _passes(entries * entry_bytes, float(sizes.max()) * entry_bytes, model.trellis_bytes)
    plain_seconds = entries * board.states * model.plain_source_seconds
    compiled = plain_seconds >= model.trellis_compiled_from_seconds
    entry_seconds = board.states * model.source_seconds + entry_bytes * model.entry_byte_seconds
    table_seconds = entries * entry_seconds if compiled else plain_seconds
    seconds = passes * (table_seconds + model.step_seconds * len(order))
    return Plan(order, entries, float(np.median(counts)), passes, seconds, compiled)


def _passes(total_bytes: float, widest_bytes: float, most_bytes: int) -> float:
    """How often `FullTables` makes a table, on average; infinite if it would pass `most_bytes`.

    Half of the memory is for a stretch of tables. The other half holds one table for each time that
    the walk is halved, and one halving may be uneven, and two more tables are being worked on.
    """
    halvings = math.log2(total_bytes / (most_bytes / 2))
    if halvings <= 0:
        return 1.0
    fits = (math.ceil(halvings) + 3) * widest_bytes <= most_bytes / 2
    return 1 + math.ceil(halvings) / 2 if fits else math.inf


class FullTables:
    """Forward through the tables, and back again. Tables that do not fit are made twice."""

    def __init__(
        self, puzzle: Puzzle, plan: Plan, known_cost: int, task: Task, model: CostModel
    ) -> None:
        self._board, self._plan, self._task, self._model = puzzle.board, plan, task, model
        self._ceiling = known_cost + 1  # a cost this high is of no use, so entries can be small
        self._type = _entry_type(self._ceiling)
        self._steps = list(steps_of(puzzle, plan.order, model))
        self._bytes_before = np.cumsum([0, *(step.size for step in self._steps)])
        self._bytes_before *= self._type.itemsize
        self._entries_made = self._entries_reported = 0
        self._started = task.elapsed

    def cheapest(self) -> tuple[Digits, int]:
        """The cheapest presses, and their cost according to the tables."""
        presses, entry, costs = np.zeros(self._board.button_count, np.uint8), np.zeros(1, int), []
        for step, table in self.backwards():
            sources, totals = step.ways_to(entry, table)
            presses[step.button] = count = totals[0].argmin()
            entry = sources[:, count]
            costs.append(int(totals[0, count]))
        return presses, costs[0]

    def backwards(self) -> Iterator[tuple[Step, Table]]:
        """Each step from the last to the first, with the table before it."""
        return self._backwards(0, len(self._steps), np.zeros(1, self._type))

    def _backwards(self, first: int, end: int, table: Table) -> Iterator[tuple[Step, Table]]:
        """The same for steps first..end - 1, given the table before them."""
        low, high = self._bytes_before[[first, end]].tolist()
        if high - low > self._model.trellis_bytes // 2 and end - first > 1:
            halfway = int(np.searchsorted(self._bytes_before, (low + high) // 2))
            middle = min(halfway, end - 1)
            yield from self._backwards(middle, end, self._after(first, middle, table))
            yield from self._backwards(first, middle, table)
            return
        tables = [table]
        for turn in range(first, end - 1):
            tables.append(self._after(turn, turn + 1, tables[-1]))
        for step in reversed(self._steps[first:end]):
            check_deadline()
            yield step, tables.pop()

    def _after(self, first: int, end: int, table: Table) -> Table:
        for step in self._steps[first:end]:
            table = step.advance(table, self._ceiling, self._model, compiled=self._plan.compiled)
            self._entries_made += step.size
            if self._entries_made > self._entries_reported + _REPORT_ENTRIES:
                self._report()
        return table

    def _report(self) -> None:
        self._entries_reported = self._entries_made
        done = min(1.0, self._entries_made / (self._plan.entries * self._plan.passes))
        self._task.advance(done, (self._task.elapsed - self._started) * (1 - done) / done)
