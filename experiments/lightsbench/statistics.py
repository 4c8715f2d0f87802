"""The numbers of a report, as DataFrames. A run that is not solved is counted, never dropped."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lightsbench.frames import TRIAL, by_setting
from lightsbench.instances import Json
from lightsbench.judging import SKIPPED, Verdict
from lightslab import InputError, Limit

VIRTUAL_BEST = "virtual best"
SHIFT_SECONDS = 1.0
RESAMPLES = 1000
FAILURES = {
    "timeouts": ("limit", Limit.TIME),
    "out_of_memory": ("limit", Limit.MEMORY),
    "out_of_reach": ("limit", Limit.REACH),
    "skipped": ("limit", SKIPPED),
    "wrong": ("verdict", Verdict.WRONG),
    "crashed": ("verdict", Verdict.CRASHED),
}
_DRAWS_AT_ONCE = 1 << 20


def summary(runs: pd.DataFrame, *, shift: float = SHIFT_SECONDS) -> pd.DataFrame:
    """A row for each setting and backend, and for the virtual best: the fastest on each puzzle.

    Counts cover all of a backend's runs. PAR-2 and the geometric mean, shifted by `shift` seconds,
    cover the `shared` instances, which all backends of the setting were given.
    """
    if not shift > 0:
        raise InputError(f"the shift must be a number of seconds above 0, not {shift!r}")
    rows = []
    for setting, group in by_setting(runs):
        common = shared(group)
        scores = {name: _scores(own, shift) for name, own in common.groupby("backend")}
        for name, own in group.groupby("backend"):
            score = scores.get(name) or _scores(own[:0], shift)
            rows.append({"backend": name} | setting | _counts(own) | _presses(own) | score)
        if len(scores) > 1:
            best = virtual_best(common)
            rows.append({"backend": VIRTUAL_BEST} | setting | _counts(best) | _scores(best, shift))
    return pd.DataFrame(rows)


def medians(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting, backend and size: the median time over instances, and its spread.

    An unsolved run takes infinitely long, so a median is finite if more than half are solved.
    """
    rows = []
    for labels, own in _by_size(runs):
        times = instance_seconds(own).to_numpy()
        low, high = bootstrap(times, np.median)
        spread = {"low": low, "high": high, "fastest": times.min(), "slowest": times.max()}
        counts = {key: value for key, value in _counts(own).items() if key != "largest_n"}
        memory = {"peak_mb": own["peak_mb"].max()}
        rows.append(labels | counts | {"median": np.median(times)} | spread | memory)
    return pd.DataFrame(rows)


def solution_sizes(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting, backend and size: presses, and their excess over the minimum."""
    return pd.DataFrame(
        labels | {"runs": len(own)} | _presses(own) for labels, own in _by_size(runs)
    )


def problems(runs: pd.DataFrame) -> pd.DataFrame:
    """The wrong answers and the crashes."""
    failed = runs[runs["verdict"].isin([Verdict.WRONG, Verdict.CRASHED])]
    columns = ["verdict", "backend", "size", "instance", "minimal", "run_id", "error"]
    return failed.sort_values("verdict", ascending=False, kind="stable")[columns]


def is_solved(runs: pd.DataFrame) -> pd.Series[bool]:
    return runs["verdict"] == Verdict.CORRECT


def solved_seconds(runs: pd.DataFrame) -> pd.Series[float]:
    return runs["seconds"].where(is_solved(runs), math.inf)


def instance_seconds(runs: pd.DataFrame) -> pd.Series[float]:
    """One backend's time on each puzzle: the median of its repetitions."""
    return solved_seconds(runs).groupby(runs["puzzle_id"]).median()


def shared(runs: pd.DataFrame) -> pd.DataFrame:
    """Of the runs of one setting, those that every backend has too."""
    return runs[runs.groupby(TRIAL)["backend"].transform("nunique") == runs["backend"].nunique()]


def virtual_best(runs: pd.DataFrame) -> pd.DataFrame:
    """The fastest solved run of each puzzle and repetition or, failing that, a time-out."""
    ranked = runs.assign(_time=solved_seconds(runs), _other=runs["limit"] != Limit.TIME)
    return ranked.sort_values(["_time", "_other"]).drop_duplicates(TRIAL)


def bootstrap(values: NDArray[Any], statistic: Callable[..., Any]) -> tuple[float, float]:
    """The 95% percentile interval of a statistic, the same on every call."""
    if len(values) < 2:
        return math.nan, math.nan
    values, generator = np.sort(values), np.random.default_rng(0)
    batch = max(1, _DRAWS_AT_ONCE // len(values))
    sizes = (min(batch, RESAMPLES - done) for done in range(0, RESAMPLES, batch))
    draws = [statistic(generator.choice(values, (size, len(values))), axis=1) for size in sizes]
    ranked, tail = np.sort(np.concatenate(draws)), RESAMPLES // 40
    return float(ranked[tail - 1]), float(ranked[-tail])


def _by_size(runs: pd.DataFrame) -> Iterator[tuple[Json, pd.DataFrame]]:
    for setting, group in by_setting(runs):
        for (name, n, size), own in group.groupby(["backend", "n", "size"]):
            board = {"n": n, "size": size, "nullity": own["nullity"].max()}
            yield {"backend": name} | setting | board, own


def _counts(runs: pd.DataFrame) -> Json:
    solved = is_solved(runs)
    failures = {name: int((runs[key] == value).sum()) for name, (key, value) in FAILURES.items()}
    totals = {"instances": runs["puzzle_id"].nunique(), "runs": len(runs), "solved": solved.sum()}
    return totals | failures | {"largest_n": runs["n"][solved].max()}


def _presses(runs: pd.DataFrame) -> Json:
    """Every valid answer counts, also the best that was found before a time-out."""
    answers = runs.loc[runs["verdict"] != Verdict.WRONG, ["count", "minimum", "excess"]]
    answers = answers[answers["count"].notna()]
    return {
        "answers": len(answers),
        "mean_count": answers["count"].mean(),
        "with_minimum": answers["minimum"].count(),
        "mean_minimum": answers["minimum"].mean(),
        "mean_excess": answers["excess"].mean(),
        "max_excess": answers["excess"].max(),
    }


def _scores(runs: pd.DataFrame, shift: float) -> Json:
    def mean_and_interval(values: pd.Series[float]) -> NDArray[np.float64]:
        instances = values.groupby(runs["puzzle_id"]).mean().to_numpy()
        mean = instances.mean() if len(instances) else math.nan
        return np.array([mean, *bootstrap(instances, np.mean)])

    solved, limit = is_solved(runs), runs["time_limit"].fillna(math.inf)
    par2 = mean_and_interval(runs["seconds"].where(solved, 2 * limit))
    logs = (runs["seconds"].where(solved, limit) / shift).transform("log1p")
    geometric = shift * np.expm1(mean_and_interval(logs))
    names = ("par2", "par2_low", "par2_high", "sgm", "sgm_low", "sgm_high")
    scores = dict(zip(names, [*par2, *geometric], strict=True))
    covered = {"shared": runs["puzzle_id"].nunique(), "shared_largest_n": runs["n"].max()}
    return covered | scores | {"shift": shift}
