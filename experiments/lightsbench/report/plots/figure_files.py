"""Figures as files: a panel for each setting over one legend, at the size they will be shown."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lightsbench.record.frames import by_setting, describe
from lightsbench.report.plots.axes import as_label
from lightsbench.report.plots.styles import GREY, with_looks

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL import Image


@dataclass(frozen=True)
class Layout:
    """Lengths are in inches. More rows than `most_rows` go on in another file."""

    widths: tuple[float, ...]  # with one panel across, and with two
    panel_height: float
    most_rows: int
    dots_an_inch: int
    title_length: int
    settings: dict[Any, Any] = field(default_factory=dict)  # Matplotlib's


# "small" type, the least that is used, is 7 points.
_PRINT = {"font.size": 8.4, "xtick.labelsize": "small", "ytick.labelsize": "small"}
LAYOUTS = {
    None: Layout((6.4, 11.2), 4.2, most_rows=12, dots_an_inch=130, title_length=56),
    "column": Layout((3.3,), 2.3, most_rows=3, dots_an_inch=300, title_length=44, settings=_PRINT),
    "page": Layout(
        (6.5, 6.5), 2.5, most_rows=3, dots_an_inch=200, title_length=44, settings=_PRINT
    ),
}


def save_panels(
    runs: pd.DataFrame,
    draw: Callable[..., object],
    stem: Path,
    width: str | None = None,
    across: str | None = None,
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
    with rc_context(layout.settings):
        for sheet, start in enumerate(range(0, len(titled), at_once), 1):
            figure = _panels(titled[start : start + at_once], draw, layout)
            path = stem if sheet == 1 else stem.with_name(f"{stem.name}-{sheet}")
            pngs.append(save(figure, path, layout.dots_an_inch))
    return pngs


def save(figure: Figure, stem: Path, dots_an_inch: int = 130) -> bytes:
    """Write `stem.png` and `stem.pdf`, the same bytes for the same runs, and return the PNG."""
    from matplotlib import rc_context
    from PIL import Image

    drawn, png = io.BytesIO(), io.BytesIO()
    # Publishers refuse Matplotlib's usual Type 3 fonts.
    with rc_context({"pdf.fonttype": 42}), _missing_glyphs_allowed():
        figure.savefig(drawn, format="png", dpi=dots_an_inch, pil_kwargs={"compress_level": 0})
        figure.set_layout_engine("none")  # the layout is settled, and is most of the work
        figure.savefig(f"{stem}.pdf", dpi=dots_an_inch, metadata={"CreationDate": None})
    _with_palette(Image.open(drawn)).save(png, "png")
    Path(f"{stem}.png").write_bytes(png.getvalue())
    return png.getvalue()


def add_legend_below(figure: Figure) -> None:
    """One legend for all panels, in as many columns as fit. The figure grows to make room."""
    from matplotlib.lines import Line2D

    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if not entries:
        return
    # The backends first, whichever panel brought them, and then the marks that all of them use.
    is_mark = {
        label: isinstance(key, Line2D) and key.get_color() == GREY for label, key in entries.items()
    }
    labels = sorted(entries, key=is_mark.__getitem__)
    style: dict[str, Any] = {"fontsize": "small", "frameon": False, "columnspacing": 1.2}
    for columns in range(min(len(labels), round(figure.get_figwidth() / 1.6) + 1, 6), 0, -1):
        handles = [entries[label] for label in labels]
        legend = figure.legend(handles, labels, loc="outside lower center", ncols=columns, **style)
        with _missing_glyphs_allowed():
            extent = legend.get_window_extent()
        if columns == 1 or extent.width <= figure.bbox.width:
            break
        legend.remove()
    figure.set_figheight(figure.get_figheight() + extent.height / figure.dpi)


def _panels(
    titled: list[tuple[str, pd.DataFrame]], draw: Callable[..., object], layout: Layout
) -> Figure:
    from matplotlib.figure import Figure

    across = min(len(titled), len(layout.widths))
    down = math.ceil(len(titled) / across)
    figure = Figure((layout.widths[across - 1], down * layout.panel_height), layout="constrained")
    for place, (title, runs) in enumerate(titled, 1):
        ax = figure.add_subplot(down, across, place)
        draw(runs, ax, legend=False)
        ax.set_title(as_label(title, layout.title_length), fontsize="medium")
    add_legend_below(figure)
    return figure


@contextmanager
def _missing_glyphs_allowed() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a box stands in for it
        yield


def _with_palette(image: Image.Image) -> Image.Image:
    """A third of the size. The 256 commonest colours stay exact, which Pillow's would not."""
    from PIL import Image

    pixels = np.asarray(image.convert("RGBA")).view("<u4")[..., 0]
    places, colours = pd.factorize(pixels.ravel())
    channels = colours.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
    palette = channels[np.argsort(-np.bincount(places), kind="stable")[:256]]
    nearest = ((palette**2).sum(axis=1) - 2 * channels @ palette.T).argmin(axis=1)
    indexed = Image.fromarray(nearest.astype(np.uint8)[places].reshape(pixels.shape))
    indexed.putpalette(palette.astype(np.uint8).tobytes())
    return indexed
