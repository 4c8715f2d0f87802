"""Do the runs that are due: in a shuffled order, or from small boards to large."""

from __future__ import annotations

import random
import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby

from lightsbench.plan.recipes import Json
from lightsbench.plan.runs import Run
from lightsbench.run.carrying_out import skipped
from lightsbench.run.executors import Execute, Keep
from lightsbench.run.history import History
from lightsbench.run.verdicts import SKIPPED
from lightslab import Limit
from lightslab.runtime.progress import Meter, showing_progress


def carry_out(
    runs: Sequence[Run], due: list[Run], history: History, execute: Execute, write: Keep
) -> None:
    """`runs` are all that the studies plan, and `due` those of them that are to be done."""
    random.Random(0).shuffle(due)
    with showing_progress(f"{len(due):,} runs") as meter:
        tally = _Tally(meter, len(due))

        def keep(line: Json) -> None:
            write(line)
            history.add(line)
            tally.count()

        if not any(run.skip_after for run in runs):
            execute(due, keep, tally.wait_for)
            return
        order = {run.id: place for place, run in enumerate(due)}
        streaks = _Streaks(history)
        for _, group in groupby(sorted(runs, key=_size), key=_size):
            same_size, wanted = list(group), []
            missing = [run for run in same_size if run.id in order]
            for run in sorted(missing, key=lambda run: order[run.id]):
                if not streaks.spares(run):
                    wanted.append(run)
                elif history.limits.get(run.id) == SKIPPED:
                    tally.count()
                else:
                    keep(skipped(run, history.machines[run.entrant.spec]))
            execute(wanted, keep, tally.wait_for)
            streaks.extend(same_size)


class _Tally:
    """The order is shuffled, so the runs so far are a fair sample of those to come."""

    def __init__(self, meter: Meter, total: int) -> None:
        self._meter, self._total = meter, total
        self._done, self._started = 0, time.monotonic()
        self._waiting_since: float | None = None
        self._lock = threading.Lock()

    def count(self) -> None:
        with self._lock:
            self._done += 1
            pace = (time.monotonic() - self._started) / self._done
            self._meter.update("", self._done / self._total, pace * (self._total - self._done))

    def wait_for(self, what: str | None) -> None:
        """Say what is awaited, in place of an estimate; None ends the wait."""
        if what is not None:
            self._waiting_since = self._waiting_since or time.monotonic()
            self._meter.update(f"waiting for {what}", self._done / self._total)
        elif self._waiting_since is not None:
            self._started += time.monotonic() - self._waiting_since  # it says nothing of the pace
            self._waiting_since = None
            self._meter.update("", self._done / self._total)


class _Streaks:
    """For each backend and setting, on how many sizes in a row every run has timed out."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._lengths: dict[Hashable, int] = defaultdict(int)

    def spares(self, run: Run) -> bool:
        return run.skip_after is not None and self._lengths[_series(run)] >= run.skip_after

    def extend(self, same_size: Sequence[Run]) -> None:
        limits = self._history.limits
        in_time = {_series(run) for run in same_size if limits[run.id] not in (Limit.TIME, SKIPPED)}
        for series in {_series(run) for run in same_size}:
            self._lengths[series] = 0 if series in in_time else self._lengths[series] + 1


def _size(run: Run) -> int:
    return int(run.instance.board["buttons"])


def _series(run: Run) -> Hashable:
    """What a run shares with those on other sizes that foretell its fate."""
    return run.entrant.spec, run.setting, run.instance.board["kind"]
