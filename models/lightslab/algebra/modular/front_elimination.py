"""Eliminate along a sweep with any number of states, as `algebra/gf2/front.py` does for two.

The front has a row for each open light and a column for each unknown seed: how far one press of the
seed, with the presses that it forces, has moved the light. What is new is that a number may have no
inverse, as 2 has none modulo 4:

- A button is forced only if its step on the light has an inverse. Otherwise it becomes a seed.
- An equation settles a seed only if that seed's coefficient has an inverse. One with no such seed
  is set aside, as a further row of the front. Those rows are solved together at the end.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from lightslab.algebra.limits import check_room
from lightslab.algebra.modular.linear_system import KERNELS, spanning_columns
from lightslab.algebra.modular.system import Residues
from lightslab.algebra.sweep import Numbers, Sweep, plan_sweep
from lightslab.bits import Flags, Indices
from lightslab.runtime.compiled import prepare
from lightslab.runtime.deadline import check_deadline
from lightslab.wires import Wires

WORK_PER_CALL = 1 << 28  # operations on bytes: a few hundredths of a second
_GROWTH = 64  # rows or columns, at least, each time that the front grows

_Arrays = tuple[
    Indices, Indices, Numbers, Numbers, Residues, Residues, Numbers, Numbers, Residues, Residues
]


class Elimination:
    """Runs on construction, and keeps what each puzzle needs for its passes over the sweep.

    For each step, `notes` has a seed's column, a forced button's step on its light, a check's
    equation, or -1; and `set_aside` has the row to which a check's equation went, or -1.

    An equation is a row of `equations`, multiplied by its entry in `scales` to have a 1 in its
    column of `pivots`. Its row of `multiples` says how often each row of the front lost it.
    """

    def __init__(self, wires: Wires, buttons: Flags, modulus: int) -> None:
        prepare(KERNELS)
        self.modulus, self.amounts = modulus, wires.step_array().astype(np.uint8)
        self.inverses = np.array([_inverse(number, modulus) for number in range(modulus)], np.uint8)
        self.sweep, self.notes = self._forcing_where_possible(plan_sweep(wires), wires)
        self.set_aside = np.full(len(self.notes), -1, np.int32)
        self.is_free = buttons.copy()  # until it is forced or settled
        self.scales = np.zeros(self.sweep.most_pivots, np.uint8)
        self.pivots = np.zeros(self.sweep.most_pivots, np.int32)
        self._front = self.equations = self.multiples = np.zeros((0, 0), np.uint8)
        self._seeds = np.zeros(0, np.int32)  # the button in each column
        self._run()

        # What is left: the rows that were set aside, and the seeds that occur in them.
        self.rows_left = self.set_aside[self.set_aside >= 0]
        self.columns_left = np.flatnonzero(self._front.any(axis=0))
        self.matrix_left = self._front[np.ix_(self.rows_left, self.columns_left)]
        self.is_free[self._seeds[self.columns_left]] = False
        del self._front

    @property
    def arrays(self) -> _Arrays:
        """The first arguments of each kernel that follows the sweep."""
        wiring = *self.sweep.arrays, self.amounts, self.inverses
        return *wiring, self.notes, self.set_aside, self.multiples, self.scales

    def _forcing_where_possible(self, sweep: Sweep, wires: Wires) -> tuple[Sweep, Numbers]:
        """Turn each step that cannot force its button into a seed and a check. Also the notes."""
        buttons, lights = sweep.steps.T
        is_forced = (buttons >= 0) & (lights >= 0)
        notes = np.where(is_forced, 1, -1).astype(np.int32)
        if wires.steps is None:
            return sweep, notes
        forcing_light = np.full(wires.button_count, -1)
        forcing_light[buttons[is_forced]] = lights[is_forced]
        is_forcing = forcing_light[wires.buttons] == wires.lights
        own_step = np.zeros(wires.button_count, np.uint8)
        own_step[wires.buttons[is_forcing]] = wires.steps[is_forcing]
        notes[is_forced] = own_step[buttons[is_forced]]

        stuck = np.flatnonzero(is_forced & (self.inverses[notes] == 0))
        steps = sweep.steps.copy()
        steps[stuck, 1] = notes[stuck] = -1
        checks = np.column_stack([np.full(len(stuck), -1), lights[stuck]])
        steps, notes = np.insert(steps, stuck + 1, checks, 0), np.insert(notes, stuck + 1, -1)
        return replace(sweep, steps=steps, most_pivots=sweep.most_pivots + len(stuck)), notes

    def _run(self) -> None:
        from lightslab.algebra.modular.kernels import eliminate

        sweep = self.sweep
        self._grow(sweep.slot_count + 1, sweep.likely_width + sweep.likely_width // 16 + _GROWTH, 0)
        step = count = spare = 0
        height = sweep.slot_count
        while step < len(sweep.steps):
            check_deadline()
            if height == len(self._front):
                more = _GROWTH + (height - sweep.slot_count) // 2
                self._grow(height + more, len(self._seeds), count)
            if not spare:
                unused = self._make_room(count)
                spare_columns, spare = np.resize(unused, len(self._seeds)), len(unused)
            counters = np.array([step, count, spare, height], np.int64)
            state = self._front, self._seeds, self.is_free, spare_columns, counters
            eliminate(*self.arrays, self.equations, self.pivots, *state, WORK_PER_CALL)
            step, count, spare, height = counters.tolist()

    def _make_room(self, equation_count: int) -> Numbers:
        """The columns that can take new seeds, after widening the front if they are too few.

        A seed whose column the others span can do nothing that they cannot, so it is left free.
        """
        (height, width), front = self._front.shape, self._front
        is_needed: Flags = np.any(front, axis=0)
        rows = front[front.any(axis=1)]
        if 2 * len(rows) < np.count_nonzero(is_needed):
            is_needed[:] = False
            is_needed[spanning_columns(rows, self.modulus)] = True
            front[:, ~is_needed] = 0
        if 8 * np.count_nonzero(is_needed) > 7 * width:
            self._grow(height, width + _GROWTH + width // 4, equation_count)
        unused = np.setdiff1d(np.arange(len(self._seeds)), np.flatnonzero(is_needed))
        return unused[::-1].astype(np.int32)

    def _grow(self, height: int, width: int, equation_count: int) -> None:
        most = self.sweep.most_pivots
        check_room(most * (height + width) + 3 * height * width, "its elimination")
        self._front = _padded(self._front, height, width)
        self.equations = _padded(self.equations[:equation_count], most, width)
        self.multiples = _padded(self.multiples[:equation_count], most, height)
        self._seeds = np.pad(self._seeds, (0, width - len(self._seeds)))


def _inverse(number: int, modulus: int) -> int:
    """0 if there is none."""
    return pow(number, -1, modulus) if math.gcd(number, modulus) == 1 else 0


def _padded(matrix: Residues, height: int, width: int) -> Residues:
    larger = np.zeros((height, width), np.uint8)
    larger[: len(matrix), : matrix.shape[1]] = matrix
    return larger
