"""Elimination for large boards of any wiring: chase along a sweep, and keep only its front.

The front has a packed row for each open light: the unknown seeds whose sum has toggled it so far.
A check gives an equation that settles one seed, its pivot, whose column can then serve a new seed.
So the front stays about as wide as it is long, however many holes the chase has passed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lightslab import bits
from lightslab.algebra import sweep as sweeps
from lightslab.algebra.gf2.elimination import WiredAlgebra
from lightslab.algebra.limits import check_room
from lightslab.algebra.sweep import Numbers, Sweep, plan_sweep, spans
from lightslab.bits import Words
from lightslab.board import Board, wires_of
from lightslab.cells import Cells
from lightslab.counts import Pattern, as_cells
from lightslab.runtime.compiled import prepare
from lightslab.runtime.deadline import check_deadline

KERNELS = (sweeps.KERNELS, "lightslab.algebra.gf2.front_kernels")

_WORK_PER_CALL = 1 << 26  # word operations: a few hundredths of a second
_LEAST_WIDTH = 2  # words
_CROWDED = 56  # columns in use, of the 64 in a word, above which the front is widened


@dataclass(frozen=True)
class Record:
    """What an elimination leaves behind, so that each puzzle needs only three passes."""

    notes: Numbers  # for each step: a seed's column, a check's equation, or -1
    equations: Words  # each a row of columns
    pivots: Numbers  # for each equation, the column that it settles
    rows_with_pivot: Words  # for each equation, the slots whose rows had its pivot


class FrontAlgebra(WiredAlgebra):
    def __init__(self, board: Board) -> None:
        for module in KERNELS:
            prepare(module)
        self._button_count, self._light_count = board.button_count, board.light_count
        self._sweep = plan_sweep(wires_of(board))
        self._record = _eliminate(self._sweep)
        self._unwired = Cells.from_flags(self._sweep.slots < 0)
        self.free = board.buttons - self._settled_buttons()

    def _settled_buttons(self) -> Cells:
        """The forced buttons, and each seed whose column is next used as a pivot."""
        buttons, lights = self._sweep.steps.T
        is_settled = np.zeros(self._button_count, np.bool_)
        is_forced = (buttons >= 0) & (lights >= 0)
        is_settled[buttons[is_forced]] = True

        # A column is used by the seeds that take it, and by the checks that have it as their pivot.
        uses = np.flatnonzero(self._record.notes >= 0)
        columns, is_check = self._record.notes[uses], buttons[uses] < 0
        columns[is_check] = self._record.pivots[columns[is_check]]
        by_column = np.argsort(columns, kind="stable")
        uses, is_check = uses[by_column], is_check[by_column]
        uses_before_a_check = uses[:-1][is_check[1:]]
        is_settled[buttons[uses_before_a_check]] = True
        return Cells.from_flags(is_settled)

    def solution(self, changes: Pattern) -> Cells | None:
        changes = as_cells(changes)
        presses = np.zeros(self._button_count, np.uint64)
        if changes & self._unwired or not self._solve(self._in_first_lane(changes), presses):
            return None
        return Cells.from_flags(presses)

    def witness(self, changes: Pattern) -> Cells | None:
        from lightslab.algebra.gf2.front_kernels import trace_back

        changes = as_cells(changes)
        if stuck := changes & self._unwired:
            return Cells([stuck.highest])
        sweep, record = self._sweep, self._record
        _, failed = self._chase(
            self._in_first_lane(changes), np.zeros(self._button_count, np.uint64)
        )
        if failed is None:
            return None
        light = sweep.steps[failed, 1]
        witness = np.zeros(self._light_count, np.uint64)
        traced = np.zeros(sweep.slot_count, np.uint64)
        witness[light] = traced[sweep.slots[light]] = 1
        for span in self._spans(failed, backwards=True):
            trace_back(*sweep.arrays, record.notes, record.rows_with_pivot, witness, traced, *span)
        return Cells.from_flags(witness)

    def quiet_patterns(self, count: int | None = None) -> Words:
        free = np.flatnonzero(self.free.to_flags(self._button_count))[:count]
        shape = len(free), bits.words_for(self._button_count)
        check_room(8 * shape[0] * shape[1], "its quiet patterns")
        patterns = np.empty(shape, np.uint64)
        for first in range(0, len(free), 64):
            batch = free[first : first + 64]
            presses = np.zeros(self._button_count, np.uint64)
            presses[batch] = bits.bit_masks(np.arange(len(batch)))
            self._solve(np.zeros(self._light_count, np.uint64), presses)
            for lane in range(len(batch)):
                if lane % 8 == 0:
                    check_deadline()
                    eight_lanes = (presses >> np.uint64(lane)).astype(np.uint8)
                patterns[first + lane] = bits.pack(eight_lanes & np.uint8(1 << lane % 8))
        return patterns

    def _in_first_lane(self, lights: Cells) -> Words:
        """A word for each light. The passes solve 64 puzzles at once, one in each bit."""
        return lights.to_flags(self._light_count).astype(np.uint64)

    def _solve(self, changes: Words, presses: Words) -> bool:
        """Fill in all of `presses` but the free buttons, and say whether that was possible."""
        from lightslab.algebra.gf2.front_kernels import correct_seeds

        steps, record = self._sweep.steps, self._record
        errors, failed = self._chase(changes, presses)
        if failed is not None:
            return False
        corrections = np.zeros(64 * record.equations.shape[1], np.uint64)
        known = steps, record.notes, record.equations, record.pivots, errors
        for span in self._spans(len(steps), backwards=True):
            correct_seeds(*known, presses, corrections, *span)
        self._chase(changes, presses)
        return True

    def _chase(self, changes: Words, presses: Words) -> tuple[Words, int | None]:
        """Each equation's error, and the step that shows that there is no solution, if any."""
        from lightslab.algebra.gf2.front_kernels import chase

        sweep, record = self._sweep, self._record
        toggled = np.zeros(sweep.slot_count, np.uint64)
        errors = np.zeros(len(record.pivots), np.uint64)
        known = *sweep.arrays, record.notes, record.rows_with_pivot, changes
        for span in self._spans(len(sweep.steps)):
            if (failed := chase(*known, presses, toggled, errors, *span)) >= 0:
                return errors, failed
        return errors, None

    def _spans(self, end: int, *, backwards: bool = False) -> Iterator[tuple[int, int]]:
        """The steps before `end`, in pieces. No step touches more than every slot or column."""
        return spans(end, _WORK_PER_CALL // (64 + self._sweep.slot_count), backwards=backwards)


def _eliminate(sweep: Sweep) -> Record:
    from lightslab.algebra.gf2.front_kernels import eliminate

    width = max(_LEAST_WIDTH, bits.words_for(sweep.likely_width + sweep.likely_width // 16))
    _check_width(sweep, width)
    front = np.zeros((sweep.slot_count, width), np.uint64)
    notes = np.full(len(sweep.steps), -1, np.int32)
    equations = np.zeros((sweep.most_pivots, width), np.uint64)
    pivots = np.zeros(sweep.most_pivots, np.int32)
    rows_with_pivot = np.zeros((sweep.most_pivots, bits.words_for(sweep.slot_count)), np.uint64)
    columns = np.arange(64 * width, dtype=np.int32)
    counters = np.array([0, 0, len(columns)], np.int64)
    while True:
        check_deadline()
        state = *sweep.arrays, notes, front, equations, rows_with_pivot, pivots, columns, counters
        eliminate(*state, _WORK_PER_CALL)
        step, count, spare = counters.tolist()
        if step == len(sweep.steps):
            return Record(notes, equations[:count], pivots[:count], rows_with_pivot[:count])
        seed_lacks_column = not spare and sweep.steps[step, 1] < 0
        if not seed_lacks_column:
            continue
        needed = _needed_columns(front)
        front &= needed
        if np.bitwise_count(needed).sum() > _CROWDED * width:
            width += 1 + width // 4
            _check_width(sweep, width)
            front, equations = _widened(front, len(front), width), _widened(equations, count, width)
        unused = np.flatnonzero(~bits.unpack(needed, 64 * width))
        columns = np.resize(unused.astype(np.int32), 64 * width)
        counters[2] = len(unused)


def _needed_columns(front: Words) -> Words:
    """Columns that span the front. The other seeds can do nothing more, so they are free."""
    from lightslab.algebra.gf2.front_kernels import mark_independent

    in_use: Words = np.bitwise_or.reduce(front, axis=0)
    rows = front[front.any(axis=1)]
    if len(rows) > _CROWDED * front.shape[1]:  # too few columns are certain to be dependent
        return in_use
    independent = np.zeros_like(in_use)
    for span in spans(len(rows), _WORK_PER_CALL // max(1, rows.size)):
        mark_independent(rows, independent, *span)
    return independent


def _widened(rows: Words, used: int, width: int) -> Words:
    wider = np.zeros((len(rows), width), np.uint64)
    wider[:used, : rows.shape[1]] = rows[:used]
    return wider


def _check_width(sweep: Sweep, width: int) -> None:
    record_words = sweep.most_pivots * (width + bits.words_for(sweep.slot_count))
    front_words = sweep.slot_count * width
    check_room(8 * (record_words + 2 * front_words), "its elimination")
