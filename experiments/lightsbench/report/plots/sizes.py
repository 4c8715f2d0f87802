"""Plots against n, or another column. Each draws on the caller's `Axes`, and returns it.

In all plots, `colour` and `marker` name the columns that these follow, such as "option_presolve".
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lightsbench.record.cross_checks import has_no_answer
from lightsbench.record.frames import setting_columns
from lightsbench.report.columns import along, axis_title, check_numeric, is_measured
from lightsbench.report.plots.panel import (
    DOTTED,
    NO_PUZZLE_HAS_AN_ANSWER,
    Panel,
    Style,
    grey_marker,
)
from lightsbench.report.plots.styles import GREY, MANY_BACKENDS, Series
from lightsbench.report.statistics.intervals import FEWEST_INSTANCES, median_interval
from lightsbench.report.statistics.summaries import is_solved, solved_seconds
from lightsbench.report.text import span
from lightsbench.run.verdicts import SKIPPED, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LOG_SPAN = 12  # values that differ by more than this factor go on a log axis
_INTERVAL = "95% interval"
_BRIDGE: Style = {"linestyle": "-", "linewidth": 1, "alpha": 0.3, "marker": "o", "markersize": 9}
_BAND: Style = {"color": GREY, "linewidth": 6, "alpha": 0.25, "solid_capstyle": "butt"}
_NO_ANSWER: Style = {"color": GREY, "linestyle": "-.", "linewidth": 0.8}
_FAILURE_MARKERS = {"other failure": "x", "skipped": "_"}


def plot_runtime(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    legend: bool = True,
    x: str = "n",
    colour: str | None = None,
    marker: str | None = None,
) -> Axes:
    """Median time against `x`, in the band of its 95% interval.

    Above the dotted limit, a hollow marker shows a size with a time-out, a cross another failure,
    and a dash a skipped size. A faint line leads up there where the median itself is unsolved.
    The nullity stands along the top wherever it is not 0.
    """
    if is_measured(x):
        return plot_measure(runs, ax, y="seconds", legend=legend, x=x, colour=colour, marker=marker)
    panel = Panel(along(runs, x), ax, colour, marker, across=x)
    runs, ax = panel.runs, panel.ax
    ax.set_yscale("log")
    ceiling, failing = _ceiling(runs), []
    for each in panel.series:
        median, low, high = _medians(each, solved_seconds(each.runs), x)
        median = median.replace(math.inf, math.nan)
        ax.plot(median.index, median, **each.look.line)
        limits = each.runs["time_limit"].fillna(ceiling).groupby(each.runs[x]).max()
        _band(panel, _INTERVAL, each, median, low, high.clip(upper=limits))
        if not is_solved(each.runs).all():
            failing.append((each, median))
    floor = runs["seconds"][is_solved(runs) & (runs["seconds"] > 0)].min()
    floor = (ceiling / 100 if math.isnan(floor) else floor) / 1.6
    if failing:
        # Each backend gets a lane of its own above the limit, so that no marker hides another.
        lane = (ceiling / floor) ** min(0.05, 0.45 / len(failing))
        for place, (each, median) in enumerate(failing, 1):
            _mark_failures(panel, each, x, median, ceiling * lane**place)
        panel.reference("time limit", ax.axhline, runs["time_limit"].dropna().unique(), DOTTED)
        ax.set_ylim(floor, ceiling * lane ** (len(failing) + 1))
    _x_axis(ax, runs, x)
    for name, failed in _failures(runs).items():
        if failed.any():
            panel.keys[name] = grey_marker(_FAILURE_MARKERS.get(name, "o"))
    panel.finish(axis_title(x), axis_title("seconds"), legend)
    if failing:  # height above the limit is not a time
        ax.set_yticks([tick for tick in ax.get_yticks() if floor <= tick <= ceiling])
    return ax


def plot_measure(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    y: str = "stat_conflicts",
    x: str = "n",
    legend: bool = True,
    colour: str | None = None,
    marker: str | None = None,
) -> Axes:
    """The median of any numeric column `y` against `x`, or each run if `x` is measured too.

    An unsolved run counts with what it had reached when it stopped, and makes its marker hollow.
    """
    check_numeric(runs, y)
    panel = Panel(along(runs, x), ax, colour, marker, across=x)
    runs, ax = panel.runs, panel.ax
    _x_axis(ax, runs, x)
    if runs[y].isna().all():
        panel.remark(f"no run gives its {axis_title(y)}")
        return panel.finish(axis_title(x), axis_title(y), legend)
    panel.series = [each for each in panel.series if each.runs[y].notna().any()]
    for each in panel.series:
        own = each.runs.set_index(x, drop=False)
        values, complete = own[y], is_solved(own) & own[y].notna()
        if not is_measured(x):
            values, low, high = _medians(each, each.runs[y], x)
            complete = complete.groupby(level=0).all()
            ax.plot(values.index, values, color=each.look.colour, linestyle=each.look.dashes)
            _band(panel, _INTERVAL, each, values, low, high)
        ax.plot(values.index[complete], values[complete], **each.look.points())
        panel.hollow("stopped unsolved", each, values[~complete])
    if not is_measured(x):
        _mark_gaps(panel, "not reported", x, y)
    if _spans_decades(runs[y]):
        _log_y(ax, runs[y])
    return panel.finish(axis_title(x), axis_title(y), legend)


def plot_solution_size(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    excess: bool = False,
    legend: bool = True,
    x: str = "n",
    colour: str | None = None,
    marker: str | None = None,
) -> Axes:
    """Mean presses against `x` beside the known minimum or, with `excess`, presses above it.

    Where buttons have costs, it shows the cost of the presses.
    """
    runs, column = along(runs, x), "excess" if excess else "cost"
    runs = runs.assign(
        _answerable=~has_no_answer(runs), _size=runs[column].where(runs["verdict"] != Verdict.WRONG)
    )
    panel = Panel(runs, ax, colour, marker, across=x)
    ax, answerable = panel.ax, runs["_answerable"].groupby(runs[x]).any()
    panel.series = [
        replace(each, runs=each.runs[each.runs["_answerable"]]) for each in panel.series
    ]
    for each in panel.series:
        by_place = each.runs.groupby(x)
        costs = by_place["_size"]
        mean, complete = costs.mean(), costs.count() == costs.size()
        ax.plot(mean.index, mean.where(complete), **each.look.line)
        panel.hollow("some instances only", each, mean[~complete])
        shown = mean.where(complete & (by_place["puzzle_id"].nunique() >= FEWEST_INSTANCES))
        _band(panel, "range of the answers", each, shown, costs.min(), costs.max())
    setting = setting_columns(across=x)
    puzzles = runs[runs["_answerable"]].drop_duplicates([*setting, x, "puzzle_id"])
    if not excess and puzzles["minimum"].notna().any():
        panel.keys["mean minimum"] = grey_marker("_") | {"markersize": 10}
        for _, alike in puzzles.groupby(setting, dropna=False):
            minima = alike.groupby(x)["minimum"].agg(lambda each: each.mean(skipna=False))
            ax.plot(minima.index, minima, zorder=3, **panel.keys["mean minimum"])
    _x_axis(ax, runs, x)
    if runs[column].isna().all():
        panel.remark("no solution to show" if answerable.any() else NO_PUZZLE_HAS_AN_ANSWER)
    else:
        gap = "no answer, or no known minimum" if excess else "no answer found"
        _mark_gaps(panel, gap, x, "_size")
        infeasible = answerable.index[~answerable]
        panel.reference("every puzzle infeasible", ax.axvline, infeasible, _NO_ANSWER)
    if ax.get_xscale() == "log" and runs[column].max() > 0:
        _log_y(ax, runs[column])
    unit = "presses" if runs["cost"].equals(runs["count"]) else "cost"
    return panel.finish(axis_title(x), f"{unit} above the minimum" if excess else unit, legend)


def _medians(series: Series, values: pd.Series[float], x: str) -> list[pd.Series[float]]:
    """Along `x`: the median over instances of these values of its runs, and its interval's ends."""
    own = series.runs
    instances = values.groupby([own[x], own["puzzle_id"]]).median().groupby(level=0)
    ends = pd.DataFrame({place: median_interval(each.dropna()) for place, each in instances})
    return [instances.median(), ends.iloc[0], ends.iloc[1]]


