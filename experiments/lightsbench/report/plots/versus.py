"""Plots that set backends against each other, on the instances that all of them were given."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lightsbench.record.frames import TRIAL, named_backend
from lightsbench.report.plots.axes import (
    DOTTED,
    THIN,
    axes_or_new,
    finish_axes,
    grey_marker,
    remark,
)
from lightsbench.report.plots.styles import (
    Series,
    all_series,
    series_by_setting,
    shown_labels,
    with_looks,
)
from lightsbench.report.statistics.summaries import (
    SHORTEST,
    VIRTUAL_BEST,
    is_solved,
    ranking,
    shared,
    solved_seconds,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MANY_POINTS = 2000  # more are drawn as pixels, to keep a PDF small
_MARKERS_A_LINE = 8
_VIRTUAL_BEST_LINE = {"color": "#bbbbbb", "linewidth": 4}


def plot_cactus(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    legend: bool = True,
    colour: str | None = None,
    marker: str | None = None,
) -> Axes:
    """Each backend's solved instances in order of time, and the virtual best."""
    ax, drawn, totals, keys = axes_or_new(ax), [], [], {}
    ax.set_yscale("log")
    for setting in series_by_setting(with_looks(runs, colour, marker)):
        times = _shared_times(setting)
        totals.append(len(times))
        if len(setting) > 1:
            keys[VIRTUAL_BEST] = _VIRTUAL_BEST_LINE
            _ascend(ax, times.min(axis=1), _VIRTUAL_BEST_LINE)
        for each in setting:
            _ascend(ax, times[each.backend], each.look.line)
        drawn += setting
    _fill_if_empty(ax)
    ax.set_xlim(0, max(totals) * 1.02 + 0.5)
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    xlabel = f"solved, of {_shared_words(totals)}"
    return finish_axes(ax, drawn, xlabel, "seconds for each", legend, keys)


def plot_profile(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    legend: bool = True,
    colour: str | None = None,
    marker: str | None = None,
) -> Axes:
    """Dolan and Moré's performance profile: the share solved within a factor of the fastest."""
    ax, curves, totals = axes_or_new(ax), [], []
    for setting in series_by_setting(with_looks(runs, colour, marker)):
        times = _shared_times(setting)
        totals.append(len(times))
        slowdowns = times.div(times.min(axis=1), axis=0)
        curves += [(each, _finite(slowdowns[each.backend]), len(times)) for each in setting]
    end = 2 * max((ratios[-1] for _, ratios, _ in curves if len(ratios)), default=1)
    for each, ratios, total in curves:
        if total:
            factors = np.unique([1, *ratios, end])
            share = np.searchsorted(ratios, factors, side="right") / total
            ax.step(factors, share, where="post", markevery=_every(factors), **each.look.line)
    ax.set(xscale="log", xlim=(1 / end**0.03, end**1.03), ylim=(-0.03, 1.03))
    xlabel, ylabel = "within this factor of the fastest", f"share of {_shared_words(totals)}"
    return finish_axes(ax, [each for each, _, _ in curves], xlabel, ylabel, legend)


