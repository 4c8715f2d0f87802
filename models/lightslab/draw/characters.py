"""A scene in plain characters, which need no colour."""

from __future__ import annotations

import textwrap

import numpy as np

from lightslab.draw.scene import Layer, Scene, cell_names

_MOST_ROWS = 120
_MOST_LISTED = 60
_MAP_ROWS = 24
_CORNER = 8, 16
_SHADES = " .:-=+*%@#"


def drawn(scene: Scene, width: int) -> str:
    board = scene.board
    if board.shape is None:
        small = max(board.button_count, board.light_count) <= _MOST_LISTED
        body = _listing(scene) if small else _maps(scene, width)
    else:
        rows, cols = board.shape
        if rows <= _MOST_ROWS and len(str(board.light_count)) + 1 + 3 * cols <= width:
            body = _grid(scene, rows, cols)
        elif rows <= _MOST_ROWS and cols <= width:
            body = _dense_grid(scene, rows, cols)
        else:
            rows, cols = min(rows, _CORNER[0]), min(cols, _CORNER[1])
            body = [*_maps(scene, width), "The top left corner:", *_grid(scene, rows, cols)]
    lines = [scene.title, *body, *textwrap.wrap(scene.proof, width)]
    return "\n".join(line.rstrip() for line in lines)


def _grid(scene: Scene, rows: int, cols: int) -> list[str]:
    """Each row begins with the number of its first cell."""
    numbers = _numbers(scene, rows, cols)
    missing, margin = scene.board.missing, len(str(numbers[-1][0]))
    lines = [
        f"{row[0]:>{margin}} "
        + "".join("   " if cell in missing else _framed(scene, cell) for cell in row)
        for row in numbers
    ]
    return [*lines, _key(scene, "[ ]", "( )")]


def _dense_grid(scene: Scene, rows: int, cols: int) -> list[str]:
    marked, missing = scene.presses | scene.witness, scene.board.missing

    def character(cell: int) -> str:
        if cell in marked:
            return "oO"[cell in scene.lit]
        return " " if cell in missing else _light(scene, cell)

    lines = ["".join(map(character, row)) for row in _numbers(scene, rows, cols)]
    return [*lines, _key(scene, "O (lit) and o (dark)", "O (lit) and o (dark)")]


def _numbers(scene: Scene, rows: int, cols: int) -> list[range]:
    _, stride = scene.board.shape or (rows, cols)
    return [range(row * stride + 1, row * stride + cols + 1) for row in range(rows)]


def _light(scene: Scene, cell: int) -> str:
    return ("bB" if cell in scene.board.broken else ".#")[cell in scene.lit]


def _framed(scene: Scene, cell: int) -> str:
    left, right = "[]" if cell in scene.presses else "()" if cell in scene.witness else "  "
    return left + _light(scene, cell) + right


def _key(scene: Scene, press: str, witness: str) -> str:
    entries = {
        f"# {scene.lit_means}": True,
        f"{press} press": scene.presses,
        f"{witness} witness": scene.witness,
        "B and b broken button, lit and dark": scene.board.broken,
    }
    return "   ".join(entry for entry, shown in entries.items() if shown)


def _listing(scene: Scene) -> list[str]:
    """A line for each button, with the lights that it toggles."""
    board, names = scene.board, cell_names(scene.board)
    toggles = [
        " ".join(names[light - 1] for light in each) or "nothing" for each in board.toggles()
    ]
    if board.labels is not None:
        margin = max(map(len, names))
        lines = [
            f"{_framed(scene, cell)} {name:<{margin}}  toggles {toggled}"
            for cell, (name, toggled) in enumerate(zip(names, toggles, strict=True), 1)
        ]
    else:
        lights = (
            f"({_light(scene, cell)})" if cell in scene.witness else f" {_light(scene, cell)} "
            for cell in board.lights
        )
        lines = ["lights " + "".join(f"{name:>2} " for name in names), " " * 7 + "".join(lights)]
        lines += [
            f"{f'[{button}]' if button in scene.presses else f'{button} ':>6} toggles {toggled}"
            for button, toggled in enumerate(toggles, 1)
        ]
    return [*lines, _key(scene, "[ ]", "( )")]


def _maps(scene: Scene, width: int) -> list[str]:
    return [line for layer in scene.layers() for line in _map(layer, width, scene)]


def _map(layer: Layer, width: int, scene: Scene) -> list[str]:
    """A character for each block of cells, denser with more of them in the set."""
    rows, cols = layer.shape
    if len(layer.cells) in (0, rows * cols):
        return [f"{layer.name.capitalize()}: {'all' if layer.cells else 'none'}"]
    down = -(-rows // _MAP_ROWS)
    across = max(-(-cols // max(1, width - 2)), min(cols, -(-down // 2)))  # characters are tall
    shares = layer.shares(down, across)
    shades = np.ceil(shares * (len(_SHADES) - 2)).astype(int) + (shares == 1)
    order = "" if scene.board.shape else f", in order of number, {cols:,} a row"
    scale = f"; blocks of {down:,} × {across:,}, from ' ' none to '#' all" * (down * across > 1)
    heading = f"{layer.name.capitalize()} ({len(layer.cells):,}){order}{scale}:"
    return [heading, *("|" + "".join(_SHADES[shade] for shade in row) + "|" for row in shades)]
