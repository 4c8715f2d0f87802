"""Figures as files: a panel for each setting over one legend, at the size they will be shown."""

from __future__ import annotations

import importlib
import io
import math
import multiprocessing
import operator
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lightsbench.record.frames import by_setting, describe
from lightsbench.report.plots.panel import as_label
from lightsbench.report.plots.styles import GREY, with_looks
from lightslab.formats.source import collector_paused
from lightslab.runtime.task import available_cores

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

Drawn = TypeVar("Drawn")


@dataclass(frozen=True)
class SheetSize:
    """Lengths are in inches. More rows than `most_rows` go on in another file."""

    widths: tuple[float, ...]  # with one panel across, and with two
    panel_height: float
    most_rows: int
    dots_an_inch: int
    title_length: int
    settings: dict[Any, Any] = field(default_factory=dict)  # Matplotlib's


_BOTH = ("png", "pdf")
# The grid shows where a number belongs, and each tick mark would be drawn by itself. Hinting is
# done anew for each letter, and only the PNG would have it.
_QUICK_TO_DRAW: dict[Any, Any] = {
    "xtick.bottom": False,
    "ytick.left": False,
    "text.hinting": "none",
}
# "small" type, the least that is used, is 7 points.
_PRINT = {"font.size": 8.4, "xtick.labelsize": "small", "ytick.labelsize": "small"}
LAYOUTS = {
    None: SheetSize((6.4, 11.2), 4.2, most_rows=12, dots_an_inch=130, title_length=56),
    "column": SheetSize(
        (3.3,), 2.3, most_rows=3, dots_an_inch=300, title_length=44, settings=_PRINT
    ),
    "page": SheetSize(
        (6.5, 6.5), 2.5, most_rows=3, dots_an_inch=200, title_length=44, settings=_PRINT
    ),
}


def save_panels(
    runs: pd.DataFrame,
    draw: Callable[..., object],
    stem: Path,
    width: str | None = None,
    across: str | None = None,
    suffixes: Collection[str] = _BOTH,
) -> list[bytes]:
    """Draw each setting with a plot function, into `stem`, then `stem-2`…, and return the PNGs.

    The column `across` is on the plot's x axis, so its values share a panel.
    """
    from matplotlib import rc_context

    layout = LAYOUTS[width]
    titled = [
        (describe(setting, runs), group)
        for setting, group in by_setting(with_looks(runs), across=across)
    ]
    at_once = layout.most_rows * len(layout.widths)
    pngs = []
    for sheet, start in enumerate(range(0, len(titled), at_once), 1):
        path = stem if sheet == 1 else stem.with_name(f"{stem.name}-{sheet}")
        # A figure is many small objects, and looking them over took a tenth of the time.
        with rc_context(_QUICK_TO_DRAW | layout.settings), collector_paused():
            figure = sheet_of(titled[start : start + at_once], draw, layout)
            pngs.append(save(figure, path, layout.dots_an_inch, suffixes))
    return pngs


def save(
    figure: Figure, stem: Path, dots_an_inch: int = 130, suffixes: Collection[str] = _BOTH
) -> bytes:
    """Write `stem.png` and `stem.pdf`, the same bytes for the same runs, and return the PNG.

    It is empty unless `suffixes` has "png" or, for a page that will embed it, "html".
    """
    from matplotlib import rc_context
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    png = b""
    # Publishers refuse Matplotlib's usual Type 3 fonts.
    with rc_context({"pdf.fonttype": 42}), _missing_glyphs_allowed():
        if "png" in suffixes or "html" in suffixes:
            figure.set_dpi(dots_an_inch)
            canvas: Any = FigureCanvasAgg(figure)
            canvas.draw()
            png = _small_png(np.asarray(canvas.buffer_rgba()))
        if "pdf" in suffixes:
            figure.savefig(f"{stem}.pdf", dpi=dots_an_inch, metadata={"CreationDate": None})
    if "png" in suffixes:
        Path(f"{stem}.png").write_bytes(png)
    return png


@contextmanager
def drawn_side_by_side(drawings: Sequence[Callable[[], Drawn]]) -> Iterator[Iterable[Drawn]]:
    """Their results in order, from a process for each core. The block may do other work first.

    A fork keeps the imports and the user's Matplotlib settings. It is safe only on Linux, and
    with no other thread; elsewhere, as in a notebook, the figures are drawn one by one.
    """
    processes = min(len(drawings), available_cores())
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if processes < 2 or not can_fork or multiprocessing.current_process().daemon:
        yield map(operator.call, drawings)
        return
    importlib.import_module("matplotlib.backends.backend_pdf")  # once, and not in each process
    ignore_ctrl_c = signal.signal, (signal.SIGINT, signal.SIG_IGN)  # leaving the block ends them
    with multiprocessing.get_context("fork").Pool(processes, *ignore_ctrl_c) as pool:
        yield pool.imap(operator.call, drawings)


