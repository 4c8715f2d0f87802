"""`Race`: the algebra against general solvers, on one clock and one allowance of threads.

The algebra runs in the caller's process, so that it keeps what it knows of the board. The race is
refereed whenever the algebra checks its clock, which is also where it waits for its turn.
"""

from __future__ import annotations

import math
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

from immutabledict import immutabledict

from lightslab.backends.base import Backend
from lightslab.puzzle import Puzzle
from lightslab.result import Claim, Limit
from lightslab.runtime.deadline import running
from lightslab.runtime.task import Progress, Task
from lightslab.solving.auto.runners import Dismissed, Rival, Runner
from lightslab.solving.auto.standings import Standings

# Many puzzles are done within these, which spares the next runner's imports and its turns.
HEAD_START_SECONDS = 0.1  # of the algebra over the first rival
RIVAL_HEAD_START_SECONDS = 0.5  # of a rival over the next
_TURN_SECONDS = 0.02


class Race:
    """The algebra runs alone until `call_rivals`, or until it has to wait for a compiler."""

    def __init__(
        self, puzzle: Puzzle, task: Task, algebra: Backend, rivals: Callable[[], Sequence[Backend]]
    ) -> None:
        self._puzzle, self._task, self._choose_rivals = puzzle, task, rivals
        own_task = replace(task, on_progress=self._hear_algebra, poll=self._hold_algebra)
        self._algebra = Runner(algebra, own_task, has_turn=True)
        self._rivals: list[Rival] = []
        self._standings = Standings(puzzle, task.minimal, self._algebra)
        self._turn_began = math.inf  # on the task's clock
        self._refereeing = threading.RLock()  # the algebra checks its clock on several threads
        self._to_close = ExitStack()

    def run(self, solve_by_algebra: Callable[[Task], Claim], patience_seconds: float) -> Claim:
        """With no time limit, the rivals have `patience_seconds` once the algebra has given up."""
        with self._to_close:
            try:
                limit = self._run_algebra(solve_by_algebra)
                self._run_rivals(patience_seconds if self._task.time_limit is None else math.inf)
            finally:
                for rival in self._rivals:
                    rival.is_out = True
        runner, claim = self._standings.winner() or (self._standings.finder, None)
        self._publish(runner)
        return claim or self._task.progress.claim(limit)

    def call_rivals(self) -> None:
        """The algebra keeps at least half of the threads, and each rival runs on one."""
        if self._rivals:
            return

        from lightslab.runtime.isolation import supervisors_at_hand

        task, backends = self._task, self._choose_rivals()
        self._to_close.enter_context(supervisors_at_hand(len(backends)))
        threads = self._to_close.enter_context(ThreadPoolExecutor(len(backends)))
        self._rivals = [
            Rival(backend, Task(task.minimal, seed=task.seed), self._puzzle, threads)
            for backend in backends
        ]
        self._algebra.task.threads = max(task.threads - len(backends), math.ceil(task.threads / 2))
        # In a cold process the head start would go to Numba's import, with a thread left idle.
        starts_at_once = self._algebra.is_out or (task.threads > 1 and "numba" not in sys.modules)
        self._turn_began = task.elapsed + (0 if starts_at_once else HEAD_START_SECONDS)

    def _run_algebra(self, solve: Callable[[Task], Claim]) -> Limit | None:
        """Returns the limit at which it gave up, if it did."""
        algebra = self._algebra
        try:
            with running(algebra.task):
                claim = solve(algebra.task)
        except MemoryError:
            claim = algebra.task.progress.claim(Limit.MEMORY)
        except Dismissed:
            claim = algebra.task.progress.claim(Limit.REACH)
        self._standings.count_claim(algebra, claim)
        return claim.limit

    def _run_rivals(self, seconds: float) -> None:
        end = self._task.elapsed + seconds
        while self._standings.winner() is None and self._task.elapsed < end:
            self.call_rivals()
            if all(rival.is_out for rival in self._rivals):
                return
            time.sleep(_TURN_SECONDS / 4)
            self._referee()

    def _hear_algebra(self, progress: Progress) -> None:
        with self._refereeing:
            if progress.compiling:
                self.call_rivals()
            self._standings.count_offers(self._algebra)
            self._publish(self._standings.finder)

    def _hold_algebra(self) -> None:
        """Return when it is the algebra's turn, unless the race is over."""
        algebra = self._algebra
        if algebra.task.progress.lower_bound == algebra.task.progress.cost:
            return  # its own claim is about to come, and will name its method
        while not self._referee() and not algebra.is_out:
            if algebra.has_turn:
                return
            time.sleep(_TURN_SECONDS / 4)
        raise Dismissed

    def _referee(self) -> bool:
        """At the end of a turn, hear the rivals and begin the next. Returns whether one has won."""
        with self._refereeing:
            now = self._task.elapsed
            if now >= self._turn_began + _TURN_SECONDS:
                self._hear_rivals()
                self._give_turns(now - self._turn_began)
                self._turn_began = now
            if self._standings.winner() is not None:
                return True
        self._task.check()
        return False

    def _hear_rivals(self) -> None:
        standings, shown = self._standings, self._task.progress
        for rival in self._rivals:
            finished = rival.attempt if rival.attempt and rival.attempt.done() else None
            if rival.is_out:  # asked second, since one that has left has no result
                continue
            attempt = finished.result() if finished else None
            standings.count_offers(rival)
            if attempt is not None and attempt.error and not attempt.refused:
                standings.disqualify(rival, f"failed: {attempt.cause}")
            elif attempt is not None:
                standings.count_claim(rival, attempt.claim)
        if (standings.cost, standings.lower_bound) != (shown.cost, shown.lower_bound):
            self._publish(standings.finder)

    def _give_turns(self, seconds: float) -> None:
        """Charge the last turn. Whoever has used the least goes next; the algebra gets half."""
        algebra = self._algebra
        queue: list[Runner] = []
        for rival in self._rivals:
            if rival.has_turn and rival.can_pause:
                rival.used += seconds
            if not rival.is_out:
                queue.append(rival)
                if rival.used < RIVAL_HEAD_START_SECONDS:
                    break
        if not algebra.is_out:
            algebra.used += seconds / max(1, len(queue)) if algebra.has_turn else 0
            queue.insert(0, algebra)
        queue.sort(key=lambda runner: (runner.can_pause, runner.used))
        places = self._task.threads - (0 if algebra.is_out else algebra.task.threads - 1)
        for runner in queue[places:]:
            runner.set_turn(False)
        for runner in queue[:places]:
            runner.set_turn(True)

    def _publish(self, credited: Runner) -> None:
        """The algebra's own news, with the best answer and bound of all."""
        standings, shown = self._standings, self._task.progress
        is_gain = (standings.cost, standings.lower_bound) != (shown.cost, shown.lower_bound)
        faults = {"faulty_backends": len(standings.faulty)} if standings.faulty else {}
        news = replace(
            self._algebra.task.progress,
            presses=standings.best,
            cost=standings.cost,
            lower_bound=standings.lower_bound,
            seconds=self._task.elapsed if is_gain else shown.seconds,
            statistics=immutabledict({**credited.task.progress.statistics, **faults}),
            backend=credited.backend.spec,
        )
        self._task.publish(news)