def plot_scatter(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    x: str | None = None,
    y: str | None = None,
    *,
    legend: bool = True,
    colour: str | None = None,
    marker: str | None = None,
) -> Axes:
    """A point for each instance of a pair: the time of backend `y` against that of `x`.

    By default `x` is the backend that solved most, and `y` is each of the others. Hollow markers
    on a dotted line are instances that one of the two, or both, did not solve.
    """
    ax = axes_or_new(ax)
    x = ranking(runs)[0] if x is None else named_backend(runs, x)
    y = None if y is None else named_backend(runs, y)
    longest = runs["time_limit"].fillna(runs["seconds"]).max()
    unsolved = 2 * longest if longest > 0 else 1.0
    drawn, labels = [], shown_labels(runs)
    for setting in series_by_setting(with_looks(runs, colour, marker)):
        others = [each for each in setting if each.backend != x and y in (None, each.backend)]
        for base in (each for each in setting if each.backend == x):
            for each in others:
                times = _shared_times([base, each])
                both = times.lt(math.inf).all(axis=1)
                for filled, part in ((True, times[both]), (False, times[~both])):
                    _dots(ax, part.replace(math.inf, unsolved), each.look.points(filled=filled))
                drawn.append(each)
    if not drawn:
        remark(ax, "no second backend to compare")
    for line in (ax.axhline, ax.axvline):
        line(unsolved, **DOTTED)
    _square(ax, runs["seconds"][is_solved(runs)], unsolved)
    xlabel, ylabel = f"seconds, {labels[x]}", f"seconds, {labels[y] if y else 'each other backend'}"
    keys = {"equal times": THIN, "unsolved": grey_marker("o") | DOTTED}
    return finish_axes(ax, drawn, xlabel, ylabel, legend, keys)


def plot_phases(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    legend: bool = True,
    colour: str | None = None,
    marker: str | None = None,
) -> Axes:
    """A point for each run: the time to solve against the time to build the model."""
    ax, series = axes_or_new(ax), all_series(with_looks(runs, colour, marker))
    phases = ["build_seconds", "solve_seconds"]
    for each in series:
        solved, times = is_solved(each.runs), each.runs[phases].clip(lower=SHORTEST)
        _dots(ax, times[solved], each.look.points())
        _dots(ax, times[~solved], each.look.points(filled=False))
    _square(ax, runs[phases].min(axis=1), runs[phases].max(axis=1).max())
    keys = {"equal times": THIN} | ({} if is_solved(runs).all() else {"unsolved": grey_marker("o")})
    return finish_axes(ax, series, "seconds to build", "seconds to solve", legend, keys)


def _shared_times(series: list[Series]) -> pd.DataFrame:
    """Instances down and backends across; infinite where unsolved."""
    needed = [*TRIAL, "backend", "seconds", "verdict"]
    common = shared(pd.concat([each.runs[needed] for each in series]))
    times = solved_seconds(common).groupby([common["puzzle_id"], common["backend"]]).median()
    names = [each.backend for each in series]
    return times.unstack().reindex(columns=names).clip(lower=SHORTEST)


def _shared_words(totals: list[int]) -> str:
    return f"the {' or '.join(f'{total:,}' for total in dict.fromkeys(totals))} shared instances"


def _finite(values: pd.Series[float]) -> np.ndarray[Any, Any]:
    return np.sort(values[np.isfinite(values)].to_numpy())


def _every(points: np.ndarray[Any, Any]) -> slice:
    """A few markers along a line, the last point among them."""
    return slice(None, None, -max(1, len(points) // _MARKERS_A_LINE))


def _ascend(ax: Axes, times: pd.Series[float], look: dict[str, Any]) -> None:
    solved = _finite(times)
    ax.plot(np.arange(1, len(solved) + 1), solved, markevery=_every(solved), **look)


def _fill_if_empty(ax: Axes) -> None:
    if not any(np.size(line.get_ydata()) for line in ax.lines):
        ax.set_ylim(0.1, 10)
        remark(ax, "no shared instance was solved")


def _dots(ax: Axes, points: pd.DataFrame, look: dict[str, Any]) -> None:
    ax.plot(*points.to_numpy().T, alpha=0.7, rasterized=len(points) > _MANY_POINTS, **look)


def _square(ax: Axes, times: pd.Series[float], longest: float) -> None:
    """The same log scale on both axes, and the diagonal where they are equal."""
    high = 2 * longest if longest > SHORTEST else 1.0
    low = min(high / 20, max(SHORTEST, times.min() if times.notna().any() else high) / 2)
    ax.set(xlim=(low, high), ylim=(low, high), xscale="log", yscale="log")
    ax.plot([low, high], [low, high], zorder=1, **THIN)