def add_legend_below(figure: Figure) -> float:
    """One legend for all panels, in as many columns as fit. The figure grows by its height."""
    from matplotlib import rcParams
    from matplotlib.lines import Line2D

    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if not entries:
        return 0
    # The backends first, whichever panel brought them, and then the marks that all of them use.
    is_mark = {
        label: isinstance(key, Line2D) and key.get_color() == GREY for label, key in entries.items()
    }
    labels = sorted(entries, key=is_mark.__getitem__)
    handles = [entries[label] for label in labels]
    style: dict[str, Any] = {"fontsize": "small", "frameon": False, "columnspacing": 1.2}
    # Making a legend is slow, so begin with as many columns as entries of average length allow.
    ems_an_entry = 3.5 + 0.45 * sum(map(len, labels)) / len(labels)
    most_columns = int(72 * figure.get_figwidth() / (ems_an_entry * 0.83 * rcParams["font.size"]))
    for columns in range(min(len(labels), max(1, most_columns), 6), 0, -1):
        legend = figure.legend(handles, labels, loc="outside lower center", ncols=columns, **style)
        with _missing_glyphs_allowed():
            extent = legend.get_window_extent()
        if columns == 1 or extent.width <= figure.bbox.width:
            break
        legend.remove()
    inches = float(extent.y1 / figure.dpi)
    figure.set_figheight(figure.get_figheight() + inches)
    return inches


def sheet_of(
    titled: list[tuple[str, pd.DataFrame]], draw: Callable[..., object], layout: SheetSize
) -> Figure:
    from matplotlib.figure import Figure

    across = min(len(titled), len(layout.widths))
    down = math.ceil(len(titled) / across)
    size = layout.widths[across - 1], down * layout.panel_height
    figure = Figure(size, layout.dots_an_inch)
    for place, (title, runs) in enumerate(titled, 1):
        ax = figure.add_subplot(down, across, place)
        draw(runs, ax, legend=False)
        ax.set_title(as_label(title, layout.title_length), fontsize="medium")
    _arrange(figure, across, down, legend_inches=add_legend_below(figure))
    return figure


def _arrange(figure: Figure, across: int, down: int, legend_inches: float) -> None:
    """Place panels and their labels by counting lines and digits.

    Matplotlib would measure every text several times for each file, which is most of its work.
    """
    from matplotlib import rcParams

    em, panels = rcParams["font.size"] / 72, figure.axes

    def height_of(texts: Iterable[str]) -> float:
        return float(max(text.count("\n") + 1 for text in texts) * 1.25 * em)

    y_ticks = (text for ax in panels for text in _shown_ticks(ax.yaxis))
    beside = (1.1 + 0.64 * max(map(len, y_ticks), default=0)) * em
    has_top_scale = any(ax.child_axes for ax in panels)
    below, above = 1.9 * em, (3.2 if has_top_scale else 0.6) * em
    left = beside + height_of(ax.get_ylabel() for ax in panels) + 0.3 * em
    bottom = below + height_of(ax.get_xlabel() for ax in panels) + 0.5 * em
    top, right = above + height_of(ax.get_title() for ax in panels) + 0.2 * em, 1.4 * em

    width, height = figure.get_size_inches()
    cell_width, cell_height = width / across, (height - legend_inches) / down
    panel_width, panel_height = cell_width - left - right, cell_height - top - bottom
    for place, ax in enumerate(panels):
        row, column = divmod(place, across)
        x, y = column * cell_width + left, height - (row + 1) * cell_height + bottom
        ax.set_position((x / width, y / height, panel_width / width, panel_height / height))
        ax.xaxis.set_label_coords(0.5, -below / panel_height)
        ax.yaxis.set_label_coords(-beside / panel_width, 0.5)
        ax.set_title(ax.get_title(), fontsize="medium", y=1, pad=72 * above)


def _shown_ticks(axis: Axis) -> list[str]:
    low, high = axis.get_view_interval()
    places = [place for place in axis.get_majorticklocs() if low <= place <= high]
    return axis.get_major_formatter().format_ticks(places)


@contextmanager
def _missing_glyphs_allowed() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a box stands in for it
        yield


def _small_png(rgba: NDArray[np.uint8]) -> bytes:
    """A third of the size. The 256 commonest colours stay exact, which Pillow's would not."""
    from PIL import Image

    pixels = rgba.view("<u4").ravel()
    # Most pixels repeat the one before, so look up only the first of each stretch.
    starts = np.flatnonzero(np.r_[True, pixels[1:] != pixels[:-1]])
    lengths = np.diff(starts, append=len(pixels))
    places, colours = pd.factorize(pixels[starts])
    channels = colours.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
    palette = channels[np.argsort(-np.bincount(places, lengths), kind="stable")[:256]]
    nearest = ((palette**2).sum(axis=1) - 2 * channels @ palette.T).argmin(axis=1).astype(np.uint8)
    image = Image.fromarray(np.repeat(nearest[places], lengths).reshape(rgba.shape[:2]))
    image.putpalette(palette.astype(np.uint8).tobytes())
    image.save(png := io.BytesIO(), "png")
    return png.getvalue()
