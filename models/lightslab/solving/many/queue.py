"""`Queue`: give each of many puzzles the quickest way that suits it, and keep them in order.

Those on a small board go together through products of matrices, and those on a narrow board
through one pruned trellis. The rest are solved one by one. What takes long is done side by side.
"""

from __future__ import annotations

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from lightslab.algebra.cache import MAX_BOARDS
from lightslab.backends.base import Backend
from lightslab.backends.registry import ALGEBRA, DEFAULT, get_backend
from lightslab.board import Board, plain_grid_of
from lightslab.counts import Digits
from lightslab.errors import InputError, Interrupted, seconds_or_none, whole_number
from lightslab.puzzle import Puzzle
from lightslab.result import Result
from lightslab.runtime.deadline import awaited, running
from lightslab.runtime.task import OutOfTime, Task, available_cores
from lightslab.search.cost_model import COST_MODEL
from lightslab.solving.many.findings import Finding
from lightslab.solving.many.small_boards import is_worth_a_batch, solve_batch

if TYPE_CHECKING:
    from lightslab.solving.many.narrow_boards import NarrowBoard

# The call finishes the work, and raises what `solve` does.
JobOutcome = Finding | Callable[[], Result]

JOBS_AT_ONCE = 2048

_LEAST_BATCH_LIMIT = 1e-3  # a puzzle's share of a batch takes less
_AHEAD_PER_THREAD = 32  # results that may wait for a slow puzzle before them
# Quicker puzzles spend their time in Python itself, where threads only get in each other's way.
_SLOW_SOLVE_SECONDS, _SLOW_PRUNING_SECONDS = 0.02, 5e-4
_PACE_MEMORY = 8  # puzzles


class Job(NamedTuple):
    """One puzzle of many. It is only built if no batch takes it, which saves most of the time."""

    board: Board | None  # where that is known already
    changes: bytes | None  # 1 for each light to toggle, if there is no more to the puzzle
    puzzle: Callable[[], Puzzle]
    solve: Callable[..., Result]  # given the puzzle, and the keywords time_limit and threads


