"""Carry out one run, and write down what happened as a line of the record."""

from __future__ import annotations

import math
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from lightsbench.plan.instances import digest_of
from lightsbench.plan.recipes import Json, to_hex
from lightsbench.plan.runs import Run
from lightsbench.run.machines import this_machine, this_software
from lightsbench.run.truth import Truth, truth_of
from lightsbench.run.verdicts import SKIPPED, judged, unstarted
from lightslab import Puzzle, Result, Task
from lightslab.runtime.deadline import running
from lightslab.solving.attempts import Attempt, attempt_isolated

MAX_ANSWER_BUTTONS = 256**2  # on a larger board the answer is not recorded
MAX_TRACE_POINTS = 1000

Poll = Callable[[], object]
# By puzzle id and side constraint; the puzzles themselves are too large to keep.
_truths: dict[object, Truth] = {}


class Abandoned(Exception):
    """The study has stopped, so a run that is under way is of no more use."""


def perform(run: Run, jobs: int, poll: Poll, logs: bool) -> Json:
    """Solve in a process of its own, and judge here. `poll` may raise `Abandoned`."""
    with running(Task(poll=poll)):
        puzzle = run.instance.build()
        with _log_file(logs) as log:
            attempt = _attempt(run, puzzle, poll, log)
            printed = log.read_text("utf-8", "replace") if log else None
        try:
            truth = _truth(run, puzzle, poll)
            outcome, result = judged(run, puzzle, attempt, truth.cheapest)
        except Exception as error:
            if run.entrant.constraint is None or isinstance(error, Abandoned):
                raise
            # Judging has called the user's `allows`, whose fault is the backend's.
            truth, attempt = Truth(), replace(attempt, error=traceback.format_exc(), refused=False)
            outcome, result = judged(run, puzzle, attempt, None)
    outcome |= _instruments(attempt, result) | {"log_text": printed}
    return _line(run, outcome, truth, digest_of(puzzle), jobs, this_machine())


def skipped(run: Run, machine: Json) -> Json:
    """The line of a run that is spared, after time-outs on this machine."""
    return _line(run, unstarted(SKIPPED), Truth(), None, None, machine)


@contextmanager
def _log_file(wanted: bool) -> Iterator[Path | None]:
    """A worker may share no disk with the record, so a log travels inside its line."""
    if wanted:
        with TemporaryDirectory(prefix="lights-") as folder:
            yield Path(folder, "log")
    else:
        yield None


def _attempt(run: Run, puzzle: Puzzle, poll: Poll, log: Path | None) -> Attempt:
    terms = run.terms
    task = Task(terms.minimal, terms.time_limit, terms.threads, terms.solver_seed, log=log)
    memory_mb = terms.memory_limit or math.inf
    return attempt_isolated(
        run.entrant.backend, puzzle, task, memory_mb=memory_mb, restart_clock=True, poll=poll
    )


def _truth(run: Run, puzzle: Puzzle, poll: Poll) -> Truth:
    key = run.instance.puzzle["id"], run.entrant.constraint
    if key not in _truths:
        allows = run.entrant.backend.allows if run.entrant.constraint else None
        _truths[key] = truth_of(puzzle, poll, run.instance.planted(puzzle.board), allows)
    return _truths[key]


def _instruments(attempt: Attempt, result: Result | None) -> Json:
    """What the solver did on its way, and its answer."""
    trace = _thinned(attempt.trace if result is None else result.trace)
    answer = None
    if result is not None and result.puzzle.board.button_count <= MAX_ANSWER_BUTTONS:
        answer = None if result.presses is None else to_hex(result.presses)
    statistics = attempt.statistics.items()
    return {
        "statistics": {name: number for name, number in statistics if math.isfinite(number)},
        "trace": [
            [round(seconds, 6), _plain(cost), _plain(bound)] for seconds, cost, bound in trace
        ],
        "answer": answer,
    }


def _thinned(trace: Sequence[tuple[float, int | None, int]]) -> list[tuple[float, int | None, int]]:
    """Evenly spaced points of a long trace, with the first and the last."""
    if len(trace) <= MAX_TRACE_POINTS:
        return list(trace)
    last = len(trace) - 1
    return [trace[point * last // (MAX_TRACE_POINTS - 1)] for point in range(MAX_TRACE_POINTS)]


def _plain(number: float | None) -> int | None:
    """A backend may have offered a NumPy number, or an infinite bound, which JSON lacks."""
    return None if number is None or not math.isfinite(number) else int(number)


def _line(
    run: Run, outcome: Json, truth: Truth, digest: str | None, jobs: int | None, machine: Json
) -> Json:
    entrant = run.entrant
    known = {
        "digest": digest,
        "minimum": truth.cheapest if truth.provers else None,
        "minimum_by": list(truth.provers),
    }
    return {
        "run_id": run.id,
        "study": run.study,
        "backend": entrant.spec,
        "code": entrant.code,
        "versions": entrant.versions,
        "uses_seed": bool(entrant.backend.uses_seed),
        **({"constraint": asdict(entrant.constraint)} if entrant.constraint else {}),
        **asdict(run.terms),
        **outcome,
        "board": run.instance.board | {"nullity": truth.nullity},
        "puzzle": run.instance.puzzle | known,
        **({"rules": run.instance.rules} if run.instance.rules else {}),
        "jobs": jobs,
        "machine": machine,
        "software": this_software(),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
    }
