"""The primal integral: one number for how soon a run came how near the best answer.

The measure is Timo Berthold's ("Measuring the impact of primal heuristics", 2013).
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from lightsbench.run.verdicts import SKIPPED, Verdict

Trace = Sequence[tuple[float, int | None, int]]  # seconds, the cost of the best answer, the bound


def primal_integrals(runs: pd.DataFrame) -> pd.Series[float]:
    """Each run's gap, summed over its time limit. Missing with no trace, or no answer to find."""
    is_traced = runs["trace"].notna()
    # A skipped run has no trace, but must not pass for a run of a record that has none.
    skipped = (runs["limit"] == SKIPPED) & is_traced.groupby(runs["backend"]).transform("any")
    found_nothing = skipped | (runs["verdict"] == Verdict.WRONG)
    measured = (is_traced | skipped) & ~has_no_answer(runs)
    horizons = runs["time_limit"].fillna(runs["seconds"])
    facts = zip(measured, found_nothing, runs["trace"], best_costs(runs), horizons, strict=True)
    integrals = [
        primal_integral(() if is_empty else trace, best, horizon) if is_measured else math.nan
        for is_measured, is_empty, trace, best, horizon in facts
    ]
    return pd.Series(integrals, runs.index, dtype=float)


def has_no_answer(runs: pd.DataFrame) -> pd.Series[bool]:
    """For each run: whether any run proved its puzzle unsolvable or infeasible."""
    proofs = runs["status"].isin(["unsolvable", "infeasible"]) & (runs["verdict"] != Verdict.WRONG)
    return proofs.groupby(_problems(runs), dropna=False).transform("any")


def best_costs(runs: pd.DataFrame) -> pd.Series[float]:
    """For each run: its puzzle's minimum or, where that is not known, the best that a run found."""
    found = runs["cost"].where(runs["verdict"] != Verdict.WRONG)
    return runs["minimum"].fillna(found.groupby(_problems(runs), dropna=False).transform("min"))


def primal_integral(trace: Trace, best: float, horizon: float) -> float:
    """The gap is 1 until the first answer, and then the share of its cost that is above `best`.

    An offer below the best that was ever replayed is not taken for an answer.
    """
    integral, since, gap = 0.0, 0.0, 1.0
    for seconds, cost, _ in trace:
        if cost is not None and not cost < best and seconds <= horizon:
            integral += gap * (seconds - since)
            since, gap = seconds, (cost - best) / cost if cost > best else 0.0
    return integral + gap * (horizon - since)


def _problems(runs: pd.DataFrame) -> list[pd.Series[str]]:
    """A backend's side constraint makes another problem of the same puzzle."""
    return [runs["puzzle_id"], runs["constraint"]]