class Queue:
    """Without `shares_work`, each puzzle gets a whole solve; with `alone`, all the threads too."""

    def __init__(
        self,
        solver: Backend,
        minimal: bool,
        time_limit: float | None,
        threads: int | None,
        *,
        shares_work: bool = True,
        alone: bool = False,
    ) -> None:
        self._minimal, self._time_limit = bool(minimal), seconds_or_none(time_limit)
        self._threads = (
            available_cores() if threads is None else whole_number(threads, "threads", 1)
        )
        is_ours = any(type(solver) is type(get_backend(name)) for name in (ALGEBRA, DEFAULT))
        self._shares_work = shares_work and is_ours and not alone
        # Another backend that runs in this process may not be safe to use from two threads.
        self._side_by_side = self._threads > 1 and not alone and (is_ours or not solver.cooperative)
        self._pace = 0.0  # of the latest puzzles, where 1 is slow
        self._at_work: set[int] = set()  # the threads
        self._is_stopped = False
        self._narrow_board = lru_cache(MAX_BOARDS)(self._planned)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_stopped = True
        if "_pool" in vars(self):
            self._pool.shutdown(cancel_futures=True)

    def outcomes(self, jobs: Sequence[Job]) -> Iterator[JobOutcome]:
        """One for each job. Finish each before asking for the next."""
        for first in range(0, len(jobs), JOBS_AT_ONCE):
            some = jobs[first : first + JOBS_AT_ONCE]
            findings = self._findings(some)
            yield from filter(None, findings) if all(findings) else self._in_order(some, findings)

    def _in_order(
        self, jobs: Sequence[Job], findings: list[Finding | None]
    ) -> Iterator[JobOutcome]:
        counts = Counter(job.board for job in jobs)
        ahead: deque[JobOutcome] = deque()
        for job, finding in zip(jobs, findings, strict=True):
            if finding is not None:
                ahead.append(finding)
                continue
            narrow, most_ahead = self._narrow_board(job.board, counts[job.board]), 0
            if self._side_by_side and self._pace > 1:
                future = self._pool.submit(self._on_thread, job, narrow)
                ahead.append(partial(self._awaited, future))
                most_ahead = _AHEAD_PER_THREAD * self._threads
            else:
                ahead.append(partial(self._solved, job, narrow, self._threads))
            while len(ahead) > most_ahead:
                yield ahead.popleft()
        yield from ahead

    def _findings(self, jobs: Sequence[Job]) -> list[Finding | None]:
        """For each job, its answer if a batch gives one."""
        findings: list[Finding | None] = [None] * len(jobs)
        is_hurried = self._time_limit is not None and self._time_limit < _LEAST_BATCH_LIMIT
        if is_hurried or not self._shares_work:
            return findings
        by_board: defaultdict[Board, dict[int, bytes]] = defaultdict(dict)
        for index, (board, changes, _, _) in enumerate(jobs):
            if board is not None and changes is not None:
                by_board[board][index] = changes
        for board, rows in by_board.items():
            matrix = np.frombuffer(bytearray().join(rows.values()), np.uint8).reshape(len(rows), -1)
            for index, finding in zip(rows, self._batch(board, matrix), strict=False):
                findings[index] = finding
        return findings

    def _batch(self, board: Board, changes: Digits) -> Sequence[Finding | None]:
        if is_worth_a_batch(board, len(changes)):
            return solve_batch(board, changes, self._minimal)
        if narrow := self._narrow_board(board, len(changes)):
            with suppress(OutOfTime), running(self._shared_task(len(changes))):
                return narrow.easy_findings(changes)
        return ()

    def _shared_task(self, count: int) -> Task:
        """For work that puzzles share, which may take a third of the time of them all."""
        return Task(time_limit=self._time_limit and self._time_limit * count / 3)

    def _planned(self, board: Board | None, count: int) -> NarrowBoard | None:
        if board is None or plain_grid_of(board) or not (self._shares_work and self._minimal):
            return None
        from lightslab.solving.many.narrow_boards import NarrowBoard

        try:
            with running(self._shared_task(count)):
                return NarrowBoard.for_puzzles(board, count)
        except (OutOfTime, MemoryError, InputError):  # each puzzle's own solve reports these
            return None

    def _solved(self, job: Job, narrow: NarrowBoard | None, threads: int) -> Result:
        puzzle, limit = job.puzzle(), self._time_limit
        # Pruning has no answer until it has the proof, so it leaves half of the time to `solve`.
        task = Task(time_limit=limit and limit / 2, poll=self._stop_if_asked)
        with running(task):
            result = None if narrow is None else narrow.solve(puzzle, task)
            if result is None:
                limit = limit if narrow is None or limit is None else max(0, limit - task.elapsed)
                result = job.solve(puzzle, time_limit=limit, threads=threads)
        slow_seconds = _SLOW_SOLVE_SECONDS if narrow is None else _SLOW_PRUNING_SECONDS
        self._pace += (task.elapsed / slow_seconds - self._pace) / _PACE_MEMORY
        return result

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        """No more threads than there is memory for, if each gets one of the largest proofs."""
        import psutil

        room = psutil.virtual_memory().available // COST_MODEL.trellis_bytes
        return ThreadPoolExecutor(max(1, min(self._threads, room)), "solve_many")

    def _on_thread(self, job: Job, narrow: NarrowBoard | None) -> Result:
        """A puzzle gets its share of the threads among those that are being solved."""
        self._at_work.add(threading.get_ident())
        try:
            return self._solved(job, narrow, max(1, self._threads // len(self._at_work)))
        finally:
            self._at_work.remove(threading.get_ident())

    def _awaited(self, future: Future[Result]) -> Result:
        """Ctrl-C reaches this thread alone, which hands it on and takes the best answer so far."""
        try:
            return awaited(future, lambda: None)
        except KeyboardInterrupt:
            self._is_stopped = True
            raise Interrupted(future.result()) from None

    def _stop_if_asked(self) -> None:
        if self._is_stopped:
            raise KeyboardInterrupt
