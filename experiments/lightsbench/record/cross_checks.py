"""What certificates and other runs show of a run: whether its claim and its trace are true."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from lightsbench.record.anytime import Trace, has_no_answer
from lightsbench.run.certifying import ClaimedProof, ProofCheck
from lightsbench.run.verdicts import Verdict, refutation
from lightslab import Status

_RACE = "auto"  # it proves by the code of other backends


def add_certificates(runs: pd.DataFrame, checks: Mapping[ClaimedProof, ProofCheck]) -> None:
    """Give each run the check of its claim. It may settle the minimum, or refute the run."""
    costs = (None if math.isnan(cost) else int(cost) for cost in runs["cost"])
    claims = map(ClaimedProof, runs["puzzle_id"], runs["status"], costs)
    found = [checks.get(claim, ProofCheck(0)) for claim in claims]
    own = pd.DataFrame(map(vars, found), runs.index).where(runs["constraint"] == "", axis=0)
    seconds = own["check_seconds"].astype(float)
    runs["certified"] = (
        seconds.notna().astype("boolean").where(seconds.notna() | own["error"].notna())
    )
    runs["check_seconds"], runs["check_error"] = seconds, own["error"]

    refuted = own["refuted"].eq(True) & (runs["verdict"] != Verdict.WRONG)
    _convict(runs, refuted, list(own["error"][refuted]))
    settles = seconds.notna() & runs["cost"].notna() & runs["minimum"].isna()
    runs["minimum"] = runs["minimum"].mask(settles, runs["cost"])
    runs["minimum_by"] = runs["minimum_by"].astype(object).mask(settles, "certificate")


def refute_false_claims(runs: pd.DataFrame) -> None:
    """Every `cost` was replayed, so it refutes a higher bound and an "infeasible", ours too."""
    cheapest = _cheapest_known(runs)
    denied = (runs["status"] == Status.INFEASIBLE) & cheapest.notna()
    refuted = (denied | (runs["lower_bound"] > cheapest)) & (runs["verdict"] != Verdict.WRONG)
    if refuted.any():
        is_priced = (runs["costs"] != "1") | (runs["cost"] - runs["count"]).abs().gt(0)
        has_costs = is_priced.groupby(runs["puzzle_id"]).transform("any")
        claims = runs.assign(cheapest=cheapest, has_costs=has_costs)[refuted].to_dict("records")
        reasons = [
            refutation(
                run["status"], int(run["lower_bound"]), int(run["cheapest"]), run["has_costs"]
            )
            for run in claims
        ]
        _convict(runs, refuted, reasons)
    runs["minimum"] = runs["minimum"].where(runs["minimum"] == cheapest)
    runs["minimum_by"] = runs["minimum_by"].where(runs["minimum"].notna())


def share_minima(runs: pd.DataFrame) -> None:
    """Give each run its problem's minimum. With no proof of ours, an unrefuted claim will do."""
    problems = runs["problem"]
    for name in ("minimum", "minimum_by"):
        runs[name] = runs[name].groupby(problems).transform("first")
    caught = runs["backend"][runs["current"] & (runs["verdict"] == Verdict.WRONG)]
    trusted = runs["current"] & ~runs["backend"].isin(caught)
    claims = runs["cost"].where(trusted & (runs["status"] == Status.OPTIMAL))
    claimed = claims.groupby(problems).transform("min")
    stands_in = runs["minimum"].isna() & claimed.notna()
    runs["minimum_by"] = runs["minimum_by"].astype(object).mask(stands_in, "claim")
    runs["minimum"] = runs["minimum"].fillna(claimed)
    runs["excess"] = runs["cost"] - runs["minimum"]


def confirmations(runs: pd.DataFrame) -> pd.Series[str]:
    """For each solved run: what, apart from its own solver, shows that it did as asked."""
    facts = ["problem", "status", "minimal", "cost", "minimum_by", "solver", "check_seconds"]
    solved = runs[runs["verdict"] == Verdict.CORRECT]
    # Runs that stand agree on a puzzle's cost, so its status is all of their claim.
    agreeing: dict[object, set[Any]] = defaultdict(set)
    for run in solved[solved["current"]][facts].itertuples():
        agreeing[run.problem, run.status].add(run.solver)

    def confirmation(run: Any) -> str | None:
        if not math.isnan(run.check_seconds):
            return "certificate"
        if run.status == Status.UNSOLVABLE:
            return "witness"
        if run.status != Status.INFEASIBLE and (not run.minimal or run.cost == 0):
            return "replay"
        judges = run.minimum_by.split(" and ") if isinstance(run.minimum_by, str) else ()
        others = {*judges, *agreeing[run.problem, run.status]} - {"claim", run.solver, _RACE}
        # The race may have been won by any one of them.
        is_enough = len(others) > (run.solver == _RACE)
        return " and ".join(sorted(others)) if is_enough else None

    return pd.Series(map(confirmation, solved[facts].itertuples()), solved.index, dtype=object)


def trace_errors(runs: pd.DataFrame) -> pd.Series[str]:
    """For each run, why its trace is false, if it is. A user saw each entry while it ran."""
    # An offer is not replayed, so it cannot refute a claim; only a proof of ours refutes it.
    least = runs["minimum"].where(runs["minimum_by"] != "claim")
    # Older runs are still here, and their constraint may have been edited under the same name.
    least = least.mask(has_no_answer(runs.assign(constraint=runs["problem"])), math.inf)
    errors = map(_trace_error, runs["trace"], _cheapest_known(runs), least)
    return pd.Series(errors, runs.index, dtype=object)


def _trace_error(trace: Trace | None, cheapest: float, least: float) -> str | None:
    for seconds, cost, bound in trace or ():
        if bound > cheapest:
            claim = f"a lower bound of {bound}, but a valid answer costs {cheapest:.0f}"
        elif cost is not None and cost < least:
            truth = "there is none" if math.isinf(least) else f"the minimum is {least:.0f}"
            claim = f"an answer of cost {cost}, but {truth}"
        else:
            continue
        return f"after {seconds:.3g} s it offered {claim}"
    return None


def _cheapest_known(runs: pd.DataFrame) -> pd.Series[float]:
    """An answer under a side constraint answers the plain puzzle too, but not the reverse."""
    known = runs[["cost", "minimum"]].min(axis=1)
    of_puzzle = known.groupby(runs["puzzle_id"]).transform("min")
    of_problem = known.groupby(runs["problem"]).transform("min")
    return of_puzzle.where(runs["constraint"] == "", of_problem)


def _convict(runs: pd.DataFrame, refuted: pd.Series[bool], reasons: list[Any]) -> None:
    if reasons:
        runs.loc[refuted, "error"] = reasons
        runs.loc[refuted, "verdict"] = Verdict.WRONG.value
        runs.loc[refuted, "limit"] = None
