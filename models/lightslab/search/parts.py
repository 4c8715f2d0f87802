"""Search a board part by part, where its quiet patterns fall into parts that do not overlap."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from lightslab import bits
from lightslab.algebra import algebra_of
from lightslab.algebra.parts import Part, parts_of
from lightslab.bits import Indices
from lightslab.board import plain_grid_of
from lightslab.cells import Cells
from lightslab.counts import as_cells
from lightslab.puzzle import Puzzle
from lightslab.runtime.deadline import running
from lightslab.runtime.task import OutOfTime, Progress, Task
from lightslab.search import choosing
from lightslab.search.cost_model import CostModel
from lightslab.search.method import Search

_WORDS_AT_ONCE = 1 << 20


def proof_seconds(puzzle: Puzzle, model: CostModel) -> float:
    """Roughly how long one core needs to prove the minimum of a puzzle without rules."""
    parts = _parts(puzzle, model)
    if parts is None:
        return choosing.quickest_proof(puzzle, model)[1]
    seconds = model.instant_seconds
    for part in (part for part in parts if not part.is_tiny):
        costs = puzzle.cost_array()[part.copies[0]] if puzzle.costs else None
        seconds += (
            len(part.copies) * choosing.quickest_proof(_puzzle_on(part, Cells(), costs), model)[1]
        )
    return seconds


def run_by_parts(search: Search) -> None:
    """Search a puzzle without rules: in parts if it has any, and else as a whole."""
    if search.is_proven:
        return
    if (parts := _parts(search.puzzle, search.model)) is None:
        choosing.run_methods(search, search.model.proof_budget_seconds)
    else:
        _Assembly(search, parts).run()


def _parts(puzzle: Puzzle, model: CostModel) -> list[Part] | None:
    if puzzle.board.states > 2 or plain_grid_of(puzzle.board):
        return None
    _, seconds = choosing.quickest_proof(puzzle, model, below=2 * model.instant_seconds)
    return None if seconds <= model.instant_seconds else parts_of(puzzle.board)


def _puzzle_on(part: Part, presses: Cells, costs: Indices | None) -> Puzzle:
    board = part.board
    by_button = {} if costs is None else dict(enumerate(costs.tolist(), 1))
    existing = {button: cost for button, cost in by_button.items() if button not in board.missing}
    return Puzzle(board, board.press(presses), costs=existing)


@dataclass(eq=False)
class _Job:
    """The copies of a part that have the same presses and costs, and so the same answer."""

    puzzle: Puzzle
    copies: Indices
    seconds: float  # for a proof, by estimate
    first: Cells
    best: Cells
    lower_bound: int = 0

    @property
    def is_proven(self) -> bool:
        return self.lower_bound == self.puzzle.cost_of(self.best)


class _Assembly:
    """A whole solution and a true bound, while the parts are improved one by one."""

    def __init__(self, search: Search, parts: list[Part]) -> None:
        self._search, self._parts, self._task = search, parts, search.task
        self._board, self._model = search.puzzle.board, search.model
        self._pressed = as_cells(search.first).to_flags(self._board.button_count)
        self._costs = search.puzzle.cost_array() if search.puzzle.costs else None
        # A press outside every part is in every solution.
        outside = self._pressed.copy()
        for part in parts:
            outside[part.copies] = False
        self._lower_bound = search.puzzle.cost_of(Cells.from_flags(outside))
        self._seconds_in_all = self._seconds_done = 0.0

    def run(self) -> None:
        try:
            for part in self._parts:
                if part.is_tiny:
                    self._try_all(part)
            jobs = [job for part in self._parts if not part.is_tiny for job in self._jobs(part)]
            self._schedule(sorted(jobs, key=lambda job: job.seconds))
        finally:
            self._offer()

    def _try_all(self, part: Part) -> None:
        size = part.board.button_count
        step = max(1, _WORDS_AT_ONCE // part.quiet.size // (1 if self._costs is None else 64))
        for first in range(0, len(part.copies), step):
            self._task.check()
            copies = part.copies[first : first + step]
            presses = bits.pack(self._pressed[copies])
            solutions = presses[:, None] ^ part.quiet  # by copy, solution and word
            if self._costs is None:
                costs = np.bitwise_count(solutions).sum(axis=2, dtype=np.int64)
            else:
                costs = (bits.unpack(solutions, size) * self._costs[copies][:, None]).sum(axis=2)
            self._pressed[copies] = bits.unpack(presses ^ part.quiet[costs.argmin(axis=1)], size)
            self._lower_bound += int(costs.min(axis=1).sum())

    def _jobs(self, part: Part) -> list[_Job]:
        alike: dict[tuple[bytes, bytes], list[Indices]] = {}
        for copy in part.copies:
            self._task.check()
            costs = b"" if self._costs is None else self._costs[copy].tobytes()
            alike.setdefault((self._pressed[copy].tobytes(), costs), []).append(copy)
        jobs = [self._job(part, np.array(copies)) for copies in alike.values()]
        self._keep_algebra()
        return jobs

    def _job(self, part: Part, copies: Indices) -> _Job:
        self._task.check()
        presses = Cells.from_flags(self._pressed[copies[0]])
        puzzle = _puzzle_on(part, presses, None if self._costs is None else self._costs[copies[0]])
        return _Job(
            puzzle, copies, choosing.quickest_proof(puzzle, self._model)[1], presses, presses
        )

    def _schedule(self, jobs: list[_Job]) -> None:
        """Run the cheapest proofs first, until their estimates total what the task allows.

        The other parts then share what is left of the time limit, or else one proof budget.
        """
        task, model = self._task, self._model
        budget = model.proof_budget_seconds
        if sum(job.seconds for job in jobs) > model.quick_parts_seconds:
            for job in (job for job in jobs if job.seconds > model.quick_parts_seconds / len(jobs)):
                self._run_briefly(job, model.quick_answer_share * budget)
        allowed = choosing.allowed_seconds(task, budget)
        provable, too_long = [], []
        for job in (job for job in jobs if not job.is_proven):
            if job.seconds < math.inf and self._seconds_in_all + job.seconds <= allowed:
                self._seconds_in_all += job.seconds
                provable.append(job)
            else:
                too_long.append(job)
        for job in provable:
            with running(task):
                choosing.run_methods(self._search_of(job, task.seconds_left), math.inf)
            self._seconds_done += job.seconds
        self._seconds_in_all = 0.0
        for place, job in enumerate(too_long):
            if task.time_limit is None:
                self._run_briefly(job, budget / len(too_long))
            else:
                self._run_for(job, task.seconds_left / (len(too_long) - place))

    def _run_briefly(self, job: _Job, budget_seconds: float) -> None:
        choosing.improve_without_proof(self._search_of(job, None), budget_seconds)

    def _run_for(self, job: _Job, seconds: float) -> None:
        search = self._search_of(job, seconds)
        try:
            with running(search.task):
                choosing.run_methods(search, search.model.proof_budget_seconds)
        except OutOfTime:  # perhaps only of this job's share
            self._task.check()

    def _search_of(self, job: _Job, time_limit: float | None) -> Search:
        """The job's search as it stands, on a task of its own that reports to the whole one."""
        outer = self._task
        outer.check()
        self._keep_algebra()
        task = Task(True, time_limit, outer.threads, outer.seed, partial(self._advance, job))
        task.checkpoint, task.scheduler = outer.checkpoint, outer.scheduler
        search = Search(
            job.puzzle, job.first, task, partial(self._take, job), self._search.notes, self._model
        )
        search.offer(job.best, lower_bound=job.lower_bound)
        return search

    def _take(self, job: _Job, search: Search) -> None:
        if is_cheaper := search.cost < job.puzzle.cost_of(job.best):
            job.best = Cells(search.best or ())
            self._pressed[job.copies] = job.best.to_flags(job.puzzle.board.button_count)
        gained = max(0, search.lower_bound - job.lower_bound)
        job.lower_bound += gained
        self._lower_bound += len(job.copies) * gained
        if is_cheaper or gained:
            self._offer()

    def _advance(self, job: _Job, progress: Progress) -> None:
        if progress.done is not None and self._seconds_in_all:
            done = self._seconds_done + progress.done * job.seconds
            left = (self._seconds_in_all - done) / self._task.threads
            self._task.advance(min(1.0, done / self._seconds_in_all), left)

    def _offer(self) -> None:
        self._search.offer(Cells.from_flags(self._pressed), lower_bound=self._lower_bound)

    def _keep_algebra(self) -> None:
        """Use the whole board's algebra, so that those of its parts do not push it out."""
        algebra_of(self._board)
