"""The parts of a figure. Lit and dark differ in brightness, and marks in shape."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from lightslab.board import wires_of
from lightslab.cells import Cells
from lightslab.draw.layout import NEAREST, positions
from lightslab.draw.scene import Layer, Scene, cell_names

LIT, DARK, INK, WIRE = "#ffd75e", "#3b4252", "#11141a", "#9aa1ad"
PRESS = {"marker": "o", "markerfacecolor": INK, "markeredgecolor": "white"}
WITNESS = {"marker": "D", "markerfacecolor": "#d93a2b", "markeredgecolor": "white"}
BROKEN = {"marker": "x", "markeredgecolor": "#8a8f99"}
MOST_PIXELS = 1_000
_MOST_DOTS = 400
_NUMBERED_POINTS = 30  # a cell this wide has room for its number

Points = NDArray[Any]


def draw_grid(axes: Axes, scene: Scene, rows: int, cols: int, side: float) -> None:
    """The top left cells of a grid, each `side` points wide."""
    _, stride = scene.board.shape or (rows, cols)
    points = np.indices((rows, cols)).reshape(2, -1).T[:, ::-1]
    cells = (points[:, 1] * stride + points[:, 0] + 1).tolist()
    present = ~_among(cells, scene.board.missing)
    points, cells = points[present], np.array(cells)[present].tolist()
    _lights(axes, scene, cells, points, "s", 0.92 * side)
    _marks(axes, points[_among(cells, scene.board.broken)], BROKEN, 0.6 * side)
    _marks(
        axes,
        points[_among(cells, scene.presses)],
        PRESS,
        (0.42 if side >= _NUMBERED_POINTS else 0.6) * side,
    )
    _marks(axes, points[_among(cells, scene.witness)], WITNESS, 0.32 * side)
    axes.set(xlim=(-0.5, cols - 0.5), ylim=(rows - 0.5, -0.5))
    if side < _NUMBERED_POINTS:
        _number_sides(axes)
        return
    axes.set_axis_off()
    for cell, (x, y) in zip(cells, points, strict=True):
        colour = INK if cell in scene.lit else "white"
        _write(axes, x - 0.41, y - 0.41, str(cell), min(8, side / 5), colour, "left", "top")


def draw_layer(axes: Axes, layer: Layer, is_lights: bool, missing: Cells) -> None:
    """A pixel for each cell or, past `MOST_PIXELS` a side, a shade for each block."""
    rows, cols = layer.shape
    down, across = (-(-side // MOST_PIXELS) for side in layer.shape)
    colours = [DARK, LIT] if is_lights else ["white", INK]
    shades = LinearSegmentedColormap.from_list("", colours).with_extremes(bad="white")
    shares = layer.shares(down, across)
    if is_lights and missing:
        shares[Layer("", missing, layer.shape).shares(down, across) == 1] = np.nan
    extent = (-0.5, cols - 0.5, rows - 0.5, -0.5)
    axes.imshow(shares, shades, vmin=0, vmax=1, extent=extent, aspect="auto")
    if (
        len(layer.cells) <= min(_MOST_DOTS, rows * cols // 100) and max(rows, cols) > 200
    ):  # single pixels would be overlooked
        y, x = np.divmod(np.fromiter(layer.cells, np.int64) - 1, cols)
        axes.scatter(x, y, s=12, c=colours[1], marker="s", linewidths=0, clip_on=False)
    scale = f", shaded by blocks of {down} × {across}" if down * across > 1 else ""
    axes.set_title(f"{layer.name.capitalize()} ({len(layer.cells):,}){scale}", fontsize=10)
    _number_sides(axes)
    for spine in axes.spines.values():
        spine.set(visible=True, color=WIRE, position=("outward", 1))


def draw_graph(axes: Axes, scene: Scene, room: float) -> None:
    """Nodes and edges in a square that is `room` points wide. A one-way edge is an arrow."""
    wires, names = wires_of(scene.board), cell_names(scene.board)
    points, cells = positions(wires), list(scene.board.lights)
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    reach = float(np.abs(points).max()) + 0.35
    size = min(30.0, 0.55 * NEAREST * room / (2 * reach))
    pairs = set(zip(wires.buttons.tolist(), wires.lights.tolist(), strict=True))
    edges = [points[[a, b]] for a, b in sorted({(min(pair), max(pair)) for pair in pairs})]
    axes.add_collection(LineCollection(edges, colors=WIRE, linewidths=1, zorder=0))
    for a, b in sorted(pairs - {(b, a) for a, b in pairs}):
        tip = 0.4 * points[a] + 0.6 * points[b]  # short of the node, whose name would hide it
        style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 6 + size / 3}
        axes.add_patch(FancyArrowPatch(points[a], tip, color=WIRE, zorder=0, **style))
    _lights(axes, scene, cells, points, "o", size)
    _marks(axes, points[_among(cells, scene.presses)], PRESS, 0.45 * size)
    _marks(axes, points[_among(cells, scene.witness)], WITNESS, 0.4 * size)
    for name, (x, y) in zip(names, points, strict=True) if size >= 8 else ():
        below = y - (size / 2 + 2) * 2 * reach / room
        label = _write(axes, x, below, name[:24], min(9, size / 1.8), INK, "center", "top")
        label.set_bbox({"color": "white", "alpha": 0.8, "pad": 0})
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    axes.set_axis_off()


def draw_wiring(axes: Axes, scene: Scene, side: float) -> None:
    """A column for each light and a row for each button, joined by a dot at each wire."""
    board, wires = scene.board, wires_of(scene.board)
    lights, buttons, font = list(board.lights), list(board.buttons), min(9, side / 2)
    tops = np.column_stack([lights, np.zeros(len(lights))])
    lefts = np.column_stack([np.zeros(len(buttons)), buttons])
    pressed = _among(buttons, scene.presses)
    axes.vlines(lights, 0, len(buttons) + 0.4, colors=WIRE, linewidths=0.5, zorder=0)
    for chosen, colour, width in ((pressed, INK, 1.3), (~pressed, WIRE, 0.5)):
        axes.hlines(lefts[chosen, 1], 0, len(lights) + 0.4, colors=colour, linewidths=width)
        joints = np.column_stack([wires.lights, wires.buttons])[chosen[wires.buttons]] + 1
        _marks(axes, joints, {"marker": "o", "color": colour}, 0.22 * side)
    _lights(axes, scene, lights, tops, "s", 0.85 * side)
    _marks(axes, lefts[pressed], PRESS, 0.55 * side)
    _marks(axes, tops[_among(lights, scene.witness)], WITNESS, 0.35 * side)
    for light in lights:
        _write(axes, light, -0.6, str(light), font, INK, "center", "bottom")
    for button in buttons:
        _write(axes, -0.5, button, str(button), font, INK, "right", "center")
    axes.set(xlim=(-1.5, len(lights) + 0.5), ylim=(len(buttons) + 0.5, -1.5), xticks=[], yticks=[])
    axes.set(xlabel="lights", ylabel="buttons", frame_on=False)
    axes.xaxis.set_label_position("top")


def _among(cells: list[int], chosen: Cells) -> NDArray[np.bool_]:
    return np.array([cell in chosen for cell in cells], np.bool_)


def _lights(
    axes: Axes, scene: Scene, cells: list[int], points: Points, marker: str, size: float
) -> None:
    colours = np.where(_among(cells, scene.lit), LIT, DARK).tolist()
    x, y = points.T
    axes.scatter(x, y, s=size**2, c=colours, marker=marker, edgecolors=DARK, linewidths=0.5)


def _marks(axes: Axes, points: Points, style: dict[str, Any], size: float) -> None:
    axes.plot(*points.T, linestyle="", markersize=size, markeredgewidth=size / 9, **style)


def _write(
    axes: Axes, x: float, y: float, text: str, size: float, colour: str, across: str, down: str
) -> Text:
    # A node's name is the user's text, never a formula.
    return axes.text(x, y, text, size=size, color=colour, ha=across, va=down, parse_math=False)


def _number_sides(axes: Axes) -> None:
    """Rows and columns, counted from 1."""
    for axis in (axes.xaxis, axes.yaxis):
        count = round(max(axis.get_view_interval()) + 0.5)
        rounded = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(0, count)
        numbers = sorted({1, *(int(each) for each in rounded if 1 <= each <= count)})
        axis.set_ticks([each - 1 for each in numbers], [f"{each:,}" for each in numbers])
    axes.tick_params(labelsize=8, length=2, color=WIRE)
    axes.spines[:].set_visible(False)
