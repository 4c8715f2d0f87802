"""`Step`: what one button does to the table of the trellis.

A table has an entry for each state of the open lights: the least cost at which the buttons so far
bring them to that state, and put every closed light right. Each open light is one digit of the
entry's index, in base `states`. The last few digits number the columns, and the rest the rows.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightslab.bits import Indices
from lightslab.board import wires_of
from lightslab.puzzle import Puzzle
from lightslab.runtime.compiled import Kernels
from lightslab.runtime.deadline import check_deadline, spans
from lightslab.search.cost_model import CostModel

_kernels = Kernels("lightslab.search.exact.trellis.kernels")

Table = NDArray[np.unsignedinteger[Any]]

_NOWHERE = 1 << 40  # an index past the end of any table


@dataclass(frozen=True)
class Step:
    button: int
    cost: int
    states: int
    before: list[int]  # the open lights, from the highest digit to the lowest
    after: list[int]
    moves: dict[int, int]  # how far a press steps each of the button's lights
    closes: dict[int, int]  # the lights whose last button this is, and the change that each needs

    @property
    def size(self) -> int:
        """The entries of the table after the step."""
        return int(self.states ** len(self.after))

    def advance(self, old: Table, ceiling: int, model: CostModel, *, compiled: bool) -> Table:
        """The next table. The ceiling stands for itself, for any higher cost, and for "no way"."""
        start, offsets = self._sources()
        row_digits = max(0, len(self.after) - column_digits(self.states, model))
        rows = _all_sums(start, offsets[:row_digits])
        cols = _all_sums(np.zeros_like(start), offsets[row_digits:])
        costs = np.minimum(self.cost * np.arange(self.states), ceiling).astype(old.dtype)
        new = np.empty((rows.shape[1], cols.shape[1]), old.dtype)
        if compiled:
            for span in spans(len(new), model.trellis_entries_per_call // cols.size):
                _kernels.advance(old, new, rows, cols, costs, old.dtype.type(ceiling), *span)
        else:
            _advance_plain(old, new, rows, cols, costs, ceiling)
        return new.ravel()

    def ways_to(self, entries: Indices, old: Table) -> tuple[Indices, Indices]:
        """For some entries of the next table, and each number of presses: the entry in `old` that
        they lead from, and the cost that way. Where there is no way, that is higher than any."""
        start, offsets = self._sources()
        places = np.arange(len(self.after))
        digits = entries[:, None] // self.states ** places[::-1] % self.states
        sources = start + offsets[places, :, digits].sum(axis=1)
        totals = old.take(sources, mode="clip").astype(np.int64)
        totals += self.cost * np.arange(self.states)
        return sources, np.where(sources < len(old), totals, np.iinfo(np.int64).max)

    def _sources(self) -> tuple[Indices, Indices]:
        """With t presses, a new entry comes from `old[start[t] + Σ offsets[i, t, its digit i]]`.

        That index is `_NOWHERE` or more if t presses cannot lead there.
        """
        strides = {light: self.states**place for place, light in enumerate(reversed(self.before))}
        numbers = np.arange(self.states)

        def old_offsets(light: int, state: Indices | int, presses: Indices) -> Indices:
            earlier: Indices = (state - presses * self.moves[light]) % self.states
            if light in strides:
                return earlier * int(strides[light])
            return np.where(earlier, _NOWHERE, 0)  # no button had moved it yet

        start = np.zeros(self.states, np.int64)
        for light, change in self.closes.items():
            start += old_offsets(light, change, numbers)
        offsets = np.empty((len(self.after), self.states, self.states), np.int64)
        for place, light in enumerate(self.after):
            if light in self.moves:
                offsets[place] = old_offsets(light, numbers, numbers[:, None])
            else:
                offsets[place] = numbers * strides[light]
        return np.minimum(start, _NOWHERE), offsets


def column_digits(states: int, model: CostModel) -> int:
    digits = 1
    while states ** (digits + 1) <= model.trellis_columns:
        digits += 1
    return digits


def steps_of(puzzle: Puzzle, order: Indices, model: CostModel) -> Iterator[Step]:
    """The steps that take the buttons in this order.

    While a button leaves the columns' lights alone, whole rows are copied at once. So when one
    does touch them, the columns go to the lights that will now be left alone for longest.
    """
    board, wires = puzzle.board, wires_of(puzzle.board)
    changes, costs = puzzle.changes.to_array(board.light_count), puzzle.cost_array()
    order = order[board.buttons.to_flags(board.button_count)[order]]  # the others get no step
    starts, lights, moves = wires.starts(), wires.lights.tolist(), wires.step_array().tolist()
    own_wires = [slice(starts[button], starts[button + 1]) for button in order]
    turns_left: list[list[int]] = [[] for _ in range(board.light_count)]  # the next one is last
    for turn, span in reversed(list(enumerate(own_wires))):
        for light in lights[span]:
            turns_left[light].append(turn)

    before: list[int] = []
    digits = column_digits(board.states, model)
    for button, span in zip(order.tolist(), own_wires, strict=True):
        check_deadline()
        own = dict(zip(lights[span], moves[span], strict=True))
        for light in own:
            turns_left[light].pop()
        closes = {light: int(changes[light]) for light in own if not turns_left[light]}
        opens = [light for light in own if light not in before]
        after = [light for light in opens + before if light not in closes]
        if not own.keys().isdisjoint(before[-digits:] + after[-digits:]):
            resting = sorted(after, key=lambda light: turns_left[light][-1])[-digits:]
            after.sort(key=resting.__contains__)
        yield Step(button, int(costs[button]), board.states, before, after, own, closes)
        before = after


def _all_sums(start: Indices, offsets: Indices) -> Indices:
    """For each number of presses, the old index of every combination of these digits."""
    sums = start[:, None]
    for digit in offsets[::-1]:
        sums = (digit[:, :, None] + sums[:, None, :]).reshape(len(start), -1)
    return sums


def _advance_plain(
    old: Table, new: Table, rows: Indices, cols: Indices, costs: Table, ceiling: int
) -> None:
    check_deadline()
    padded = np.append(old, old.dtype.type(ceiling))  # what an index past the end is clipped to
    new[:] = ceiling
    for count, cost in enumerate(costs):
        sources = padded.take(rows[count, :, None] + cols[count], mode="clip")
        np.minimum(new, np.minimum(sources, ceiling - cost) + cost, out=new)
