"""The pruned trellis: only the entries that the LP dual cannot rule out, in hash tables.

Prices give a bound on what the buttons still to come must cost, from any state. A pass keeps the
entries whose cost so far, plus that bound, is within a ceiling. If one survives to the end, it is
the minimum. If none does, every answer costs at least the least value that was dropped, and the
next pass has a higher ceiling.

Counts go from the end back to the start, in Python's own integers, so that they never overflow.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lightslab.algebra import algebra_of
from lightslab.bits import Indices
from lightslab.board import Board, wires_of
from lightslab.counts import Digits
from lightslab.puzzle import Puzzle
from lightslab.runtime.compiled import Kernels
from lightslab.runtime.deadline import check_deadline, spans
from lightslab.runtime.task import Task
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.trellis.keys import KeyLayout
from lightslab.search.heuristics.lp_dual.checks import MAX_LENGTH, checks_of
from lightslab.search.heuristics.lp_dual.price_list import PriceList
from lightslab.search.method import Ways

_kernels = Kernels("lightslab.search.exact.trellis.pruned_kernels")

_MOST_WAYS_ON = 1 << 23  # from one table, which is made in one call that nothing can interrupt

# The warmths of the sweeps before each round of passes. The first has the costs shared out evenly.
_PRICINGS = (np.empty(0), np.geomspace(0.15, 0.02, 5), np.geomspace(0.3, 0.01, 24))
_EASY_SWEEPS = 12  # an easy puzzle takes less time than so many
_LEAST_GROWTH = 1.5  # of the entries from one pass to the next, or else the ceiling rises faster
_FIRST_ROOM = 1 << 12
_NO_WAY = 1 << 61  # a cost
_ENTRIES_AT_ONCE = 1 << 12
_POLYNOMIALS_HELD = 3  # for each entry of a table: the old, the new, and those being added up


class Proven(NamedTuple):
    lower_bound: float  # an int, or infinite if there is no valid answer
    presses: Digits | None = None  # which then cost just that


def unpruned_seconds(layout: KeyLayout, model: CostModel) -> float:
    """How long a pass takes at worst; infinite if it may not fit."""
    states = layout.board.states
    entries, ways_on = float(layout.most_sizes.sum()), states * float(layout.most_sizes.max())
    fits = entries + ways_on <= _most_entries(states, model) and ways_on <= _MOST_WAYS_ON
    return entries * states * model.pruned_source_seconds if fits else math.inf


def every_cost_seconds(layout: KeyLayout, puzzle: Puzzle, model: CostModel) -> float:
    """Roughly how long a count of every cost takes, after its pass; infinite if it may not fit."""
    costs = puzzle.cost_array() // max(1, np.gcd.reduce(puzzle.cost_array()))
    turn_costs = (puzzle.board.states - 1) * costs[layout.turns[:-1, 0]]
    degrees = np.cumsum(turn_costs[::-1], dtype=np.float64)[::-1]
    table_bytes = layout.most_sizes[:-1] * (degrees + 1) * _coefficient_bytes(puzzle.board)
    if _POLYNOMIALS_HELD * table_bytes.max() > model.trellis_bytes:
        return np.inf
    seconds = layout.most_sizes.sum() * model.big_sum_seconds
    seconds += table_bytes.sum() * model.big_sum_byte_seconds
    return puzzle.board.states * float(seconds)


def _coefficient_bytes(board: Board) -> int:
    """Two ways on from one entry differ by a quiet pattern, so no count exceeds their number."""
    return algebra_of(board).solution_count.bit_length() // 8 + 1


def _most_entries(states: int, model: CostModel) -> int:
    """How many fit in memory, beside those from before their arrays last grew."""
    return min(2**31 - 1, model.trellis_bytes // (2 * (20 + 4 * states)))


class PrunedTrellis:
    """For the puzzles with one board, rules and costs, one at a time."""

    def __init__(self, layout: KeyLayout, costs: Indices, model: CostModel) -> None:
        board = layout.board
        self._layout, self._model, self._states = layout, model, board.states
        self._entry_seconds = model.pruned_source_seconds * board.states
        self._turn_count = len(layout.turns) - 1
        no_presses = np.zeros(board.button_count, np.uint8)
        self._duals = duals = PriceList(checks_of(board, 1), no_presses, costs, model, shares=True)
        self._costs = duals.costs * duals.scale
        self._most_cost = int(duals.costs.sum()) * (board.states - 1)
        lights = wires_of(board).lights
        self._is_priced = np.bincount(lights)[lights] <= MAX_LENGTH
        self._even_prices = self._prices_by_wire()

        ahead = np.empty((len(lights) + board.light_count, board.states), np.int64)
        self._outlook = ahead, np.empty((self._turn_count, board.states), np.int64)
        self._starts = np.zeros(self._turn_count + 2, np.int64)
        self._starts[1] = 1
        self.shrink()

    def shrink(self) -> None:
        """Give back the memory of the last pass."""
        self._keys, self._values = np.zeros((2, _FIRST_ROOM), np.int64)
        self._parents = np.empty(_FIRST_ROOM, np.int32)
        self._targets = np.empty((_FIRST_ROOM, self._states), np.int32)

    def proofs(
        self, changes: Digits, seconds: float, least: int = 0, below: float = math.inf
    ) -> Iterator[Proven]:
        """Bounds that rise from `least` to the minimum or to `below`, for at most about so long.

        Better prices are worked out whenever the passes have cost as much as those would.
        """
        duals, sweep_entries = self._duals, self._duals.sweep_seconds / self._entry_seconds
        most = self._most_cost if below == math.inf else (int(below) - 1) // duals.common_factor
        bound, entries_left = least // duals.common_factor, seconds / self._entry_seconds
        for warmths, later in zip_longest(_PRICINGS, _PRICINGS[1:]):
            entries_left -= len(warmths) * sweep_entries
            if entries_left <= 0:
                return
            bound = max(bound, self._rounded_up(self._price(changes, warmths)))
            patience = math.inf if later is None else len(later) * sweep_entries
            ceiling, rise, earlier_entries = bound, max(1, int(duals.usual_cost) // 2), 0
            while bound <= most:
                yield Proven(bound * duals.common_factor)
                if (allowed := min(patience, entries_left)) < _LEAST_GROWTH * earlier_entries:
                    break
                turn, least_dropped = self._pass(min(ceiling, most), allowed)
                last_table, entries = self._starts[turn : turn + 2].tolist()
                patience, entries_left = patience - entries, entries_left - entries
                if last_table < entries:  # the pass has not died out
                    if turn < self._turn_count:
                        break
                    yield self._answer(last_table)
                    return
                bound = self._rounded_up(least_dropped)
                rise *= 2 if entries < _LEAST_GROWTH * earlier_entries else 1
                ceiling, earlier_entries = max(bound, ceiling + rise), entries
            if bound > most:
                yield Proven(below)
                return

    def easy_minima(self, changes: Digits) -> tuple[Digits, Indices]:
        """The presses and the minimum for each row of changes, or -1 where that takes sweeps.

        Puzzles that a few presses made take microseconds each, if they stay in the kernel.
        """
        layout, duals, model = self._layout, self._duals, self._model
        seconds = _EASY_SWEEPS * duals.sweep_seconds
        entries = int(seconds / self._entry_seconds)
        self._make_room(1, (1 + self._states) * entries)
        pricing = self._costs, self._even_prices, duals.scale, entries
        presses = np.zeros((len(changes), layout.board.button_count), np.uint8)
        minima = np.full(len(changes), -1)
        step = 1 + int(model.call_seconds / seconds) if entries else len(changes)
        for first, end in spans(len(changes), step):
            rows = changes[first:end], presses[first:end], minima[first:end]
            _kernels.prove_each(*self._arrays(), *pricing, *rows)
        return presses, np.where(minima < 0, -1, minima * duals.common_factor)

    def load_kernels(self) -> None:
        _kernels.load()
        self._duals.sweep(1.0)

    def optima(self) -> Ways:
        """After the pass that found the minimum, which has dropped no cheapest answer."""
        to_come, ways = np.zeros(1, np.int64), np.ones(1, object)
        for costs, targets in self._links_backwards():
            check_deadline()
            totals = np.append(to_come, _NO_WAY)[targets] + costs
            to_come = totals.min(axis=1, initial=_NO_WAY)
            is_cheapest = (totals == to_come[:, None]) & (totals < _NO_WAY)
            ways = np.append(ways, 0)[np.where(is_cheapest, targets, -1)].sum(axis=1)
        return {int(to_come[0]) * self._duals.common_factor: ways[0]}

    def every_cost(self, changes: Digits, task: Task) -> Ways:
        """Each entry gets a polynomial, whose coefficient of x^c counts its ways on at a cost of c.

        A polynomial is held as one integer, its value at a huge power of two: presses are a shift.
        """
        self._price(changes, _PRICINGS[0])
        turn, _ = self._pass(self._most_cost, math.inf)  # which drops no valid answer
        if self._starts[turn] == self._starts[turn + 1]:
            return {}
        if turn < self._turn_count:
            raise MemoryError("the trellis's tables do not fit")
        polynomials, width = np.ones(1, object), _coefficient_bytes(self._layout.board)
        for done, (costs, targets) in enumerate(self._links_backwards(), 1):
            later, polynomials = np.append(polynomials, 0), np.empty(len(targets), object)
            for first, end in spans(len(targets), _ENTRIES_AT_ONCE):
                shifted = later[targets[first:end]] << 8 * width * costs
                polynomials[first:end] = shifted.sum(axis=1)
            if len(targets) > _ENTRIES_AT_ONCE:
                task.advance(done / self._turn_count)
        packed = polynomials[0].to_bytes(polynomials[0].bit_length() // 8 + 1, "little")
        coefficients = (packed[at : at + width] for at in range(0, len(packed), width))
        ways = (int.from_bytes(each, "little") for each in coefficients)
        return {cost * self._duals.common_factor: count for cost, count in enumerate(ways) if count}

    def _links_backwards(self) -> Iterator[tuple[Indices, NDArray[np.int32]]]:
        """After a pass that got to the end, each turn from the last: what each number of presses
        costs, and from each entry, where it leads in the next table, or -1."""
        starts, numbers = self._starts.tolist(), np.arange(self._states)
        for turn, button in reversed(list(enumerate(self._layout.turns[:-1, 0].tolist()))):
            begin, end = starts[turn : turn + 2]
            yield (
                self._duals.costs[button] * numbers,
                np.maximum(self._targets[begin:end] - end, -1),
            )

    def _price(self, changes: Digits, warmths: NDArray[np.float64]) -> int:
        """Prepare the passes for prices from these sweeps, and give their bound, unrounded."""
        prices = self._even_prices
        if len(warmths):
            self._duals.values = changes
            self._duals.restart()
            for warmth in warmths:
                self._duals.sweep(warmth)
            prices = self._prices_by_wire()
        arrays = self._layout.arrays, self._outlook
        self._values[0] = bound = _kernels.look_ahead(*arrays, changes, self._costs, prices)
        return int(bound)

    def _prices_by_wire(self) -> Indices:
        """In the order of the board's wires. Those of a light that is no check are free."""
        prices = np.zeros((len(self._is_priced), self._states - 1), np.int64)
        prices[self._is_priced] = self._duals.whole_prices()[self._duals.checks.button_wires]
        return prices

    def _rounded_up(self, value: int) -> int:
        return -(-value // self._duals.scale)

    def _pass(self, ceiling: int, entries_allowed: float) -> tuple[int, int]:
        """Go on to the end, to an empty table, or until time or memory is used up.

        Returns the turn that would be next, and the least value that was dropped.
        """
        per_call = 1 + self._model.call_seconds / self._entry_seconds
        turn, begin, least_dropped = 0, 0, _kernels.NEVER
        while True:
            check_deadline()
            pause_at = int(min(entries_allowed, begin + per_call))
            turn, dropped = _kernels.extend(
                *self._arrays(), ceiling * self._duals.scale, turn, pause_at
            )
            least_dropped = min(least_dropped, dropped)
            begin, end = self._starts[turn : turn + 2].tolist()
            is_over = turn == self._turn_count or begin == end or begin + 1 > entries_allowed
            if is_over or not self._make_room(end, self._states * (end - begin)):
                return turn, least_dropped

    def _arrays(self) -> tuple[object, ...]:
        tables = self._starts, self._keys, self._values, self._parents, self._targets
        return self._layout.arrays, self._outlook, tables

    def _make_room(self, used: int, ways_on: int) -> bool:
        """For a table that may have an entry for each way on; False if there is no such room."""
        most = _most_entries(self._states, self._model)
        if used + ways_on > most or ways_on > _MOST_WAYS_ON:
            return False
        if used + ways_on > len(self._keys):
            room = min(most, 4 * (used + ways_on))  # memory is only taken as it is written
            for name in ("_keys", "_values", "_parents", "_targets"):
                old = getattr(self, name)
                setattr(self, name, new := np.empty((room, *old.shape[1:]), old.dtype))
                new[:used] = old[:used]
        return True

    def _answer(self, entry: int) -> Proven:
        presses = np.zeros(self._layout.board.button_count, np.uint8)
        _kernels.retrace(self._layout.turns, self._parents, self._targets, entry, presses)
        minimum = self._rounded_up(int(self._values[entry]))
        return Proven(minimum * self._duals.common_factor, presses)
