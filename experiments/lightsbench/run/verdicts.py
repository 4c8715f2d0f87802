"""Our verdict on a backend's claim."""

from __future__ import annotations

from enum import StrEnum

from lightsbench.plan.recipes import Json
from lightsbench.plan.runs import Run, Terms
from lightslab import Limit, Puzzle, Result, Status, WrongAnswer
from lightslab.runtime.isolation import Usage
from lightslab.solving.attempts import Attempt
from lightslab.solving.verify import verified

SKIPPED = "skipped"  # the `limit` of a run that was not started
_LONGEST_ERROR = 3000


class Verdict(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    CRASHED = "crashed"
    UNFINISHED = "unfinished"


def judged(
    run: Run, puzzle: Puzzle, attempt: Attempt, cheapest: int | None
) -> tuple[Json, Result | None]:
    """The outcome of a run as in the record, and its result if that passed the replay.

    `cheapest` is the cost of a valid answer that is known.
    """
    usage, spec = attempt.usage or Usage(), run.entrant.spec
    outcome = unstarted(None) | {
        "build_seconds": attempt.build_seconds,
        "solve_seconds": attempt.solve_seconds,
        "wall_seconds": usage.wall_seconds,
        "cpu_seconds": usage.cpu_seconds,
        "peak_mb": usage.peak_mb,
    }
    if attempt.error and attempt.refused:  # such as a puzzle whose model would be too large
        return outcome | {"limit": Limit.REACH, "error": attempt.error[-_LONGEST_ERROR:]}, None
    if attempt.error:
        return outcome | {
            "verdict": Verdict.CRASHED,
            "error": attempt.error[-_LONGEST_ERROR:],
        }, None
    try:
        result = verified(puzzle, attempt, run.entrant.backend)
    except WrongAnswer as wrong:
        status = next((each for each in Status if each == attempt.claim.status), Status.UNKNOWN)
        error = str(wrong).removeprefix(f"{spec} gave a wrong answer: ")[:_LONGEST_ERROR]
        return outcome | {"status": status, "verdict": Verdict.WRONG, "error": error}, None

    outcome |= {"status": result.status, "count": result.count, "cost": result.cost}
    outcome |= {"lower_bound": result.lower_bound, "method": result.method}
    if complaint := refutation(result.status, result.lower_bound, cheapest, bool(puzzle.costs)):
        return outcome | {"verdict": Verdict.WRONG, "error": complaint}, result
    limit = _limit_met(result, usage, run.terms)
    verdict = Verdict.UNFINISHED if limit else Verdict.CORRECT
    return outcome | {"limit": limit, "verdict": verdict}, result


def unstarted(limit: str | None) -> Json:
    """The outcome of a run that has done nothing."""
    measures = ("build_seconds", "solve_seconds", "wall_seconds", "cpu_seconds", "peak_mb")
    blank = dict.fromkeys(("count", "cost", "lower_bound", "error", *measures))
    return {"status": Status.UNKNOWN, "limit": limit, "verdict": Verdict.UNFINISHED} | blank


def refutation(status: str, bound: int, cheapest: int | None, has_costs: bool) -> str | None:
    """Why a claim is false, given that a valid answer costs `cheapest`; None if it may be true."""
    if cheapest is None:
        return None
    if status == Status.INFEASIBLE:
        answer = f"costs {cheapest}" if has_costs else f"has {cheapest} presses"
        return f"it says infeasible, but a valid answer {answer}"
    if bound <= cheapest:
        return None
    if has_costs:
        return f"it says that the cost is at least {bound}, but a valid answer costs {cheapest}"
    return f"it says that {bound} presses are needed, but {cheapest} are enough"


def _limit_met(result: Result, usage: Usage, terms: Terms) -> Limit | None:
    """What kept a run from doing as asked. An answer that comes late is a time-out."""
    if terms.memory_limit is not None and usage.peak_mb > terms.memory_limit:
        return Limit.MEMORY
    seconds = result.build_seconds + result.solve_seconds
    if terms.time_limit is not None and seconds >= terms.time_limit:
        return Limit.TIME
    if result.status is Status.UNKNOWN or (terms.minimal and result.status is Status.FEASIBLE):
        return result.limit or Limit.REACH
    return None if result.limit is Limit.REACH else result.limit
