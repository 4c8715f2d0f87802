"""Bootstrap intervals that resample what a study drew at random, and nothing else."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lightsbench.plan.instances import GIVEN

RESAMPLES = 1000
_DRAWS_AT_ONCE = 1 << 20


def strata_of(runs: pd.DataFrame) -> pd.Series[str]:
    """A study fixes its boards, and draws the puzzles of each. The user's puzzles are one set."""
    return runs["board_id"].mask(runs["kind"] == GIVEN, GIVEN)


def by_stratum(
    values: pd.Series[float], strata: pd.Series[str] | pd.Index[str]
) -> list[NDArray[Any]]:
    return [alike.to_numpy() for _, alike in values.groupby(strata)]


def bootstrap(strata: Sequence[NDArray[Any]], statistic: Callable[..., Any]) -> tuple[float, float]:
    """The 95% percentile interval of a statistic of all the values, the same on every call.

    Each resample takes as many values from each stratum as it has, so a lone value never varies.
    """
    from scipy import stats

    varying = [np.sort(values) for values in strata if len(values) > 1]
    lone = np.array([values[0] for values in strata if len(values) == 1])
    if not varying:
        return math.nan, math.nan

    def of_all(*samples: NDArray[Any], axis: int) -> Any:
        fixed = np.broadcast_to(lone, (*samples[0].shape[:-1], len(lone)))
        return statistic(np.concatenate([*samples, fixed], axis), axis=axis)

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        resampled = stats.bootstrap(
            varying,
            of_all,
            n_resamples=RESAMPLES,
            batch=max(1, _DRAWS_AT_ONCE // sum(map(len, strata))),
            method="percentile",
            rng=np.random.default_rng(0),
        )
    # SciPy's own interval interpolates, which gives no number beside an infinite time.
    ranked, tail = np.sort(resampled.bootstrap_distribution), RESAMPLES // 40
    return float(ranked[tail - 1]), float(ranked[-tail])
