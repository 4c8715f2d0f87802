"""What every plot needs around its data: titles, ticks, and a legend that explains each mark."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lightsbench.report.plots.styles import GREY, Series
from lightsbench.report.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Style = dict[str, Any]  # keywords of `Axes.plot`
Keys = Mapping[str, Style]  # what a mark means, and how it is drawn

DOTTED: Style = {"color": GREY, "linestyle": ":", "linewidth": 1}
THIN: Style = {"color": GREY, "linestyle": "-", "linewidth": 0.7}
BAND: Style = {
    "color": GREY,
    "linestyle": "-",
    "linewidth": 6,
    "alpha": 0.25,
    "solid_capstyle": "butt",
}
NO_PUZZLE_HAS_AN_ANSWER = "every puzzle is infeasible or unsolvable"
_NARROW_INCHES = 4.5  # a legend would hide the data of a narrower figure
_ENTRIES_INSIDE = 5
_NO_BREAK = "\N{NO-BREAK SPACE}"


def grey_marker(marker: str) -> Style:
    return {"color": GREY, "marker": marker, "markerfacecolor": "none", "linestyle": "none"}


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def finish_axes(
    ax: Axes,
    series: Sequence[Series],
    xlabel: str,
    ylabel: str,
    legend: bool,
    keys: Keys | None = None,
) -> Axes:
    """Label the axes. The legend lists every backend, even one with nothing to draw, and `keys`."""
    for meaning, style in {**_backend_keys(series), **(keys or {})}.items():
        ax.plot([], [], label=as_label(meaning), **style)
    _fit_marks_to_type(ax)
    ax.set(xlabel=as_label(xlabel), ylabel=as_label(ylabel))
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            _log_ticks(axis)
        if axis.get_scale() in ("log", "symlog"):  # 0.01 reads better than a power of ten
            axis.set_major_formatter(lambda at, _: f"{at:,.0f}" if at >= 10 else f"{at:g}")
    ax.grid(color="#e8e8e8", linewidth=0.6)
    ax.set_axisbelow(True)
    if legend and ax.get_legend_handles_labels()[1]:
        ax.legend(fontsize="small", **_legend_place(ax, len(series)))
    return ax


def has_top_scale(ax: Axes) -> bool:
    return bool(ax.child_axes)


def remark(ax: Axes, text: str) -> None:
    """Say why a plot is empty."""
    ax.text(0.5, 0.5, text, transform=ax.transAxes, ha="center", color=GREY)
    ax.tick_params(labelleft=False, labelbottom=False)  # they would mean nothing


def as_label(text: str, width: int = 48) -> str:
    """Matplotlib takes `$` for mathematics, and leaves a label with `_` first out of a legend."""
    units_attached = re.sub(r"(?<=\d) ", _NO_BREAK, printable(text))
    wrapped = textwrap.fill(units_attached, width, break_on_hyphens=False).replace(_NO_BREAK, " ")
    escaped = wrapped.replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def _backend_keys(series: Sequence[Series]) -> Keys:
    """An entry for each backend or, in a sweep, for each colour and then for each marker."""
    colours, markers = {}, {}
    for look in (each.look for each in series):
        if look.factors is None:
            colours[look.label] = look.line
        else:
            colours[look.factors[0]] = {"color": look.colour, "linewidth": 3}
            markers[look.factors[1]] = look.line | {"color": GREY}
    return colours | markers


def _fit_marks_to_type(ax: Axes) -> None:
    """Marks of the default size shrink with the type, so that a small figure is not all marks."""
    from matplotlib import rcParams

    for line in ax.lines:
        if line.get_markersize() == rcParams["lines.markersize"]:
            line.set_markersize(0.45 * rcParams["font.size"])
        if line.get_linewidth() == rcParams["lines.linewidth"]:
            line.set_linewidth(0.13 * rcParams["font.size"])


def _legend_place(ax: Axes, backends: int) -> dict[str, Any]:
    from matplotlib.transforms import ScaledTranslation

    figure = ax.figure
    if figure.bbox.width / figure.dpi < _NARROW_INCHES:
        under_the_axis = ax.transAxes + ScaledTranslation(0, -0.4, figure.dpi_scale_trans)
        anchor = {"bbox_to_anchor": (0.5, 0), "bbox_transform": under_the_axis}
        return {"loc": "upper center", "frameon": False} | anchor
    return {"loc": "upper left", "bbox_to_anchor": (1.01, 1)} if backends > _ENTRIES_INSIDE else {}


def _log_ticks(axis: Axis) -> None:
    from matplotlib import ticker

    low, high = axis.get_view_interval()
    steps = range(1, 10) if high < 3 * low else (1, 2, 5) if high < 60 * low else (1,)
    axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=8))
    axis.set_minor_locator(ticker.NullLocator())
