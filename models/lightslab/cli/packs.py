"""Solve the many levels of a file in order: small ones in batches, and the rest one by one."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lightslab.backends.registry import ALGEBRA
from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.cli.exits import Exit
from lightslab.cli.input.notation import Notation
from lightslab.cli.output.answers import Answer, Plain, print_line
from lightslab.cli.session import Session, unsolvable_remark
from lightslab.formats.levels import Level
from lightslab.formats.puzzles import plain_changes
from lightslab.runtime.progress import Meter, note
from lightslab.solving.batches import Finding, is_worth_a_batch, solve_batch

LEVELS_AT_ONCE = 2048


class _Solved(NamedTuple):
    finding: Finding
    notation: Notation
    seconds: float  # its share of the batch's time


def solve_pack(session: Session, meter: Meter, minimal: bool, in_batches: bool) -> Exit:
    """The highest status of any level."""
    levels, worst = session.request.pack.levels, Exit.DONE
    printer = _Printer(session)
    for first in range(0, len(levels), LEVELS_AT_ONCE):
        some = levels[first : first + LEVELS_AT_ONCE]
        meter.title = f"Solving {first + 1:,} of {len(levels):,}"
        solved = _solve_in_batches(session, some, minimal) if in_batches else {}
        for index, level in enumerate(some):
            if index in solved:
                worst = max(worst, printer.add(level, solved[index]))
                continue
            printer.flush()
            meter.title = f"Solving {first + index + 1:,} of {len(levels):,}"
            meter.update()
            worst = max(worst, session.solve_level(level))
        printer.flush()
    return worst


def _solve_in_batches(
    session: Session, levels: Sequence[Level], minimal: bool
) -> dict[int, _Solved]:
    """The answers of the levels that share a small board with many others, by their index."""
    request = session.request
    options, wired_board = request.level_options, request.wired_board
    by_board: defaultdict[Board, dict[int, bytes]] = defaultdict(dict)
    for index, level in enumerate(levels):
        if plain := plain_changes(level, options, wired_board):
            by_board[plain[0]][index] = plain[1]

    solved = {}
    for board, changes in by_board.items():
        if is_worth_a_batch(board, len(changes)):
            notation, started = request.notation(board), time.monotonic()
            rows = np.frombuffer(b"".join(changes.values()), np.uint8).reshape(len(changes), -1)
            findings = solve_batch(board, rows, minimal)
            seconds = (time.monotonic() - started) / len(changes)
            for index, finding in zip(changes, findings, strict=True):
                solved[index] = _Solved(finding, notation, seconds)
    return solved


class _Printer:
    """Gathers the lines of a batch, because writing each alone takes longer than solving it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lines: list[str] = []
        self._remarks: dict[tuple[Board, tuple[int, ...], int], str] = {}

    def add(self, level: Level, solved: _Solved) -> Exit:
        (status, presses, lower_bound, witness, _), notation, seconds = solved
        cost = None if presses is None else len(presses)
        answer = Answer(status, presses, cost, lower_bound, witness, None, ALGEBRA, 0.0, seconds)
        self._lines.append("".join(self._session.layout.answer(answer, notation, level) or ()))
        if witness is None:
            return Exit.DONE
        if isinstance(self._session.layout, Plain):
            self.flush()
            note(f"{level.place}: {self._remark(level, witness, solved)}")
        return Exit.NO

    def flush(self) -> None:
        if self._lines:
            print_line(["\n".join(self._lines)])
            self._lines.clear()

    def _remark(self, level: Level, witness: tuple[int, ...], solved: _Solved) -> str:
        key = solved.notation.board, witness, solved.finding.changing
        if key not in self._remarks:
            puzzle = self._session.request.puzzle_of(level)
            self._remarks[key] = unsolvable_remark(puzzle, Cells(witness), solved.notation)
        return self._remarks[key]
