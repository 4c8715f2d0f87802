"""Print the answers to the many levels of a file, in order, as `solve_many`'s queue gives them."""

from __future__ import annotations

from functools import cache, partial

from lightslab.backends.registry import ALGEBRA
from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.cli.exits import Exit
from lightslab.cli.output.answers import Answer, Plain, print_line
from lightslab.cli.session import Session, unsolvable_remark
from lightslab.formats.levels import Level
from lightslab.runtime.progress import Meter, note
from lightslab.solving.many.findings import Finding
from lightslab.solving.many.queue import JOBS_AT_ONCE, Job, Queue


def solve_pack(session: Session, queue: Queue, meter: Meter, lines_only: bool) -> Exit:
    """The highest status of any level. With `lines_only`, no answer needs a whole `Result`."""
    request, printer, worst = session.request, _Printer(session), Exit.DONE
    levels, wired_board = request.pack.levels, request.wired_board
    puzzle_of, attempt = request.puzzle_of, session.attempt

    def job(level: Level) -> Job:
        board, changes = level.plain_changes(wired_board) or (wired_board, None)
        changes = changes if lines_only else None
        return Job(board, changes, partial(puzzle_of, level), partial(attempt, level))

    for first in range(0, len(levels), JOBS_AT_ONCE):
        some = levels[first : first + JOBS_AT_ONCE]
        meter.title = f"Solving {first + 1:,} of {len(levels):,}"
        jobs = list(map(job, some))
        for index, outcome in enumerate(queue.outcomes(jobs)):
            if isinstance(outcome, Finding):
                worst = max(worst, printer.add(some[index], jobs[index].board, outcome))
                continue
            printer.flush()
            meter.title = f"Solving {first + index + 1:,} of {len(levels):,}"
            meter.update()
            worst = max(worst, session.report_among_many(outcome, some[index]))
        printer.flush()
    return worst


class _Printer:
    """Gathers the lines of a batch, because writing each alone takes longer than solving it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._notation = cache(session.request.notation)
        self._prints_lists = cache(self._is_like_a_list)
        self._lines: list[str] = []
        self._remarks: dict[tuple[Board, tuple[int, ...], int], str] = {}

    def add(self, level: Level, board: Board | None, finding: Finding) -> Exit:
        status, presses, lower_bound, seconds, witness, changing, _ = finding
        if presses is not None and self._prints_lists(board):
            self._lines.append(str(presses))  # the usual case, and far quicker
            return Exit.DONE
        cost, notation = None if presses is None else len(presses), self._notation(board)
        answer = Answer(status, presses, cost, lower_bound, witness, None, ALGEBRA, 0.0, seconds)
        self._lines.append("".join(self._session.layout.answer(answer, notation, level) or ()))
        if witness is None:
            return Exit.DONE
        if isinstance(self._session.layout, Plain):
            self.flush()
            if (key := (notation.board, witness, changing)) not in self._remarks:
                puzzle = self._session.request.puzzle_of(level)
                self._remarks[key] = unsolvable_remark(puzzle, Cells(witness), notation)
            note(f"{level.place}: {self._remarks[key]}")
        return Exit.NO

    def _is_like_a_list(self, board: Board) -> bool:
        """Whether an answer is printed just as Python writes the list of its buttons."""
        text, is_plain = self._notation(board).text, isinstance(self._session.layout, Plain)
        return is_plain and all(text([each], "button") == f"[{each}]" for each in board.buttons)

    def flush(self) -> None:
        if self._lines:
            print_line(["\n".join(self._lines)])
            self._lines.clear()
