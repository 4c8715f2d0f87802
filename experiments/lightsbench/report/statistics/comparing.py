"""Is one backend faster than another? Paired tests, in which unsolved runs count."""

from __future__ import annotations

import itertools
import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lightsbench.plan.recipes import Json
from lightsbench.record.frames import SETTING, TRIAL, by_setting, named_backend
from lightsbench.report.columns import check_column
from lightsbench.report.statistics.resampling import bootstrap, by_stratum, strata_of
from lightsbench.report.statistics.summaries import SHORTEST, is_solved, summary
from lightslab import InputError

SIGNIFICANCE = 0.05
_SCORES = ["solved", "runs", "par2"]
_RESULTS = ["instances", "wins", "losses", "ties", "ratio", "ratio_low", "ratio_high", "p_value"]


def compare(
    runs: pd.DataFrame, a: str | None = None, b: str | None = None, *, by: str | None = None
) -> pd.DataFrame:
    """Test backend `a` against `b` on the instances that both were given: a row for each setting.

    Without `b`, `a` meets every other backend; without either, every pair is tested. `by` names a
    column, such as "n", for each of whose values to test apart.

    `ratio` is the geometric mean of a's time over b's, with an unsolved run at the time limit:
    below 1, `a` is the faster. `p_value` is from Wilcoxon's signed-rank test, two-sided, and
    `p_adjusted` is corrected by Holm's method for all the tests of this call.
    """
    groups = list(by_setting(runs))
    pairs = _pairs(runs, a, b)
    keys = list(SETTING)
    if by is not None and by not in keys:
        check_column(runs, by)
        keys.append(by)
        groups = [
            (setting | {by: value}, part)
            for setting, group in groups
            for value, part in group.groupby(by)
        ]
    rows = []
    for setting, group in groups:
        logs = _log_seconds(group)
        for first, second in pairs:
            if first in logs and second in logs:
                rows.append({"a": first, "b": second} | setting | _test(logs[first], logs[second]))
    table = pd.DataFrame(rows, columns=["a", "b", *keys, *_RESULTS])
    table = table[table["instances"] > 0].reset_index(drop=True)
    if table.empty and None not in (a, b):
        raise InputError(f"{a} and {b} were given no puzzle in common, in one setting")
    return table.assign(p_adjusted=holm(table["p_value"].to_numpy(float)))


def leads(runs: pd.DataFrame) -> pd.DataFrame:
    """For each setting: the backend with the best PAR-2, tested against its closest rival.

    The leader must beat every rival, so the test with the weakest evidence speaks for the lead.
    `p_adjusted` is corrected for the number of settings.
    """
    rows = []
    for _, group in by_setting(runs):
        scores = summary(group).set_index("backend").loc[group["backend"].unique()]
        if len(scores) < 2 or scores["par2"].isna().any():
            continue
        leader = str(scores["par2"].idxmin())
        tests = compare(group, leader)
        tests["p_value"] = tests["p_value"].where(tests["ratio"] < 1, 1.0)
        closest = tests.sort_values(["p_value", "ratio"]).iloc[-1]
        rows.append(closest.to_dict() | {name: scores[name][leader] for name in _SCORES})
    table = pd.DataFrame(rows, columns=["a", "b", *SETTING, *_SCORES, *_RESULTS])
    table["p_adjusted"] = holm(table["p_value"].to_numpy(float))
    return table.rename(columns={"a": "leader", "b": "rival"})


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The least of k p-values times k, the next times k − 1, and so on, never falling."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _pairs(runs: pd.DataFrame, a: str | None, b: str | None) -> list[tuple[str, str]]:
    names = sorted(runs["backend"].unique())
    if a is None and b is None:
        return list(itertools.combinations(names, 2))
    firsts, seconds = (names if each is None else [named_backend(runs, each)] for each in (a, b))
    if firsts == seconds and None not in (a, b):
        raise InputError(f"{a} and {b} are the same backend: name two")
    return [(first, second) for first in firsts for second in seconds if first != second]


def _log_seconds(runs: pd.DataFrame) -> dict[str, pd.Series[float]]:
    """Each backend's runs, by trial. The limit is all that is known of an unsolved run's time."""
    limit = runs["time_limit"].fillna(math.inf)
    seconds = runs["seconds"].where(is_solved(runs), limit).clip(lower=SHORTEST)
    trials = runs.assign(log=np.log(seconds), stratum=strata_of(runs))
    logs = trials.groupby(["backend", "stratum", *TRIAL])["log"].mean()
    return {str(name): own.droplevel("backend") for name, own in logs.groupby("backend")}


def _test(first: pd.Series[float], second: pd.Series[float]) -> Json:
    from scipy import stats

    first, second = first.align(second, join="inner")
    # With no time limit, two unsolved runs are both infinite. They tie.
    by_trial = (first - second).mask(first == second, 0.0)
    by_instance = by_trial.groupby(["stratum", "puzzle_id"]).mean().fillna(0.0)
    differences = by_instance.to_numpy()
    unequal = differences[differences != 0]
    strata = by_stratum(by_instance, by_instance.index.get_level_values("stratum"))
    with np.errstate(invalid="ignore"):
        ratios = np.exp([by_instance.mean(), *bootstrap(strata, np.mean)])
    p_value = stats.wilcoxon(np.nan_to_num(unequal)).pvalue if len(unequal) else 1.0
    counts = len(differences), *(int(n.sum()) for n in (unequal < 0, unequal > 0, differences == 0))
    return dict(zip(_RESULTS, [*counts, *ratios, p_value], strict=True))
