"""Where runs are carried out. Each gets a process of its own; a thread waits for it, and judges."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial

from lightsbench.plan.recipes import Json
from lightsbench.plan.runs import Run
from lightsbench.run.carrying_out import Abandoned, perform
from lightslab.runtime.cluster import Cluster, OnWaiting

Keep = Callable[[Json], None]
Execute = Callable[[Sequence[Run], Keep, OnWaiting], None]  # it returns once all lines are kept


def execute_here(jobs: int, logs: bool, runs: Sequence[Run], keep: Keep, _: OnWaiting) -> None:
    waiting, stopped = iter(runs), threading.Event()

    def poll() -> None:
        if stopped.is_set():
            raise Abandoned

    def work() -> None:
        # Ctrl-C reaches only the main thread, so it cannot come between a run and its line.
        for run in waiting:
            poll()
            line = perform(run, jobs, poll, logs)
            run.entrant.check_unchanged()
            keep(line)

    with ThreadPoolExecutor(jobs) as pool:
        try:
            workers = [pool.submit(work) for _ in range(min(jobs, len(runs)))]
            ended = wait(workers, return_when=FIRST_EXCEPTION).done
        finally:
            stopped.set()
    for worker in ended:
        worker.result()


def execute_on(
    cluster: Cluster, logs: bool, runs: Sequence[Run], keep: Keep, on_waiting: OnWaiting
) -> None:
    cluster.on_waiting = on_waiting
    for line in cluster.results_as_they_come(partial(_on_worker, run, logs) for run in runs):
        keep(line)


def _on_worker(run: Run, logs: bool) -> Json:
    from distributed import get_worker

    worker = get_worker()
    key = worker.get_current_task()

    def poll() -> None:
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":  # the study has ended, or was killed
            raise Abandoned

    run.entrant.check_same_on_worker()
    return perform(run, worker.state.nthreads, poll, logs)