def _band(panel: Panel, meaning: str, series: Series, line: pd.Series[float], *edges: Any) -> None:
    """Shade between the edges wherever the line is drawn."""
    low, high = (edge.where(line.notna()) for edge in edges)
    joined = low.notna() & (low.shift().notna() | low.shift(-1).notna())
    if len(panel.series) < MANY_BACKENDS and (joined & (low < high)).any():
        panel.ax.fill_between(line.index, low, high, color=series.look.colour, alpha=0.15, lw=0)
        panel.keys[meaning] = _BAND


def _spans_decades(values: pd.Series[float]) -> bool:
    return bool(values.min() >= 0 and values.max() > _LOG_SPAN * values[values > 0].min())


def _log_y(ax: Axes, values: pd.Series[float]) -> None:
    """Where there are zeros, the axis is linear up to the least value above them."""
    if values.min() > 0:
        ax.set_yscale("log")
        return
    linear_to = 10 ** math.floor(math.log10(values[values > 0].min()))
    ax.set_yscale("symlog", linthresh=linear_to, linscale=0.5)
    ax.set_ylim(-linear_to / 4, values.max() * 1.6)


def _ceiling(runs: pd.DataFrame) -> float:
    """Where unsolved runs are drawn: at the limit or, with none, at the longest time."""
    highest = runs["time_limit"].fillna(runs["seconds"]).max()
    return float(highest) if highest > 0 else 1.0


