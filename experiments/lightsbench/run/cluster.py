"""Carry out runs on a Dask cluster, whose workers must have the same code as this machine."""

from __future__ import annotations

import hashlib
import importlib.util
import itertools
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lightsbench.plan.entrants import Entrant
from lightsbench.plan.fingerprints import source_file
from lightsbench.plan.recipes import Json, short_hash
from lightsbench.plan.runs import Run
from lightsbench.run.carrying_out import Abandoned, perform
from lightsbench.run.executors import Keep, WaitFor
from lightslab import InputError
from lightslab.runtime.cluster import connect
from lightslab.runtime.isolation.packing import packed

_IN_FLIGHT = 5000  # runs that the scheduler knows of at a time
_POLL_SECONDS = 0.02
_COUNT_WORKERS_SECONDS = 1.0
_checked: set[str] = set()


@dataclass(frozen=True)
class Cluster:
    client: Any
    logs: bool

    def prepare(self, runs: Sequence[Run]) -> None:
        """Each worker compiles for its own processor, before its first run."""

    def execute(self, runs: Sequence[Run], keep: Keep, wait_for: WaitFor) -> None:
        """Dask gives a dead worker's runs to another, and only this process writes the record."""
        from distributed import KilledWorker, as_completed

        work = _guarded_work(self.logs)
        futures = (self.client.submit(work, packed(run), pure=False) for run in runs)
        try:
            first = list(itertools.islice(futures, _IN_FLIGHT))
            arriving = as_completed(first, loop=self.client.loop)
            while not arriving.is_empty():
                self._await_result(arriving, wait_for)
                future = next(arriving)
                keep(_line_from(future))
                future.release()
                arriving.update(list(itertools.islice(futures, 1)))
        except (KilledWorker, CancelledError, OSError) as error:
            raise InputError(
                f"the cluster lost its scheduler, or one run's workers again and again "
                f"({type(error).__name__}): the runs so far are safe; run the same command again"
            ) from error

    def _await_result(self, arriving: Any, wait_for: WaitFor) -> None:
        """Workers may come later, from a queue of jobs, so having none is no error."""
        worker = f"a worker to join the cluster at {self.client.scheduler.address}"
        counted = time.monotonic()
        while not arriving.has_ready():
            time.sleep(_POLL_SECONDS)
            if time.monotonic() - counted > _COUNT_WORKERS_SECONDS:
                wait_for(None if self.client.nthreads() else worker)
                counted = time.monotonic()
        wait_for(None)


@contextmanager
def connected(address: str, logs: bool) -> Iterator[Cluster]:
    with connect(address) as client:
        yield Cluster(client, logs)


def _line_from(future: Any) -> Json:
    line: Json | None = future.result()
    if line is None:
        raise InputError(
            "a worker's lightsout-lab differs from this machine's, or is missing: install the same "
            "code on both, and restart the workers"
        )
    return line


def _guarded_work(logs: bool) -> Callable[[bytes], Json | None]:
    """What a worker is sent. It returns None if the worker has other code than we have.

    Local functions travel whole, so the check works whatever is installed there.
    """

    def installed_code() -> str:
        digest = hashlib.sha256()
        for package in ("lightslab", "lightsbench"):
            found = importlib.util.find_spec(package)
            for folder in (found and found.submodule_search_locations) or ():
                for path in sorted(Path(folder).rglob("*.py")):
                    digest.update(path.read_bytes())
        return digest.hexdigest()

    ours, this_module = installed_code(), __name__

    def work(sent: bytes) -> Json | None:
        from distributed import get_worker

        worker = get_worker()
        # Found once, since a worker keeps running the code that it has imported.
        if "lightsout_code" not in vars(worker):
            worker.lightsout_code = installed_code()
        if worker.lightsout_code != ours:
            return None
        line: Json = importlib.import_module(this_module).perform_on(worker, sent, logs)
        return line

    return work


def perform_on(worker: Any, sent: bytes, logs: bool) -> Json:
    key = worker.get_current_task()

    def poll() -> None:
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":  # the harness has ended, or was killed
            raise Abandoned

    try:
        run: Run = pickle.loads(sent)
    except (ImportError, AttributeError) as error:
        raise InputError(f"a worker lacks your code ({error}): copy your modules to it") from None
    _check_entrant(run.entrant)
    return perform(run, worker.state.nthreads, poll, logs)


def _check_entrant(entrant: Entrant) -> None:
    """A run's id names the harness's code and versions, so a worker must have the same."""
    if (key := short_hash(entrant.spec, entrant.code, entrant.versions)) in _checked:
        return
    for module, expected in entrant.sources.items():
        path = source_file(module)
        if path is None or hashlib.sha256(path.read_bytes()).hexdigest() != expected:
            raise InputError(
                f"a worker's {module} differs from this machine's, or is missing: "
                "copy your modules to it, and restart it"
            )
    for package, version in entrant.backend.versions().items():
        if version != entrant.versions.get(package):
            raise InputError(
                f"a worker has {package} {version}, and this machine "
                f"{entrant.versions.get(package)}: install the same versions on both"
            )
    _checked.add(key)
