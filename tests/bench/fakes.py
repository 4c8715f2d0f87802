"""Backends that misbehave, in real processes."""

import os
import signal
import time
from pathlib import Path

from lightslab import Backend, Claim, InputError, Option, Status, Task
from lightslab.algebra import algebra_of
from lightslab.algebra.cache import is_kept
from lightslab.backends.gf2 import Gf2
from lightslab.runtime.task import OutOfTime


class Fake(Backend):
    options = {"does": Option("solve"), "folder": Option("")}  # noqa: RUF012

    def solve(self, puzzle, task):
        if folder := self.settings["folder"]:
            Path(folder, f"{os.getpid()}.pid").touch()
        return getattr(self, f"_{self.settings['does']}")(puzzle, task)

    def _solve(self, puzzle, task):
        return Gf2().solve(puzzle, task)

    def _wait_for_a_sign(self, puzzle, task):
        wait_for(Path(self.settings["folder"], "go").exists)
        return self._solve(puzzle, task)

    def _sleep(self, puzzle, task):
        time.sleep(600)

    def _time_out_on_4_and_5(self, puzzle, task):
        if puzzle.board.shape[0] in (4, 5):
            raise OutOfTime
        return self._solve(puzzle, task)

    def _offer_and_allocate(self, puzzle, task):
        task.offer(algebra_of(puzzle.board).solution(puzzle.changes))
        return self._allocate(puzzle, task)

    def _allocate(self, puzzle, task):
        held = [b"x" * 2**24 for _ in range(40)]
        time.sleep(600)
        return held

    def _raise(self, puzzle, task):
        raise KeyError("lost it")

    def _die(self, puzzle, task):
        os.kill(os.getpid(), signal.SIGKILL)

    def _decline(self, puzzle, task):
        raise InputError("not my kind of board")

    def _press_wrongly(self, puzzle, task):
        return Claim(Status.FEASIBLE, self._solve(puzzle, task).presses ^ {1})

    def _deny(self, puzzle, task):
        return Claim(Status.UNSOLVABLE)

    def _boast(self, puzzle, task):
        """Valid presses, said to be the fewest, which they are not."""
        best = self._solve(puzzle, Task()).presses
        # On 4 × 4, this changes nothing.
        return Claim(Status.OPTIMAL, best ^ {2, 3, 5, 8, 9, 12, 14, 15})

    def _overbound(self, puzzle, task):
        return Claim(Status.UNKNOWN, lower_bound=3)

    def _need_a_cold_cache(self, puzzle, task):
        assert not is_kept(algebra_of, puzzle.board)
        return Claim(Status.FEASIBLE, algebra_of(puzzle.board).solution(puzzle.changes))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def lines_in(folder):
    record = folder / "runs.jsonl"
    return record.read_bytes().count(b"\n") if record.exists() else 0


def has_ended(pid):
    import psutil

    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
