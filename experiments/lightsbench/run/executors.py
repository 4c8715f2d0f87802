"""Where runs are carried out. Each gets a process of its own; a thread waits for it, and judges."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Protocol

from lightsbench.plan.recipes import Json
from lightsbench.plan.runs import Run
from lightsbench.run.carrying_out import Abandoned, perform
from lightslab.runtime.task import available_cores

Keep = Callable[[Json], None]
WaitFor = Callable[[str | None], None]  # is told what no run can start without, and then None

_log = logging.getLogger("lightslab")


class Executor(Protocol):
    def prepare(self, runs: Sequence[Run]) -> None:
        """Do what should be done before the first clock starts."""

    def execute(self, runs: Sequence[Run], keep: Keep, wait_for: WaitFor) -> None:
        """Return once every run's line has been kept."""


@dataclass(frozen=True)
class ThisMachine:
    jobs: int
    logs: bool

    def prepare(self, runs: Sequence[Run]) -> None:
        if self.jobs * max((run.terms.threads for run in runs), default=0) > available_cores():
            _log.warning("More threads than cores will run at once, so times will be too long.")

    def execute(self, runs: Sequence[Run], keep: Keep, wait_for: WaitFor) -> None:
        waiting, stopped = iter(runs), threading.Event()

        def poll() -> None:
            if stopped.is_set():
                raise Abandoned

        def work() -> None:
            # Ctrl-C reaches only the main thread, so it cannot come between a run and its line.
            for run in waiting:
                poll()
                line = perform(run, self.jobs, poll, self.logs)
                run.entrant.check_unchanged()
                keep(line)

        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                workers = [pool.submit(work) for _ in range(min(self.jobs, len(runs)))]
                ended, _ = wait(workers, return_when=FIRST_EXCEPTION)
            finally:
                stopped.set()
        for worker in ended:
            worker.result()