def _failures(runs: pd.DataFrame) -> dict[str, pd.Series[bool]]:
    timed_out, skipped = runs["limit"] == "time", runs["limit"] == SKIPPED
    other = ~(is_solved(runs) | timed_out | skipped)
    return {"time-out": timed_out, "other failure": other, "skipped": skipped}


def _mark_failures(
    panel: Panel, series: Series, x: str, median: pd.Series[float], height: float
) -> None:
    for name, failed in _failures(series.runs).items():
        places = series.runs[x][failed].unique()
        style = series.look.points(filled=False)
        style["marker"] = _FAILURE_MARKERS.get(name, series.look.marker)
        panel.ax.plot(places, np.full(len(places), height), **style)
    if median.isna().any():  # carry the line on through this lane, so that it does not break off
        style = _BRIDGE | {"color": series.look.colour, "markevery": list(median.isna())}
        panel.ax.plot(median.index, median.fillna(height), zorder=1, **style)
        panel.keys["median unsolved"] = _BRIDGE | {"color": GREY}


def _mark_gaps(panel: Panel, meaning: str, x: str, y: str) -> None:
    """Mark along the top, in a lane for each line, where it has no value."""
    counts = ((each, each.runs[y].groupby(each.runs[x]).count()) for each in panel.series)
    gaps = [(each, count.index[count == 0]) for each, count in counts if (count == 0).any()]
    for lane, (each, places) in enumerate(gaps):
        heights = np.full(len(places), 0.97 - lane * min(0.045, 0.2 / len(gaps)))
        panel.keys[meaning] = grey_marker("x")
        style: Style = grey_marker("x") | {"color": each.look.colour}
        panel.ax.plot(places, heights, transform=panel.ax.get_xaxis_transform(), **style)


def _x_axis(ax: Axes, runs: pd.DataFrame, x: str) -> None:
    from matplotlib import ticker

    low, high = runs[x].min(), runs[x].max()
    if low > 0 and _spans_decades(runs[x]):
        ax.set_xscale("log")
        ax.set_xlim(low / 1.2, high * 1.2)
    elif is_measured(x) and _spans_decades(runs[x]):
        ax.set_xscale("symlog")
    elif x == "n" or (runs[x] % 1 == 0).all():
        margin = max(0.5, (high - low) / 25)
        ax.set_xlim(low - margin, high + margin)
        ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True, min_n_ticks=1))
    else:
        margin = (high - low or abs(high)) / 25
        ax.set_xlim(low - margin, high + margin)
    if x == "n" and runs["nullity"].max() > 0:
        _nullities_on_top(ax, runs)


def _nullities_on_top(ax: Axes, runs: pd.DataFrame) -> None:
    """Where labels would collide, the larger nullity keeps its own, and the other only a tick."""
    nullities = runs.groupby("n")["nullity"].agg(["min", "max"])
    nullities = nullities[nullities["max"] > 0].sort_values("max", ascending=False)
    place = math.log if ax.get_xscale() == "log" else float
    left, right = map(place, ax.get_xlim())
    digits_across = 18 * ax.bbox.width / ax.figure.dpi
    digit = (right - left) / digits_across
    labels: dict[float, str] = {}
    for n, least, most in nullities.itertuples():
        text = span(least, most)
        collides = any(
            abs(place(n) - place(other_n)) < digit * (len(text) + len(other) + 1) / 2
            for other_n, other in labels.items()
            if other
        )
        labels[n] = "" if collides else text
    top = ax.secondary_xaxis("top")
    top.set_xticks(list(labels), list(labels.values()), fontsize="small", color=GREY)
    top.set_xticks([], minor=True)
    top.set_xlabel("nullity, if not 0", fontsize="small", color=GREY)
